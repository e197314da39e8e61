"""The labelled sets that the recipe reads from its data folder."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..training.examples import Example, Fact
from ..training.formats import from_knowledgenet, from_opennre
from .markup import DOUBTFUL, TYPE_NAMES, Entity, Passage

#: CORE's relations, from its first entity to its second. Its others mean too much else.
_CORE = {
    "acquired_by": "^acquired",
    "client_of": "^supplies",
    "collaboration": "P2652",
    "competitor_of": "competesWith",
    "merged_with": "mergedWith",
    "subsidiary_of": "P127|P361",
    "traded_on": "P414",
}


def partly_labelled(training: Path) -> Iterator[Example]:
    """Yield the sentences of KnowledgeNet and CORE that have a fact between names. Nothing else in them is labelled."""
    lines = (line for path in training.glob("knowledgenet/passages.jsonl") for line in path.read_bytes().splitlines())
    examples = [from_knowledgenet(json.loads(line)) for line in lines]
    for path in (*training.glob("core/train.json"), *training.glob("core/test.json")):
        examples += filter(None, map(_from_core, json.loads(path.read_bytes())))
    return (replace(each, complete=frozenset({"stated"}), relations=None) for each in examples if each.facts)


def _from_core(record: dict[str, Any]) -> Example | None:
    spans = {end: (record[f"{end}_start"], record[f"{end}_end"] + 1) for end in ("e1", "e2")}
    # An end may be "it" or "the company", for a name that the sentence lacks.
    are_names = all(record["context"][stop - 1] in record[f"{end}_name"].split() for end, (_, stop) in spans.items())
    if record["relation"] not in _CORE or not are_names:
        return None
    head, tail = ({"pos": spans[end]} for end in (("e2", "e1") if record["invert_relation"] else ("e1", "e2")))
    return from_opennre({"token": record["context"], "h": head, "t": tail, "relation": _CORE[record["relation"]]})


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
