"""Names resolved on the workers: within documents, within blocks, and into entities."""

import gc
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

import pyarrow as pa

from factmill.conf.schema import Schema
from factmill.models.resolution.blocks import Heard, link_block
from factmill.models.resolution.corrections import Entity
from factmill.models.resolution.dates import resolve_date
from factmill.models.resolution.document import Document
from factmill.models.resolution.name import LIKELY_RANK, Name, read_name
from factmill.models.resolution.namesakes import is_contested
from factmill.models.resolution.notes import Note, own_notes
from factmill.models.resolution.pins import Pins
from factmill.models.resolution.records import Record
from factmill.models.resolution.roles import Relations, Role

Batches = Iterable[pa.RecordBatch]
#: A statement's two nodes, its two clues and its document's regions.
_Found = tuple[str, str, str | None, str | None, str | None]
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
        self.pins, self._roles, self.relation_key = pins, cache(relations.roles), cache(relations.key)
        self.stored_relation, self._separates = cache(relations.stored), lru_cache(1 << 16)(pins.separates)
        self.names: dict[tuple[str, str | None, Role], Name] = {}

    def records(self, rows: Iterable[tuple[Any, ...]]) -> list[Record]:
        """Read one document's rows."""
        return list(map(self._record, rows))

    def _record(self, row: tuple[Any, ...]) -> Record:
        _, _, head, head_type, tail, tail_type, relation, head_mention, tail_mention, sentence, sure, status, day = row
        if self.pins.has_differences:
            head = head_mention if self._separates(head, head_mention) else head
            tail = tail_mention if self._separates(tail, tail_mention) else tail
        head_role, tail_role = self._roles(relation)
        head_end, tail_end = (head, head_type, head_role), (tail, tail_type, tail_role)
        head_name = self.names.get(head_end) or self._read(head_end)
        tail_name = self.names.get(tail_end) or self._read(tail_end)
        if day and tail_name.lacks_year and (date := resolve_date(tail_name.text, day, sentence)):
            tail_end = (date.lexical, "Date", tail_role)
            tail_name = self.names.get(tail_end) or self._read(tail_end)
        return Record(
            head_name, tail_name, self.relation_key(relation), head_mention, tail_mention, sentence, sure, status
        )

    def _read(self, end: tuple[str, str | None, Role]) -> Name:
        self.names[end] = name = self.pins.apply(read_name(*end))
        return name


def statement_ends(document: Document, records: list[Record]) -> list[_Found]:
    nodes, context = document.nodes, document.context
    if not context.has_clues:
        return [(nodes[record[0]], nodes[record[1]], None, None, context.regions) for record in records]
    return [
        (
            nodes[head],
            nodes[tail],
            context.clue(head, tail, sentence),
            context.clue(tail, head, sentence),
            context.regions,
        )
        for head, tail, _, _, _, sentence, _, _ in records
    ]


def resolve_documents(schema: Schema, pins: Pins, output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take statements, each document's together. Yield rows that hold a statement with its two nodes, or a note."""
    statement, note = output.types
    waiting: list[pa.RecordBatch] = []
    reader = _Reader(schema, pins)
    notes: Counter[Note] = Counter()
    plain: Counter[tuple[Name, bool]] = Counter()
    found: list[_Found] = []

    def kept() -> Iterator[pa.RecordBatch]:
        for batch in batches:
            waiting.append(batch)
            yield batch

    def statements() -> Iterator[pa.RecordBatch]:
        while waiting and len(found) >= (size := waiting[0].num_rows):
            batch = waiting.pop(0)
            relations = [relation for (relation,) in rows([batch], ["relation"])]
            keys, stored = [*map(reader.relation_key, relations)], [*map(reader.stored_relation, relations)]
            made = [pa.array(column, pa.string()) for column in (*zip(*found[:size], strict=True), keys, stored)]
            del found[:size]
            columns = [*made, *batch.select(statement.names[len(made) :]).columns]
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
        records = reader.records(group)
        document = Document(source, id, records, pins)
        found += statement_ends(document, records)
        notes.update(document.notes)
        plain.update(document.plain)
        if len(waiting) > 1:
            yield from statements()
        if len(notes) + len(reader.names) > _REMEMBERED:
            yield from counted()
    yield from chain(statements(), counted())


def link_blocks(pins: Pins, output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take a block and the fields of `Heard`, each block's together. Yield the block, a moved node and where to."""

    def links() -> Iterator[tuple[str, str, str]]:
        for block, group in groupby(rows(batches), itemgetter(0)):
            notes = list(group)
            if any(note[1] != notes[0][1] for note in notes):
                yield from ((block, *link) for link in link_block(block, (Heard(*note[1:]) for note in notes), pins))

    return batched(links(), output)


def describe_entities(output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take (id, name, type, rank, detail, likely, documents), each id's together.

    Yield the entities, each with whether it is contested.
    """
    return batched((_entity(id, list(group)) for id, group in groupby(rows(batches), itemgetter(0))), output)


def _entity(id: str, notes: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    clues = {note[4] for note in notes if not note[1]}
    notes = [note for note in notes if note[1]] if clues else notes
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
    entity = Entity(id, name, type, sorted(ranks), value=value or None, datatype=datatype or None)
    return *entity, len(clues) > 1 and is_contested(clues)
