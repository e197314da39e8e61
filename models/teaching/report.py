"""What the teacher found for each relation."""

from collections.abc import Sequence
from typing import Any

from .labels import Label
from .wanted import Wanted

#: A relation with fewer facts than this is learnt badly.
_FEW = 30
_SHOWN = 3


def findings(labels: Sequence[Label], wanted: Sequence[Wanted]) -> dict[str, dict[str, Any]]:
    """Return each relation's number of facts, with a few of them: from the surest to the least sure."""
    report = {}
    for relation in wanted:
        given = {example.text for example in relation.examples}
        facts = [(c, label.text) for label in labels for c in label.claims if c.relation == relation.id and c.is_fact]
        pairs = {(claim.head, claim.tail): (claim, text) for claim, text in facts if text not in given}
        ranked = sorted(pairs.values(), key=lambda each: -each[0].confidence)
        shown = [ranked[at] for at in sorted({len(ranked) * part // _SHOWN for part in range(_SHOWN)}) if ranked]
        examples = [{"head": c.head, "tail": c.tail, "confidence": c.confidence, "text": text} for c, text in shown]
        report[relation.id] = {"facts": len(facts), "examples": examples}
    return report


def shortages(found: dict[str, dict[str, Any]]) -> list[str]:
    fix = "Add documents that state it, phrases that they use, or examples."
    return [
        f"{id} has only {count} of the {_FEW} facts that it needs to be learnt well. {fix}"
        if count
        else f"{id} has no fact, so the model lacks it. {fix}"
        for id, count in ((id, each["facts"]) for id, each in found.items())
        if count < _FEW
    ]
