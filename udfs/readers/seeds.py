"""A seed base's file as triples."""

import io
import re
from collections.abc import Iterator
from typing import Any

from factmill.conf.settings import load_settings
from factmill.models.resolution.name import plain_key

from . import InputFile
from .formats.tables import stream_records
from .rows import MB, ReadError, explain
from .streams import Stream, local_blocks

#: A subject, a predicate, an object and its language, which is None unless the object is a literal.
Triple = tuple[str, str, str, str | None]
_RDF = (".ttl", ".turtle", ".nt", ".ntriples", ".n3")
_FACTS = [("head", "relation", "tail"), ("subject", "predicate", "object"), ("subject", "relation", "object")]
_IDS, _NAMES = ("iri", "uri", "id"), ("label", "name", "alias", "aliases")
_ENDS = [f"{end}_{id}" for end in ("head", "tail", "subject", "object") for id in _IDS]
_COLUMNS = [*dict.fromkeys(column for columns in _FACTS for column in columns), *_IDS, *_NAMES, "type", *_ENDS]
_IRI = re.compile(r"<?([a-zA-Z][\w+.-]*://\S+?|urn:\S+?)>?")


def read_triples(file: InputFile, blocks: Iterator[bytes] | None) -> Iterator[tuple[Any, ...]]:
    """Yield each `Triple` of a file with None after it, and where the file goes wrong, only the problem."""
    try:
        limit = load_settings().read.max_record_mb * MB
        stream = Stream(file.name, blocks or local_blocks(file.path), limit, None if blocks else file.path)
        is_rdf = stream.suffix in _RDF or re.match(r"\s*(@prefix|@base|PREFIX )", stream.head_text)
        for triple in _from_rdf(stream) if is_rdf else _from_table(stream):
            yield *triple, None
    except Exception as error:
        yield None, None, None, None, f"{file.path}: {error.msg if isinstance(error, SyntaxError) else explain(error)}"


def _from_rdf(stream: Stream) -> Iterator[Triple]:
    import pyoxigraph as ox

    for quad in ox.parse(io.BufferedReader(stream.utf8()), ox.RdfFormat.TURTLE):
        if isinstance(object := quad.object, ox.Literal):
            yield str(quad.subject), quad.predicate.value, object.value, object.language or ""
        else:
            yield str(quad.subject), quad.predicate.value, str(object), None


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
        if not _IRI.fullmatch(head):
            yield subject, "label", head, ""
        yield subject, relation.removeprefix("rdf:"), object, None
        if not _IRI.fullmatch(tail):  # It may be a name or a value.
            yield subject, re.sub("^(rdfs|skos):", "", relation), tail, ""
            if not re.search("label|alias|name$", relation, re.I):
                yield object, "label", tail, ""
    elif row.keys() & _IDS and row.keys() & _NAMES:
        if not (id := cell(*_IDS)):
            return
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
    from pyoxigraph import NamedNode

    if not (match := _IRI.fullmatch(text)):
        return f" {plain_key(text)}"
    try:
        return str(NamedNode(match[1]))
    except ValueError as error:
        raise ValueError(f"{text} is not a valid IRI ({error})") from error
