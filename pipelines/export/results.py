"""SPARQL's JSON results, read as a stream, and their terms as N-Triples writes them."""

import json
import re
from collections.abc import Iterable, Iterator

import ijson

#: A term's `type` and `value`, and a literal's `datatype` or `xml:lang`.
Term = dict[str, str]
_IRI = re.compile(r'[^\x00-\x20<>"{}|^`\\]+')
_LANGUAGE = re.compile(r"[A-Za-z]+(-[A-Za-z0-9]+)*")
_quoted = json.JSONEncoder(ensure_ascii=False).encode


def read_rows(chunks: Iterable[bytes]) -> Iterator[dict[str, Term]]:
    """Yield each row's terms by variable. Raise ValueError if the bytes are not whole JSON."""
    rows = ijson.sendable_list()
    parser = ijson.items_coro(rows, "results.bindings.item")
    try:
        for chunk in filter(None, chunks):
            parser.send(chunk)
            yield from rows
            rows.clear()
        parser.close()
    except ijson.JSONError as error:
        raise ValueError("it is not SPARQL's JSON results") from error
    yield from rows


def written(term: Term) -> str:
    """Return a term as it may stand in an update. Raise ValueError for one that would end its place there."""
    if term["type"] == "uri":
        return f"<{_checked(_IRI, term['value'])}>"
    if term["type"] not in ("literal", "typed-literal"):  # The latter is Virtuoso's word.
        raise ValueError(f"the graph holds a term of the type {term['type']}, which no update can name")
    if language := term.get("xml:lang"):
        return f"{_quoted(term['value'])}@{_checked(_LANGUAGE, language)}"
    if datatype := term.get("datatype"):
        return f"{_quoted(term['value'])}^^<{_checked(_IRI, datatype)}>"
    return _quoted(term["value"])


def _checked(pattern: re.Pattern[str], text: str) -> str:
    if not pattern.fullmatch(text):
        raise ValueError(f"the graph holds {text[:100]!r}, which no update can name")
    return text
