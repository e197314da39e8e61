"""The stages of resolution over a few records, in memory."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

import pytest

from factmill.conf.schema import stated_schema, wikidata_schema
from factmill.models.resolution.blocks import Heard, components, link_block
from factmill.models.resolution.name import ID_LENGTH
from factmill.models.resolution.notes import own_notes
from factmill.models.resolution.overrides import parse_overrides
from factmill.models.resolution.pins import Pins
from factmill.udfs import names
from factmill.udfs.namesakes import End, split_entity

DEFAULTS = {"source": "a", "confidence": 1.0, "status": "asserted"}


class Entity(NamedTuple):
    id: str
    label: str
    aliases: list[str]


def resolve_in_memory(records, overrides=()):
    """Return each record's head and tail."""
    pins = Pins(parse_overrides(overrides))
    reader = names._Reader(wikidata_schema() | stated_schema(), pins)
    rows = sorted(
        (((DEFAULTS | record).get, at) for at, record in enumerate(records)), key=lambda row: row[0]("document")
    )
    notes, ends = Counter(), {}
    for id, group in groupby(rows, lambda row: row[0]("document")):
        fields, numbers = zip(*group, strict=True)
        read = reader.records([tuple(map(field, names._READ)) for field in fields])
        document = names.Document("a", id, read, pins)
        notes.update(document.notes)
        notes.update(note for name, likely in document.plain for note in own_notes(name, name.node, likely))
        for at, record, (*nodes, head_clue, tail_clue, regions) in zip(
            numbers, read, names.statement_ends(document, read), strict=True
        ):
            for side, clue in enumerate((head_clue, tail_clue)):
                said = record.relation, nodes[1 - side], record.sentence, record.confidence
                ends[at, side] = End("", "a", id, nodes[side], clue, regions, *said)
    ids = _joined_ids(notes, pins)
    spellings = defaultdict(list)
    for note, count in notes.items():
        if note.name is not None:
            spellings[note.node].append((None, note.name, note.type, note.rank, note.detail, note.likely, count))
    joined = _grouped((ids(node), row) for node, found in spellings.items() for row in found)
    entities = {id: names._entity(id, found) for id, found in joined.items()}
    contested = _grouped((ids(end.node), end) for end in ends.values() if entities[ids(end.node)][-1])
    split = {row[:4]: row[4:] for id, found in contested.items() for row in split_entity(id, found)}
    nodes_of = _grouped({(namesake, key[0]) for key, namesake in split.items()})

    def entity(end):
        if namesake := split.get((end.node, end.source, end.document, end.clue)):
            row = names._entity(namesake[0], [row for node in nodes_of[namesake] for row in spellings[node]])
            return Entity(row[0], f"{row[1]} ({namesake[1]})", row[3])
        return Entity(*entities[ids(end.node)][:2], entities[ids(end.node)][3])

    return [(entity(ends[at, 0]), entity(ends[at, 1])) for at in range(len(records))]


def _grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _joined_ids(notes, pins):
    blocks = _grouped((note.block, Heard(note.node, *note[2:6], note.likely, n)) for note, n in notes.items())
    links = dict(link for block, heard in blocks.items() if block for link in link_block(block, heard, pins))
    labels = components(links.items())
    sinks = {labels[sink]: sink for sink in sorted(set(links.values()) - links.keys(), reverse=True)}
    return lambda node: (sinks.get(labels[node], labels[node]) if node in links else node)[:ID_LENGTH]


@pytest.fixture(scope="session")
def resolve():
    return resolve_in_memory
