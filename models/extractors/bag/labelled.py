"""Distantly labelled records as examples: what `factmill bags` writes, and GIDS."""

import re
from typing import Any

from factmill.models.training.examples import Example, Fact, Mention


def from_bag(record: dict[str, Any]) -> Example:
    """The example shows the bag's first sentence. A bag model reads them all from its record."""
    for sentence in record["sentences"]:
        if not all(0 <= at <= len(sentence["text"]) for at in (*sentence["head_span"], *sentence["tail_span"])):
            raise ValueError("a head_span or tail_span lies outside its sentence")
    first = record["sentences"][0]
    mentions = tuple(sorted(Mention(*first[f"{end}_span"], number) for number, end in enumerate(("head", "tail"))))  # type: ignore[call-arg]
    facts = tuple(Fact(0, relation, 1) for relation in record["relations"])
    return Example(first["text"], mentions, facts, frozenset(), pair=(record["head"], record["tail"]), record=record)


def from_passage(record: dict[str, Any]) -> Example:
    numbers: dict[str, int] = {}
    mentions = tuple(Mention(*m["span"], numbers.setdefault(m["entity"], len(numbers))) for m in record["mentions"])  # type: ignore[call-arg]
    facts = tuple(Fact(numbers[f["head"]], f["relation"], numbers[f["tail"]]) for f in record["known_facts"])
    return Example(record["text"], mentions, facts, frozenset(), record=record)


def gids_record(line: str) -> dict[str, Any]:
    """Return a line of GIDS in OpenNRE's form, at the two mentions that are closest."""
    head_id, tail_id, head, tail, relation, text = line.split("\t", 5)
    text = text.replace("###END###", "").strip()
    heads, tails = (
        [match.span() for match in re.finditer(rf"(?<!\S){re.escape(name)}(?!\S)", text)]
        or [match.span() for match in re.finditer(re.escape(name), text)]
        for name in (head, tail)
    )
    pairs = [(one, other) for one in heads for other in tails]
    if not pairs:
        raise ValueError(f"{head} or {tail} is not in the text")
    at_head, at_tail = min(pairs, key=lambda ends: abs(ends[0][0] - ends[1][0]))
    ends = {"h": {"id": head_id, "name": head, "pos": at_head}, "t": {"id": tail_id, "name": tail, "pos": at_tail}}
    return {"text": text.replace("_", " "), "relation": relation, **ends}
