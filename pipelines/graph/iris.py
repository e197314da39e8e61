"""Checking and making IRIs. `columns` does the same to a DataFrame, with the patterns that are here."""

import re
from urllib.parse import quote

from factmill.conf.errors import UsageError
from factmill.conf.schema import Schema

VOCABULARY = "urn:factmill:vocabulary/"
XSD = "http://www.w3.org/2001/XMLSchema#"

# RFC 3987, less IPv6 hosts and the spaces of other scripts, in the syntax that Python and Java share.
_WIDE = "\xa1-\u167f\u1681-\u1fff\u2010-\u2027\u2030-\u205e\u2060-\u2fff\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\uffef"
_PLAIN = f"-A-Za-z0-9._~!$&'()*+,;=%{_WIDE}\U00010000-\U0001fffd\U00020000-\U0002fffd"
IRI = (
    "(?!.*%(?![0-9A-Fa-f]{2}))[A-Za-z][-A-Za-z0-9+.]*:"
    f"(//([{_PLAIN}:]*@)?[{_PLAIN}]*(:[0-9]*)?(/[{_PLAIN}:@/]*)?|(?!//)[{_PLAIN}:@/]*)"
    f"([?][{_PLAIN}:@/?]*)?(#[{_PLAIN}:@/?]*)?"
)
# "per:title" is well formed too, but is not meant as an IRI.
MEANT_IRI = f"(?=[^:]*://|urn:|tag:){IRI}"
#: What no IRI may hold, though a seed base's sometimes do.
FORBIDDEN = {character: f"%{ord(character):02X}" for character in ' "<>[\\]^`{|}'}


def is_iri(text: str) -> bool:
    return re.fullmatch(IRI, text) is not None


def check_iri(text: str, name: str) -> str:
    """Return `text`, the value of the setting or flag `name`, if it is an absolute IRI."""
    if not is_iri(text):
        raise UsageError(f"{name} is {text!r}; give an absolute IRI without spaces, such as https://example.org/kb/.")
    return text


def namespace(base_iri: str) -> str:
    """Return what the names that factmill makes start with."""
    return check_iri(base_iri, "graph.base_iri") + ("" if base_iri.endswith(("/", "#", ":")) else "/")


def graph_iri(base_iri: str, graph: str | None) -> str:
    """Return the named graph of N-Quads and of a sync."""
    return namespace(base_iri) + "graph" if graph is None else check_iri(graph, "--graph")


def known_iris(schema: Schema) -> dict[str, str]:
    return {id: relation.iri for id, relation in schema.items() if relation.iri and is_iri(relation.iri)}


def entity_iri(base_iri: str, id: str, seed_iri: str | None) -> str:
    mended = (seed_iri or "").translate(str.maketrans(FORBIDDEN))
    return mended if is_iri(mended) else f"{namespace(base_iri)}entity/{id}"


def relation_iri(base_iri: str, schema: Schema, relation: str) -> str:
    """Return the schema's IRI for a relation; else the relation, if it is an IRI; else one under the base IRI."""
    if known := known_iris(schema).get(relation):
        return known
    if re.fullmatch(MEANT_IRI, relation):
        return relation
    encoded = re.sub(r"^[-.]|[.]\Z|~", lambda match: f"%{ord(match[0]):02X}", quote(relation, safe=""))
    return f"{namespace(base_iri)}relation/{encoded}"
