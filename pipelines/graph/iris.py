"""Checking and making IRIs."""

import re

from pyspark.sql import Column
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError

# RFC 3987, less IPv6 hosts and the spaces of other scripts, in the syntax that Python and Java share.
_WIDE = "\xa1-\u167f\u1681-\u1fff\u2010-\u2027\u2030-\u205e\u2060-\u2fff\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\uffef"
_PLAIN = f"-A-Za-z0-9._~!$&'()*+,;=%{_WIDE}\U00010000-\U0001fffd\U00020000-\U0002fffd"
_IRI = (
    "(?!.*%(?![0-9A-Fa-f]{2}))[A-Za-z][-A-Za-z0-9+.]*:"
    f"(//([{_PLAIN}:]*@)?[{_PLAIN}]*(:[0-9]*)?(/[{_PLAIN}:@/]*)?|(?!//)[{_PLAIN}:@/]*)"
    f"([?][{_PLAIN}:@/?]*)?(#[{_PLAIN}:@/?]*)?"
)
# "per:title" is well formed too, but is not meant as an IRI.
_MEANT = "(?=[^:]*://|urn:|tag:)"


def is_iri(text: str) -> bool:
    return re.fullmatch(_IRI, text) is not None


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


def is_iri_column(text: Column) -> Column:
    return text.contains(":") & text.rlike(rf"\A{_MEANT}{_IRI}\z")


def given_iri(column: str) -> Column:
    """Return a user's own IRI in angle brackets, with what no IRI may hold percent-encoded; null if it is no IRI."""
    for character in ' "<>[\\]^`{|}':
        column = f"replace({column}, chr({ord(character)}), '%{ord(character):02X}')"
    mended = F.expr(column)
    return F.when(mended.rlike(rf"\A{_IRI}\z"), F.format_string("<%s>", mended))


def local_name(column: str) -> Column:
    """Percent-encode any text, so that it can end an IRI and follow a prefix in Turtle."""
    encoded = f"replace(replace(url_encode({column}), '+', '%20'), '*', '%2A')"
    return F.expr(f"regexp_replace(regexp_replace({encoded}, '^[.]|[.]$', '%2E'), '^-', '%2D')")
