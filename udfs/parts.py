"""A long text as parts that different cores can read. The cuts depend on the text alone."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import ceil

import pyarrow as pa

from factmill.models.records import Evidence, Span
from factmill.models.text.sentences import split_sentences

#: A text is cut into as many parts as it holds of this. One takes a core about three seconds.
PART_BYTES = 200_000
#: How far from its even place a cut may be, in characters.
_SLACK = 5_000


def cut(text: str) -> list[Span]:
    """Return the spans of the parts, which begin at a paragraph if they can, or else at a sentence or a word."""
    count = ceil(len(text.encode(errors="surrogatepass")) / PART_BYTES)
    return list(pairwise([0, *(_next_start(text, len(text) * at // count) for at in range(1, count)), len(text)]))


def moved(evidence: Evidence, by: int) -> Evidence:
    """Return a part's evidence with the spans that it has in the whole text."""
    if not by:
        return evidence
    spans = (evidence.head_span, evidence.tail_span, *evidence.sentence_spans)
    head, tail, *sentences = ((start + by, end + by) for start, end in spans)
    return evidence._replace(head_span=head, tail_span=tail, sentence_spans=sentences)


def cut_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Give each row of `tables.PARTS` that holds a whole text as the rows of its parts."""
    for batch in batches:
        for index in range(len(batch)):
            [row] = batch.slice(index, 1).to_pylist()
            spans = cut(row["text"])
            rows = [
                row | {"text": row["text"][start:end], "size": row["size"] // len(spans), "part": part, "start": start}
                for part, (start, end) in enumerate(spans)
            ]
            yield pa.RecordBatch.from_pylist(rows, batch.schema)


def _next_start(text: str, place: int) -> int:
    ahead = text[place : place + _SLACK]
    sentences = [start for start, _ in split_sentences(ahead)[1:]]
    paragraphs = [start for start in sentences if ahead[start - 1] in "\r\n"]
    return place + (paragraphs or sentences or [ahead.find(" ") + 1])[0]
