"""Namesakes told apart on the workers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa

from factmill.models.resolution.context import meaning, places_named
from factmill.models.resolution.name import ID_LENGTH
from factmill.models.resolution.namesakes import Use, tell_apart
from factmill.models.resolution.records import LIKELY

from .names import Batches, batched, rows


class End(NamedTuple):
    """One end of a statement, where that is a contested entity."""

    id: str
    source: str
    document: str
    node: str
    clue: str | None
    regions: str | None
    relation_key: str
    other_node: str
    sentence: str | None
    confidence: float


def split_entities(output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take `End`s, each id's together. Yield (node, source, document, clue, id, which) for those of namesakes."""
    entities = groupby(map(End._make, rows(batches)), itemgetter(0))
    return batched((row for id, ends in entities for row in split_entity(id, ends)), output)


def split_entity(id: str, ends: Iterable[End]) -> Iterator[tuple[Any, ...]]:
    nodes, regions, ties = (defaultdict[tuple[str, str, str | None], set[str]](set) for _ in range(3))
    for end in ends:
        key = (end.source, end.document, end.clue)
        nodes[key].add(end.node)
        regions[key].update((end.regions or "").split(), (name.region for name in places_named(end.sentence or "")))
        if end.confidence >= LIKELY and meaning(end.relation_key) != "is":  # Every namesake of a town is a town.
            ties[key].add(end.other_node[:ID_LENGTH])
    uses = [Use(*key, frozenset(regions[key]), frozenset(ties[key])) for key in nodes]
    for use, namesake in tell_apart(id, uses).items():
        yield from ((node, *use[:3], *namesake) for node in nodes[use[:3]])
