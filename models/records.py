"""What every extractor takes and gives."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

Span = tuple[int, int]
Status = Literal["asserted", "negated", "uncertain"]
STATUSES: tuple[Status, ...] = ("asserted", "negated", "uncertain")


class Document(NamedTuple):
    id: str
    text: str
    title: str = ""


class Evidence(NamedTuple):
    """One statement of one fact. Spans are half-open ranges of code points in the document's text."""

    sentence: str
    sentence_spans: list[Span]
    relation: str
    head: str
    head_type: str
    head_mention: str
    head_span: Span
    tail: str
    tail_type: str
    tail_mention: str
    tail_span: Span
    confidence: float
    status: Status


class Extractor(Protocol):
    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Evidence]]:
        """Return each document's evidence down to the confidence `floor`."""
        ...
