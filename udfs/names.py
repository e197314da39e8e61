"""Names resolved on the workers: within documents, within blocks, and into entities."""

import gc
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

import pyarrow as pa

from factmill.conf.schema import Schema
from factmill.models.resolution.blocks import Heard, link_block
from factmill.models.resolution.dates import resolve_date
from factmill.models.resolution.document import Document, Record
from factmill.models.resolution.name import LIKELY_RANK, Name, read_name
from factmill.models.resolution.notes import Note, own_notes
from factmill.models.resolution.pins import Pins
from factmill.models.resolution.roles import Relations, Role

Batches = Iterable[pa.RecordBatch]
#: How many names and notes a worker holds, at about 700 bytes each, before it starts afresh.
_REMEMBERED = 600_000
_BATCH = 10_000
_READ = ("source", "document", "head", "head_type", "tail", "tail_type", *Record._fields[2:], "document_date")


def rows(batches: Batches, columns: Sequence[str] | None = None) -> Iterator[tuple[Any, ...]]:
    """Return the rows of batches of flat columns."""
    for batch in batches:
        chosen = batch.select(columns).columns if columns else batch.columns
        yield from zip(*(column.to_numpy(zero_copy_only=False).tolist() for column in chosen), strict=True)


def batched(tuples: Iterable[Sequence[Any]], fields: Iterable[pa.Field]) -> Iterator[pa.RecordBatch]:
    """Return rows as batches."""
    schema, tuples = pa.schema(fields), iter(tuples)
    while chunk := list(islice(tuples, _BATCH)):
        yield pa.record_batch([*map(pa.array, zip(*chunk, strict=True), schema.types)], schema=schema)


def uncollected(function: Callable[..., Batches], output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Run a function that makes no cycles, without the collector that would walk its millions of tuples for them."""
    gc.disable()
    try:
        yield from function(output, batches)
    finally:
        gc.enable()


class _Reader:
    """Reads each distinct name once."""

    def __init__(self, schema: Schema, pins: Pins) -> None:
        relations = Relations(schema)
        self._pins, self._roles, self.relation_key = pins, cache(relations.roles), cache(relations.key)
        self.stored_relation = cache(relations.stored)
        self.names: dict[tuple[str, str | None, Role], Name] = {}

    def record(self, row: tuple[Any, ...]) -> Record:
        _, _, head, head_type, tail, tail_type, relation, head_mention, tail_mention, sentence, confidence, day = row
        head_role, tail_role = self._roles(relation)
        head_end, tail_end = (head, head_type, head_role), (tail, tail_type, tail_role)
        head_name = self.names.get(head_end) or self._read(head_end)
        tail_name = self.names.get(tail_end) or self._read(tail_end)
        if day and tail_name.lacks_year and (date := resolve_date(tail_name.text, day, sentence)):
            tail_end = (date.lexical, "Date", tail_role)
            tail_name = self.names.get(tail_end) or self._read(tail_end)
        return Record(
            head_name, tail_name, self.relation_key(relation), head_mention, tail_mention, sentence, confidence
        )

    def _read(self, end: tuple[str, str | None, Role]) -> Name:
        self.names[end] = name = self._pins.apply(read_name(*end))
        return name


def resolve_documents(schema: Schema, pins: Pins, output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take statements, each document's together. Yield rows that hold a statement with its two nodes, or a note."""
    statement, note = output.types
    waiting: list[pa.RecordBatch] = []
    reader = _Reader(schema, pins)
    notes: Counter[Note] = Counter()
    plain: Counter[tuple[Name, bool]] = Counter()
    heads: list[str] = []
    tails: list[str] = []

    def kept() -> Iterator[pa.RecordBatch]:
        for batch in batches:
            waiting.append(batch)
            yield batch

    def statements() -> Iterator[pa.RecordBatch]:
        while waiting and len(heads) >= (size := waiting[0].num_rows):
            batch = waiting.pop(0)
            relations = [relation for (relation,) in rows([batch], ["relation"])]
            keys, stored = [*map(reader.relation_key, relations)], [*map(reader.stored_relation, relations)]
            found = [pa.array(column, pa.string()) for column in (heads[:size], keys, tails[:size], stored)]
            del heads[:size], tails[:size]
            columns = [*found, *batch.select(statement.names[len(found) :]).columns]
            struct = pa.StructArray.from_arrays(columns, statement.names).cast(statement)
            yield pa.record_batch([struct, pa.nulls(size, note)], schema=output)

    def counted() -> Iterator[pa.RecordBatch]:
        own = (
            (each, documents)
            for (name, likely), documents in plain.items()
            for each in own_notes(name, name.node, likely)
        )
        for batch in batched(((*each, documents) for each, documents in chain(own, notes.items())), note):
            yield pa.record_batch([pa.nulls(batch.num_rows, statement), batch.to_struct_array()], schema=output)
        for table in (notes, plain, reader.names):
            table.clear()

    for (source, id), group in groupby(rows(kept(), _READ), itemgetter(0, 1)):
        records = list(map(reader.record, group))
        document = Document(source, id, records)
        heads += [document.nodes[record.head] for record in records]
        tails += [document.nodes[record.tail] for record in records]
        notes.update(document.notes)
        plain.update(document.plain)
        if len(waiting) > 1:
            yield from statements()
        if len(notes) + len(reader.names) > _REMEMBERED:
            yield from counted()
    yield from chain(statements(), counted())


def link_blocks(pins: Pins, output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take a block and the fields of `Heard`, each block's together. Yield each node that moves, and where to."""

    def links() -> Iterator[tuple[str, str]]:
        for block, group in groupby(rows(batches), itemgetter(0)):
            notes = list(group)
            if any(note[1] != notes[0][1] for note in notes):
                yield from link_block(block, (Heard(*note[1:]) for note in notes), pins)

    return batched(links(), output)


def describe_entities(output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take (id, name, type, rank, value, likely, documents), each id's together. Yield the entities."""
    return batched((_entity(id, list(group)) for id, group in groupby(rows(batches), itemgetter(0))), output)


def _entity(id: str, notes: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    ranks: dict[str, int] = defaultdict(int)
    uses: dict[str, int] = defaultdict(int)
    likely_uses: dict[str, int] = defaultdict(int)
    types: dict[str, int] = defaultdict(int)
    likely_types: dict[str, int] = defaultdict(int)
    for _, name, type, rank, _, likely, documents in notes:
        ranks[name] = max(ranks[name], rank + LIKELY_RANK * likely)
        uses[name] += documents
        types[type] += documents
        if likely:
            likely_uses[name] += documents
            likely_types[type] += documents
    name = max(ranks, key=lambda name: (ranks[name], likely_uses[name] or uses[name], len(name), name))
    type = max(types, key=lambda type: (type not in ("", "Other"), likely_types[type], types[type], type)) or "Other"
    datatype, _, value = max(note[4] or "" for note in notes).partition(" ")
    return id, name, type, sorted(ranks), None, value or None, datatype or None
