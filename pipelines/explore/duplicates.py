"""The entities that are likely one, as rows for the overrides file."""

import math
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.models.resolution.context import meaning
from factmill.models.resolution.duplicates import Candidate, Likeness, alike_pairs
from factmill.models.resolution.name import plain_key
from factmill.models.resolution.overrides import parse_overrides

from ..graph.labels import relation_label, shown_name
from ..runtime import files
from ..store import Version, open_version
from ..store.queries import read
from ..tables import FACT_KEY
from .selection import ATTRIBUTE_TYPES
from .whole import totals

#: Only so many of the heaviest entities are compared, and the facts of only so many pairs for each row are read.
MOST_ENTITIES, _PAIRS_PER_ROW = 200_000, 20
#: Each of up to three shared facts multiplies the odds by this much. A pair that stays under the chance is left out.
_PER_SHARED, _MOST_SHARED, _LEAST_CHANCE = 3, 3, 0.5
#: To share an entity with so many facts, such as a country, says nothing.
_HUB = 50

#: A fact from one of its ends: the relation, whether that end is the head, and the other end.
_Tie = tuple[str, bool, str]


def duplicates(
    spark: files.Spark, kb: str | Path, *, top: int = 100, version: int | None = None
) -> list[dict[str, Any]]:
    """Return up to `top` rows that would each make two entities one, the most valuable first, with their `reason`.

    `spark` may be None for a knowledge base on the local disk.
    """
    if top < 1:
        raise UsageError(f"--top is {top}; give 1 or more.")
    published = open_version(spark, kb, version)
    heaviest = totals(published, MOST_ENTITIES)
    degrees = dict(zip(heaviest["id"].to_pylist(), heaviest["degree"].to_pylist(), strict=True))
    found = read(published, "entities", ["id", "name", "type", "label"], {"id": degrees}).to_pylist()
    entities = {entity["id"]: entity for entity in found if entity["type"] not in ATTRIBUTE_TYPES}

    def worth(pair: Likeness, chance: float) -> tuple[float, str, str]:
        """Joining two entities connects the facts of one with those of the other."""
        return -(chance**4) * math.log1p(degrees[pair.name.id] * degrees[pair.other.id]), pair.name.id, pair.other.id

    candidates = (Candidate.read(id, entity["name"], entity["type"]) for id, entity in entities.items())
    different = _said_to_differ(published)
    pairs = [pair for pair in alike_pairs(candidates) if {pair.name.name.key, pair.other.name.key} not in different]
    pairs = sorted(pairs, key=lambda pair: worth(pair, pair.chance))[: _PAIRS_PER_ROW * top]
    ties = _ties(published, {candidate.id for pair in pairs for candidate in (pair.name, pair.other)})
    rows = []
    for pair in pairs:
        ours, theirs = ties[pair.name.id], ties[pair.other.id]
        shared = sorted(tie for tie in ours & theirs if tie[2] in entities and degrees[tie[2]] < _HUB)
        odds = pair.chance / (1 - pair.chance) * _PER_SHARED ** min(len(shared), _MOST_SHARED)
        are_two = any(other == pair.other.id for _, _, other in ours) or _have_other_dates(ours, theirs)
        if (chance := odds / (1 + odds)) >= _LEAST_CHANCE and not are_two:
            rows.append((worth(pair, chance), _row(published, pair, shared, entities)))
    return [row for _, row in sorted(rows, key=lambda each: each[0])[:top]]


def _have_other_dates(ours: set[_Tie], theirs: set[_Tie]) -> bool:
    """Return whether both have a date of birth, or of death, and none in common."""
    dates = ([{tie for tie in own if meaning(tie[0]) == kind} for own in (ours, theirs)] for kind in ("born", "died"))
    return any(one and other and one.isdisjoint(other) for one, other in dates)


def _said_to_differ(version: Version) -> list[set[str]]:
    rows = parse_overrides(version.manifest.remembered.overrides)
    return [{plain_key(row.name), plain_key(row.other)} for row in rows if row.action == "different"]


def _ties(version: Version, ids: Collection[str]) -> dict[str, set[_Tie]]:
    ties: dict[str, set[_Tie]] = defaultdict(set)
    facts = read(version, "facts", FACT_KEY, {"head_id": ids, "tail_id": ids})
    for head, relation, tail in zip(*facts.to_pydict().values(), strict=True):
        ties[head].add((relation, True, tail))
        ties[tail].add((relation, False, head))
    return ties


def _row(version: Version, pair: Likeness, shared: list[_Tie], entities: dict[str, dict[str, Any]]) -> dict[str, Any]:
    def in_words(relation: str, is_head: bool, other: str) -> str:
        words = [relation_label(version.schema, relation), shown_name(entities[other])]
        return " ".join(["…", *words] if is_head else [*reversed(words), "…"])

    both = [f"both have {in_words(*tie)}" for tie in shared[:1]] + [f"{len(shared) - 1} more shared"] * bool(shared[1:])
    name, other = (shown_name(entities[candidate.id]) for candidate in (pair.name, pair.other))
    return {"action": "same", "name": name, "relation": "", "other": other, "reason": "; ".join([pair.reason, *both])}
