"""Precision, recall and calibration of an extractor's facts against labelled examples."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, product
from typing import NamedTuple

from ..records import Document, Evidence, Extractor
from .examples import Example

_NOT_WORD = re.compile(r"\W")


class Graded(NamedTuple):
    """A fact found in one example, by the evidence that gave it the highest confidence."""

    evidence: Evidence
    relation: str
    right: bool


@dataclass
class Results:
    found: list[Graded] = field(default_factory=list)
    #: How many true facts each relation has.
    expected: Counter[str] = field(default_factory=Counter)

    def at(self, threshold: float, relation: str | None = None) -> dict[str, float]:
        """Return precision, recall and F1 in percent, with the numbers of facts found and expected."""
        kept = [f.right for f in self.found if f.evidence.confidence >= threshold and relation in (None, f.relation)]
        expected = self.expected[relation] if relation else self.expected.total()
        right, found = sum(kept), len(kept)
        rates = {"precision": (right, found), "recall": (right, expected), "f1": (2 * right, found + expected)}
        figures = {name: round(100 * part / max(whole, 1), 1) for name, (part, whole) in rates.items()}
        return figures | {"found": found, "expected": expected}

    def best_f1(self) -> tuple[float, float]:
        """Return the best F1 at any threshold, and that threshold."""
        ranked = sorted(self.found, key=lambda graded: -graded.evidence.confidence)
        total = self.expected.total()
        # Facts of equal confidence are kept or dropped together, so the last of them sets the figure.
        f1 = {
            graded.evidence.confidence: 200 * right / (kept + total)
            for kept, (graded, right) in enumerate(zip(ranked, accumulate(g.right for g in ranked), strict=True), 1)
        }
        return max(((round(value, 1), threshold) for threshold, value in f1.items()), default=(0.0, 1.0))

    def calibration_error(self) -> float:
        """Return the mean gap between confidence and precision, over ten bands of confidence."""
        gaps = [0.0] * 10
        for graded in self.found:
            gaps[min(int(graded.evidence.confidence * 10), 9)] += graded.evidence.confidence - graded.right
        return round(sum(map(abs, gaps)) / max(len(self.found), 1), 3)


def documents_of(examples: Sequence[Example]) -> list[Document]:
    return [Document(str(number), example.text) for number, example in enumerate(examples)]


def evaluate(extractor: Extractor, examples: Sequence[Example], floor: float = 0.1) -> Results:
    """Run the extractor on the examples' plain text, and grade what it asserts."""
    results = Results()
    for example, evidence in zip(examples, extractor.extract(documents_of(examples), floor), strict=True):
        results.found += grade(example, evidence)
        results.expected.update(relation for _, relation, _ in _true_facts(example))
    return results


def grade(example: Example, evidence: Sequence[Evidence]) -> list[Graded]:
    """A fact is right when its ends are names of a true fact's entities, ignoring case, spaces and punctuation."""
    entities: dict[str, list[object]] = {}
    for entity, names in example.names().items():
        for name in names:
            entities.setdefault(_fold(name), []).append(entity)
    true = _true_facts(example)
    groups = example.relations and {relation: group for group in example.relations for relation in group.split("|")}
    best: dict[tuple, Graded] = {}
    for record in sorted(evidence, key=lambda record: record.confidence):
        relation = record.relation if example.relations is None else groups and groups.get(record.relation)
        if relation and record.status == "asserted":
            heads, tails = (entities.get(name, [name]) for name in map(_fold, (record.head, record.tail)))
            readings = list(product(heads, [relation], tails))
            fact = next((reading for reading in readings if reading in true), readings[0])
            best[fact] = Graded(record, relation, fact in true)
    return list(best.values())


def _true_facts(example: Example) -> set[tuple[int, str, int]]:
    return {(fact.head, fact.relation, fact.tail) for fact in example.facts if fact.status == "asserted"}


def _fold(name: str) -> str:
    return _NOT_WORD.sub("", name.casefold())
