"""The labelled sets that the recipe reads from its data folder."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..training.examples import Fact
from .markup import DOUBTFUL, TYPE_NAMES, Entity, Passage


def stated_passages(training: Path) -> Iterator[Passage]:
    """Yield the passages that come labelled with the default relations, without anaphors or denials."""
    for record in map(json.loads, (training / "stated" / "passages.jsonl").read_bytes().splitlines()):
        entities = {
            number: Entity(TYPE_NAMES[entity["type"]], tuple(entity["names"]))
            for number, entity in enumerate(record["entities"])
        }
        facts = [_fact(fact, 1.0) for fact in record["facts"]] + [_fact(fact, DOUBTFUL) for fact in record["maybe"]]
        yield Passage("stated", f"{record['title']}\n\n{record['text']}".lstrip(), entities, tuple(facts))


def _fact(record: dict[str, Any], chance: float) -> Fact:
    qualifiers = dict(record.get("qualifiers", {}))
    former = qualifiers.pop("former", False)
    ends = record["head"], record["relation"], record["tail"]
    return Fact(*ends, "asserted", chance, chance, former, tuple(qualifiers.items()))
