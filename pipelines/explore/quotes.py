"""The sentences behind facts, with their documents and with both mentions marked."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from factmill.conf.schema import Schema
from factmill.models.records import Span

from .. import tables
from ..graph.fields import FROM_DOCUMENT, QUOTED
from ..graph.labels import FactKey, inverse_of, key_of
from ..graph.stored import read_documents
from ..store import Version
from ..store.queries import Wanted, read, read_best
from ..tables import FACT_KEY

#: An order that depends on the graph alone.
BY_CONFIDENCE = [("confidence", "descending"), *((name, "ascending") for name in FACT_KEY)]
_BULKY = [name for name in QUOTED if name != "confidence"]
#: How many records are read for each sentence that is wanted, since a sentence may have copies.
_COPIES = 20
#: The characters that are kept on either side of a mention.
_CONTEXT = 300


class Part(NamedTuple):
    text: str
    #: "head", "tail" or "".
    role: str


@dataclass
class Quote:
    """One sentence, with its best record's figures. `parts` is empty if the record came without a sentence."""

    status: str
    confidence: float
    parts: list[Part]
    #: The `source`, `id`, `date`, `title`, `url` and kept `columns` of documents that hold it.
    documents: list[dict[str, Any]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    def turned(self) -> "Quote":
        other = {"head": "tail", "tail": "head", "": ""}
        return replace(self, parts=[Part(text, other[role]) for text, role in self.parts])


@dataclass(frozen=True)
class Quotes:
    schema: Schema
    by_fact: dict[FactKey, list[Quote]]
    #: The ends of these facts by id, as rows of `tables.ENTITIES`.
    entities: dict[str, dict[str, Any]]

    def of(self, key: FactKey) -> list[Quote]:
        """Return what asserts a fact, and then what denies or doubts it or its inverse."""
        own = self.by_fact.get(key, [])
        inverse = self.by_fact.get(inverse_of(key, self.schema) or key, [])
        said = {quote.text for quote in own if quote.status != "asserted"}
        return own + [quote.turned() for quote in inverse if quote.status != "asserted" and quote.text not in said]


def quotes_of(version: Version, keys: Collection[FactKey], most: int, copies: int = _COPIES) -> Quotes:
    """Find the `most` best sentences of each status for these facts."""
    listed = with_inverses(keys, version.schema)
    heads = {"head_id": {head for head, _, _ in listed}}
    return find_quotes(version, heads, lambda support: support.filter(among(support, listed)), most, copies)


def find_quotes(
    version: Version, wanted: Wanted, keep: Callable[[pa.Table], pa.Table], most: int, copies: int = _COPIES
) -> Quotes:
    """Find each fact's `most` best sentences of each status, in the support that counts and that `keep` returns."""

    def best(rows: pa.Table) -> pa.Table:
        rows = keep(rows.filter(pc.greater_equal(rows["confidence"], version.min_confidence)))
        rows = rows.sort_by([("confidence", "descending")])
        seen: Counter[tuple] = Counter()
        kept = []
        for key in zip(*(rows[name].to_pylist() for name in (*FACT_KEY, "status")), strict=True):
            seen[key] += 1
            kept.append(seen[key] <= most * copies)
        return rows.filter(pa.array(kept, pa.bool_()))

    rows = read_best(version, "support", [*FACT_KEY, "confidence", "status"], wanted, _BULKY, best).to_pylist()
    rows.sort(key=lambda row: (-row["confidence"], row["source"], row["document"], row["sentence"] or ""))
    ends = {"id": {row[end] for row in rows for end in ("head_id", "tail_id")}}
    entities = {row["id"]: row for row in read(version, "entities", tables.columns(tables.ENTITIES), ends).to_pylist()}
    sentences: dict[tuple[FactKey, str], dict[Any, Quote]] = defaultdict(dict)
    for row in rows:
        quotes = sentences[key_of(row), row["status"]]
        document = {"source": row["source"], "id": row["document"]}
        text = " ".join((row["sentence"] or "").split()) or tuple(document.values())
        if text not in quotes and len(quotes) < most:
            parts = mark(row, {end: entities[row[f"{end}_id"]]["aliases"] for end in ("head", "tail")})
            quotes[text] = Quote(row["status"], row["confidence"], parts)
        if text in quotes and document not in quotes[text].documents:
            quotes[text].documents.append(document)
    found: dict[FactKey, list[Quote]] = defaultdict(list)
    for (key, _), quotes in sorted(sentences.items()):
        found[key] += quotes.values()
    _add_details(version, [document for quotes in found.values() for quote in quotes for document in quote.documents])
    return Quotes(version.schema, found, entities)


def with_inverses(keys: Collection[FactKey], schema: Schema) -> set[FactKey]:
    return {each for key in keys for each in (key, inverse_of(key, schema)) if each}


def among(rows: pa.Table, keys: Collection[FactKey]) -> pa.ChunkedArray:
    """Return which rows are about one of these facts."""
    joined = pc.binary_join_element_wise(*(rows[name] for name in FACT_KEY), " ")
    return pc.is_in(joined, pa.array([" ".join(key) for key in keys], pa.string()))


def mark(record: Mapping[str, Any], aliases: Mapping[str, list[str]]) -> list[Part]:
    """Cut a record's sentence at its mentions. Where the record does not place one, look for the end's `aliases`."""
    sentence, spans = record["sentence"] or "", record["sentence_spans"] or []
    places = {end: place_of(record, end, names) for end, names in aliases.items()}
    gap = spans[0][1] - spans[0][0] if len(spans) == 2 and spans[1][0] - spans[0][1] > 4 else -1
    parts = []
    for start, stop in pairwise(sorted({0, len(sentence), *(at for place in places.values() for at in place)})):
        role = next((end for end, (first, last) in places.items() if first <= start < last), "")
        text = f"{sentence[start:gap]} […]{sentence[gap:stop]}" if start <= gap < stop else sentence[start:stop]
        parts.append(Part(text if len(text) <= 2 * _CONTEXT else f"{text[:_CONTEXT]} […] {text[-_CONTEXT:]}", role))
    return parts


def place_of(record: Mapping[str, Any], end: str, aliases: list[str]) -> Span:
    """Return where the "head" or the "tail" stands in a record's sentence, or (0, 0)."""
    sentence, mention = record["sentence"] or "", record[f"{end}_mention"]
    placed = _placed(sentence, record["sentence_spans"] or [], record[f"{end}_span"], mention)
    return placed or _searched(sentence, [mention] if mention else sorted(aliases, key=len, reverse=True))


def _placed(sentence: str, spans: list[list[int]], span: list[int] | None, mention: str | None) -> Span | None:
    """Return where a span of the document is in `sentence`, which is the document's `spans` joined by spaces."""
    offset = 0
    for start, stop in spans:
        if span and start <= span[0] <= span[1] <= stop:
            first, last = (offset + at - start for at in span)
            if last <= len(sentence) and mention in (None, sentence[first:last]):
                return first, last
        offset += stop - start + 1
    return None


def _searched(sentence: str, names: list[str]) -> Span:
    found = (re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sentence) for name in names if name in sentence)
    return next((match.span() for match in found if match), (0, 0))


def _add_details(version: Version, documents: Collection[dict[str, Any]]) -> None:
    known = read_documents(version, {document["id"] for document in documents})
    for document in documents:
        document |= known.get((document["source"], document["id"])) or dict.fromkeys(("date", *FROM_DOCUMENT))
        document["title"] = document["title"] or ""
