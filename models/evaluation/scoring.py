"""Precision, recall and calibration of an extractor's facts against labelled examples."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, pairwise, product
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

from factmill.conf.schema import stated_schema

from ..records import Document, Evidence, Extractor
from ..training.examples import Example, alternatives

_NOT_WORD = re.compile(r"\W")


class Graded(NamedTuple):
    """A fact found in one example, by the evidence that gave it the highest confidence."""

    evidence: Evidence
    relation: str
    right: bool
    #: Its head, relation and tail. An end is the number of one of the example's entities, or else a folded name.
    fact: tuple = ()


@dataclass
class Results:
    found: list[Graded] = field(default_factory=list)
    #: How many true facts each relation has.
    expected: Counter[str] = field(default_factory=Counter)
    #: `found` again, for each example, where facts belong to single examples.
    by_example: list[list[Graded]] = field(default_factory=list)

    def at(self, threshold: float, relation: str | None = None) -> dict[str, float]:
        """Return precision, recall and F1 in percent, with the numbers of facts found and expected."""
        kept = [f.right for f in self.found if f.evidence.confidence >= threshold and relation in (None, f.relation)]
        expected = self.expected[relation] if relation else self.expected.total()
        return rates(sum(kept), len(kept), expected)

    def best_f1(self) -> tuple[float, float]:
        """Return the best F1 at any threshold, and that threshold."""
        total = self.expected.total()
        f1 = ((round(200 * right / (kept + total), 1), threshold) for threshold, (right, kept) in self._cuts().items())
        return max(f1, default=(0.0, 1.0))

    def macro_f1(self, threshold: float) -> float:
        """Return the mean F1 of the relations that have true facts, in percent."""
        return round(sum(self.at(threshold, each)["f1"] for each in self.expected) / max(len(self.expected), 1), 1)

    def curve(self) -> list[tuple[float, float]]:
        """Return recall and precision, from 0 to 1, as the threshold falls."""
        total = max(self.expected.total(), 1)
        return [(right / total, right / kept) for right, kept in self._cuts().values()]

    def area(self) -> float:
        """Return the area under the curve, from 0 to 1."""
        steps = pairwise([(0.0, 1.0), *self.curve()])
        return sum((recall - before) * precision for (before, _), (recall, precision) in steps)

    def precision_at(self, recall: float) -> float:
        """Return the precision where recall first reaches this, or 0 if it never does. Both run from 0 to 1."""
        return next((precision for reached, precision in self.curve() if reached >= recall), 0.0)

    def _cuts(self) -> dict[float, tuple[int, int]]:
        """Return, for each threshold from the highest down, how many facts are right and how many are kept."""
        ranked = sorted(self.found, key=lambda graded: -graded.evidence.confidence)
        # Facts of equal confidence are kept or dropped together, so the last of them sets the figure.
        return {
            graded.evidence.confidence: (right, kept)
            for kept, (graded, right) in enumerate(zip(ranked, accumulate(g.right for g in ranked), strict=True), 1)
        }

    def calibration_error(self) -> float:
        """Return the mean gap between confidence and precision, over ten bands of confidence."""
        gaps = [0.0] * 10
        for graded in self.found:
            gaps[min(int(graded.evidence.confidence * 10), 9)] += graded.evidence.confidence - graded.right
        return round(sum(map(abs, gaps)) / max(len(self.found), 1), 3)


def rates(right: int, found: int, expected: int) -> dict[str, float]:
    ratios = {"precision": (right, found), "recall": (right, expected), "f1": (2 * right, found + expected)}
    figures = {name: round(100 * part / max(whole, 1), 1) for name, (part, whole) in ratios.items()}
    return figures | {"found": found, "expected": expected}


def restricted(examples: Sequence[Example], relations: Iterable[str]) -> list[Example]:
    """Say of the examples that they label only these relations, unless they name their own."""
    relations = tuple(relations)
    return [example if example.relations is not None else replace(example, relations=relations) for example in examples]


def documents_of(examples: Sequence[Example]) -> list[Document]:
    return [Document(str(number), example.text) for number, example in enumerate(examples)]


def evaluate(extractor: Extractor, examples: Sequence[Example], floor: float = 0.1, threads: int = 1) -> Results:
    """Run the extractor on the examples' plain text, a share in each thread, and grade what it asserts."""
    results, documents = Results(), documents_of(examples)
    with ThreadPool(threads) as pool:
        shares = pool.map(lambda first: extractor.extract(documents[first::threads], floor), range(threads))
    for number, example in enumerate(examples):
        results.by_example.append(grade(example, shares[number % threads][number // threads]))
        results.found += results.by_example[-1]
        results.expected.update(relation for _, relation, _ in true_facts(example))
    return results


def grade(example: Example, evidence: Sequence[Evidence]) -> list[Graded]:
    """A fact is right when its ends are names of a true fact's entities, ignoring case, spaces and punctuation."""
    entities: dict[str, list[object]] = {}
    for entity, names in example.all_names().items():
        for name in names:
            entities.setdefault(fold(name), []).append(entity)
    true = true_facts(example)
    best: dict[tuple, Graded] = {}
    for record in sorted(evidence, key=lambda record: record.confidence):
        if record.status != "asserted":
            continue
        heads, tails = (entities.get(name, [name]) for name in map(fold, (record.head, record.tail)))
        for relation, swaps in _labelled_as(record.relation, example.relations):
            ends = product(tails, heads) if swaps else product(heads, tails)
            readings = [_ordered(head, relation, tail) for head, tail in ends]
            fact = next((reading for reading in readings if reading in true), readings[0])
            if not example.pair or {fact[0], fact[2]} == {0, 1}:
                best[fact] = Graded(record, relation, fact in true, fact)
    return list(best.values())


def true_facts(example: Example) -> set[tuple[int, str, int]]:
    return {_ordered(*fact[:3]) for fact in example.facts if fact.status == "asserted" and fact.is_likely}


@lru_cache(maxsize=4096)
def _labelled_as(relation: str, labelled: tuple[str, ...] | None) -> list[tuple[str, bool]]:
    """Return the labelled relations that a found one counts as, each with whether its ends are swapped."""
    if labelled is None:
        return [(relation, False)]
    return [(group, swaps) for group in labelled for id, swaps in alternatives(group) if id == relation]


def _ordered(head: Any, relation: str, tail: Any) -> tuple:
    """A symmetric fact is one, whichever way round it is given."""
    known = stated_schema().get(relation)
    return (tail, relation, head) if known and known.symmetric and str(tail) < str(head) else (head, relation, tail)


def fold(name: str) -> str:
    return _NOT_WORD.sub("", name.casefold())
