"""What every extractor takes and gives."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np

Span = tuple[int, int]
Status = Literal["asserted", "negated", "uncertain"]
STATUSES: tuple[Status, ...] = ("asserted", "negated", "uncertain")
Qualifiers = dict[str, str | float | bool]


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
    #: What the text ties to the fact, in its own words, such as {"role": "chairman", "end": "2004", "former": True}.
    qualifiers: Qualifiers | None = None

    def stored(self) -> dict[str, Any]:
        """Return the fields as a table holds them."""
        return self._asdict() | {"qualifiers": stored_qualifiers(self.qualifiers)}


def stored_qualifiers(qualifiers: Qualifiers | None) -> str | None:
    """Return JSON that is the same for equal qualifiers. Spark can neither hash, sort nor group a map."""
    return json.dumps(qualifiers, ensure_ascii=False, sort_keys=True) if qualifiers else None


class Encoded(NamedTuple):
    """What an architecture that pools makes of two names in one sentence, before pooling."""

    #: It lacks a relation and a confidence.
    evidence: Evidence
    encoding: "np.ndarray"


class Extractor(Protocol):
    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Evidence]]:
        """Return each document's evidence down to the confidence `floor`."""
        ...
