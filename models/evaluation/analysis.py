"""Where an extractor does well and badly, and what its errors are."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations, product
from typing import Any

from ..training.examples import Example
from .scoring import Graded, Results, fold, rates, true_facts

OVERLAPS = ("none", "shared entity", "shared pair")
COUNTS = ("0", "1", "2", "3", "4", "5 or more")
ERRORS = ("wrong entity", "wrong relation", "inverse relation", "unfounded", "missed")
_Figures = dict[str, dict[str, float]]
_SHOWN = 3


def fact_keys(example: Example, fact: tuple) -> set[str]:
    """Return a hash for each way to name a fact, by which it is known in another example."""
    names = example.all_names()
    heads, tails = (names.get(end) or [str(end)] for end in (fact[0], fact[2]))
    spelled = (f"{fold(head)}\t{fact[1]}\t{fold(tail)}" for head, tail in product(heads, tails))
    return {hashlib.blake2b(each.encode(errors="replace"), digest_size=6).hexdigest() for each in spelled}


def analyse(
    examples: Sequence[Example], results: Results, threshold: float, seen: Collection[str] | None
) -> dict[str, Any]:
    """Split the results, and sort their errors. `seen` holds the `fact_keys` of the training data, if it is known."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    errors: dict[str, list[dict[str, Any]]] = {kind: [] for kind in ERRORS}
    for example, graded in zip(examples, results.by_example, strict=True):
        true = true_facts(example)
        found = [each for each in graded if each.evidence.confidence >= threshold]
        facts = {"expected": true, "found": [g.fact for g in found], "right": [g.fact for g in found if g.right]}
        for group in (*overlaps(true), COUNTS[min(len(true), len(COUNTS) - 1)]):
            counts[group].update({name: len(part) for name, part in facts.items()})
        if seen is not None:
            for name, part in facts.items():
                for fact in part:
                    counts["seen" if any(key in seen for key in fact_keys(example, fact)) else "unseen"][name] += 1
        for kind, error in _errors(example, found):
            errors[kind].append(error)

    def figures(groups: Sequence[str]) -> _Figures:
        return {g: rates(counts[g]["right"], counts[g]["found"], counts[g]["expected"]) for g in groups if +counts[g]}

    return {
        "by_overlap": figures(OVERLAPS),
        "by_facts_per_text": figures(COUNTS),
        "by_training": figures(("seen", "unseen")),
        "errors": {
            kind: {"count": len(found), "examples": sorted(found, key=lambda error: len(error["text"]))[:_SHOWN]}
            for kind, found in errors.items()
        },
    }


def overlaps(facts: Collection[tuple]) -> list[str]:
    """Return the ways in which a text's facts overlap, which may be two."""
    pairs = [frozenset((head, tail)) for head, _, tail in facts]
    kinds = {OVERLAPS[2] if one == other else OVERLAPS[1] for one, other in combinations(pairs, 2) if one & other}
    return sorted(kinds) or [OVERLAPS[0]][: len(facts)]


def _errors(example: Example, found: Sequence[Graded]) -> list[tuple[str, dict[str, Any]]]:
    """Pair each wrong fact with the true one that it is nearest to. True facts that are left over were missed."""
    names, true = example.all_names(), sorted(true_facts(example))
    missed = [fact for fact in true if fact not in {each.fact for each in found}]

    def shown(fact: tuple) -> list[str]:
        return [(names.get(fact[0]) or ["?"])[0], fact[1], (names.get(fact[2]) or ["?"])[0]]

    errors = []
    for each in (each for each in found if not each.right):
        kind, nearest = _mistake(each.fact, [*missed, *true])
        missed = [fact for fact in missed if fact != nearest]
        said = [each.evidence.head, each.evidence.relation, each.evidence.tail]
        errors.append((kind, {"text": example.text, "found": said, "expected": nearest and shown(nearest)}))
    return errors + [("missed", {"text": example.text, "found": None, "expected": shown(fact)}) for fact in missed]


def _mistake(fact: tuple, true: Sequence[tuple]) -> tuple[str, tuple | None]:
    head, relation, tail = fact
    readings = (
        ("inverse relation", (each for each in true if each == (tail, relation, head))),
        ("wrong relation", (each for each in true if each[::2] == (head, tail))),
        ("inverse relation", (each for each in true if each[::2] == (tail, head))),
        ("wrong entity", (each for each in true if each[:2] == (head, relation) or each[1:] == (relation, tail))),
    )
    return next(((kind, each) for kind, matches in readings for each in matches), ("unfounded", None))
