"""A seed base's file as triples."""

import io
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from factmill.conf.settings import load_settings
from factmill.models.resolution.name import plain_key

from . import InputFile
from .formats.tables import stream_records
from .rows import MB, ReadError, explain, with_fixed_limit
from .streams import Stream, local_blocks

#: A subject, a predicate, an object and its language, which is None unless the object is a literal.
Triple = tuple[str, str, str, str | None]
#: The names of pyoxigraph's formats.
_SUFFIXES = {
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".ntriples", ".n3"), "TURTLE"),
    **dict.fromkeys((".rdf", ".owl", ".rdfs"), "RDF_XML"),
    ".nq": "N_QUADS",
    ".trig": "TRIG",
}
#: What a relative IRI is resolved against. The file's own address would change with its place, and end up in exports.
_RELATIVE = "relative://seed/"
_FACTS = [("head", "relation", "tail"), ("subject", "predicate", "object"), ("subject", "relation", "object")]
_IDS, _NAMES = ("iri", "uri", "id"), ("label", "name", "alias", "aliases")
_ENDS = [f"{end}_{id}" for end in ("head", "tail", "subject", "object") for id in _IDS]
_COLUMNS = [*dict.fromkeys(column for columns in _FACTS for column in columns), *_IDS, *_NAMES, "type", *_ENDS]
_IRI = re.compile(r"<?([a-zA-Z][\w+.-]*://\S+?|urn:\S+?)>?")
_WIKIDATA_ITEM = re.compile(r"(?:wd:)?(Q[1-9]\d*)")


def read_triples(file: InputFile, blocks: Iterator[bytes] | None) -> Iterator[tuple[Any, ...]]:
    """Yield each `Triple` of a file with None after it, and where the file goes wrong, only the problem."""
    try:
        limit = load_settings().read.max_record_mb * MB
        stream = Stream(file.name, blocks or local_blocks(file.path), limit, None if blocks else file.path)
        syntax = _rdf_syntax(stream)
        for triple in _from_rdf(stream, syntax) if syntax else _from_table(stream):
            yield *triple, None
    except Exception as error:
        problem = error.msg if isinstance(error, SyntaxError) else explain(error)
        yield None, None, None, None, f"{file.path}: {with_fixed_limit(problem)}"


def _rdf_syntax(stream: Stream) -> str | None:
    if re.match(r"\s*(#.*\s+)*(@prefix|@base|PREFIX |BASE )", stream.head_text) and stream.suffix != ".trig":
        return "TURTLE"
    if re.match(r"\s*<(\?xml|!DOCTYPE rdf|rdf:RDF)", stream.head_text):
        return "RDF_XML"
    return _SUFFIXES.get(stream.suffix)


def _from_rdf(stream: Stream, syntax: str) -> Iterator[Triple]:
    import pyoxigraph as ox

    data, base = io.BufferedReader(stream.utf8()), _RELATIVE + quote(stream.name)
    # Dumps as large as Wikidata's have a few IRIs and language tags that are not valid.
    for quad in ox.parse(data, getattr(ox.RdfFormat, syntax), base_iri=base, lenient=True):
        subject, predicate = _term(str(quad.subject)), _predicate(quad.predicate.value)
        if isinstance(object := quad.object, ox.Literal):
            yield subject, predicate, object.value, (object.language or "").lower()
        else:
            yield subject, predicate, _term(str(object)), None


@lru_cache(1 << 14)
def _is_iri(text: str) -> bool:
    """Return whether this IRI may stand in an export."""
    from pyoxigraph import NamedNode

    try:
        NamedNode(text)
    except ValueError:
        return False
    return not text.startswith(_RELATIVE)


def _term(written: str) -> str:
    """Return a term of N-Triples, but a blank node for an IRI that no export may hold, so that its facts count."""
    return written if not written.startswith("<") or _is_iri(written[1:-1]) else f"_:{written}"


def _predicate(iri: str) -> str:
    return iri if _is_iri(iri) else re.split("[/#]", iri.rstrip("/#"))[-1]


def _from_table(stream: Stream) -> Iterator[Triple]:
    for record in stream_records(stream, _COLUMNS):
        try:
            if record.problem:
                raise ValueError(record.problem)
            yield from _from_row(record.fields)
        except ValueError as error:
            raise ReadError(f"{record.position}: {error}") from error


def _from_row(row: dict[str, Any]) -> Iterator[Triple]:
    def cell(*columns: str) -> str:
        return next((text for name in columns if row.get(name) is not None and (text := str(row[name]).strip())), "")

    if columns := next((columns for columns in _FACTS if set(columns) <= row.keys()), None):
        head, relation, tail = map(cell, columns)
        if not (head and relation and tail):
            return
        subject, object = (_node(cell(*(f"{end}_{id}" for id in _IDS), end)) for end in columns[::2])
        relation = relation.strip("<>")
        if not _iri(head):
            yield subject, "label", head, ""
        yield subject, relation.removeprefix("rdf:"), object, None
        if not _iri(tail):  # It may be a name or a value.
            yield subject, re.sub("^(rdfs|skos):", "", relation), tail, ""
            if not re.search("label|alias|name$", relation, re.I):
                yield object, "label", tail, ""
    elif row.keys() & _IDS and row.keys() & _NAMES:
        if not (id := cell(*_IDS)):
            return
        # Such a row is there to give its IRI, unless it only names the plain ids of a table of facts.
        if _node(id).startswith("_:") or (not _iri(id) and (cell("iri", "uri") or ":" in id)):
            raise ValueError(f"{id} is not a valid IRI; write it out in full")
        aliases = row.get("aliases")
        names = aliases if isinstance(aliases, list) else re.split("[|;]", cell("aliases"))
        for name in filter(None, map(str.strip, [*map(cell, _NAMES[:-1]), *names])):
            yield _node(id), "label", name, ""
        if type := cell("type"):
            yield _node(id), "type", type, ""
    else:
        raise ValueError(
            f"the columns are {', '.join(row)}; name them head, relation and tail, or iri and label, in a first line"
        )


def _node(text: str) -> str:
    """Return an IRI as N-Triples writes it, and for a name what its spellings share."""
    return _term(f"<{iri}>") if (iri := _iri(text)) else f" {plain_key(text)}"


def _iri(text: str) -> str | None:
    if item := _WIKIDATA_ITEM.fullmatch(text):
        return f"http://www.wikidata.org/entity/{item[1]}"
    return found[1] if (found := _IRI.fullmatch(text)) else None
