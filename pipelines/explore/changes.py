"""The facts that differ between two versions, as the lines of an export, with the sentences behind each change."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .. import tables
from ..graph.fields import CURRENCY, EVIDENCE, FIGURES, QUOTED
from ..graph.labels import relation_label
from ..graph.stored import parsed, read_documents
from ..store import Version
from ..store.arrow import arrow_schema
from ..store.queries import read, read_best
from ..tables import FACT_KEY
from .unmatched import only_in

CHANGES = ("added", "removed", "changed")
_HEAVIEST_FIRST = [("weight", "descending"), ("confidence", "descending"), ("key", "ascending")]
#: How many changes are described at a time. Each such batch scans the support once.
_BATCH = 200_000
#: What an entity adds to the line of a fact. A head adds only its name.
_SHOWN = ["name", "value", "datatype"]
#: What tells one record of a fact from another. Offsets move with any edit of a document, so they are left out.
_SAID = ["key", "source", "document", "sentence", "confidence", "document_date", "qualifiers"]


def holding(rows: pa.Table, columns: Sequence[str], values: Any) -> pa.ChunkedArray:
    """Return which rows have one of `values` in any of these columns."""
    members = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(list(values), pa.string())
    found = pc.is_in(rows[columns[0]], members)
    return pc.or_(found, holding(rows, columns[1:], members)) if columns[1:] else found


class Side:
    """One version, or None for the empty graph, under the ids that exports give."""

    def __init__(self, version: Version | None) -> None:
        self.version = version
        self.schema = version.schema if version else {}
        self.label = cache(partial(relation_label, self.schema))
        entities = self._read("entities", tables.ENTITIES)
        self._linked = entities.select(["id", "seed_iri"]).drop_null()
        #: `tables.ENTITIES`, with the id that the version stores as `stored_id`.
        self.entities = self._public(entities.append_column("stored_id", entities["id"]), ["id"])

    @cached_property
    def facts(self) -> pa.Table:
        return self._public(self._read("facts", tables.FACTS), ["head_id", "tail_id"])

    def relations(self) -> list[str]:
        return pc.unique(self.facts["relation"]).to_pylist()

    def public_ids(self, stored_ids: Collection[str]) -> list[str]:
        return self.entities["id"].filter(holding(self.entities, ["stored_id"], stored_ids)).to_pylist()

    def support(self, columns: Sequence[str], ids: Any) -> pa.Table:
        """Return the ends and these columns of every record that has one of these entities at either end."""
        assert self.version
        ends, stored = ["head_id", "tail_id"], self._stored_ids(ids)
        return self._public(read(self.version, "support", [*ends, *columns], dict.fromkeys(ends, stored)), ends)

    def records(self, facts: pa.Table) -> pa.Table:
        """Return the records that these facts were counted from, each with its fact's `key`."""
        version = self.version
        if not version or not len(facts):
            return arrow_schema(f"key string, {tables.SUPPORT}").empty_table()

        def counted(rows: pa.Table) -> pa.Table:
            rows = rows.filter((pc.field("status") == "asserted") & (pc.field("confidence") >= version.min_confidence))
            rows = _with_key(self._public(rows, ["head_id", "tail_id"]))
            return rows.filter(holding(rows, ["key"], facts["key"]))

        light, wanted = [*FACT_KEY, "status", "confidence"], {"head_id": self._stored_ids(facts["head_id"])}
        return read_best(version, "support", light, wanted, [name for name in QUOTED if name not in light], counted)

    def describe(self, facts: pa.Table) -> dict[str, dict[str, Any]]:
        """Return facts by their keys, each as its line in a JSON Lines export."""
        ends = pa.chunked_array(facts["head_id"].chunks + facts["tail_id"].chunks, pa.string())
        used = self.entities.filter(holding(self.entities, ["id"], ends)).select(["id", *_SHOWN])
        entities = {entity["id"]: entity for entity in used.to_pylist()}

        def line(fact: dict[str, Any]) -> dict[str, Any]:
            head, tail = entities[fact["head_id"]], entities[fact["tail_id"]]
            fields = {
                "head": head["name"],
                "head_id": head["id"],
                "relation": fact["relation"],
                "relation_label": self.label(fact["relation"]),
                "tail": tail["name"],
                "tail_id": tail["id"],
                "tail_value": tail["value"],
                "tail_currency": tail["datatype"] if tail["value"] and re.match(CURRENCY, tail["datatype"]) else None,
            }
            return _without_nulls(parsed(fields | {name: fact[name] for name in FIGURES}))

        return {fact["key"]: line(fact) for fact in facts.to_pylist()}

    def quote(self, records: pa.Table, change: str, most: int) -> dict[str, list[dict[str, Any]]]:
        """Return each fact's `most` best of these records by its key, as a JSON Lines export has its evidence."""
        order = [("confidence", "descending"), *((name, "ascending") for name in _SAID if name != "confidence")]
        best: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for record in records.select(["key", *QUOTED]).sort_by(order).to_pylist():
            if len(found := best[record["key"]]) < most and record not in found:
                found.append(record)
        ids = {record["document"] for found in best.values() for record in found}
        documents = read_documents(self.version, ids) if self.version else {}

        def piece(record: dict[str, Any]) -> dict[str, Any]:
            document = documents.get((record["source"], record["document"]), {})
            known = parsed(record) | {name: value or None for name, value in document.items()}
            return {"change": change} | _without_nulls({name: known.get(name) for name in EVIDENCE})

        return {key: list(map(piece, found)) for key, found in best.items()}

    def _read(self, table: str, schema: str) -> pa.Table:
        return read(self.version, table, tables.columns(schema)) if self.version else arrow_schema(schema).empty_table()

    def _public(self, rows: pa.Table, columns: Sequence[str]) -> pa.Table:
        for name in columns if len(self._linked) else ():
            iris = self._linked["seed_iri"].take(pc.index_in(rows[name], self._linked["id"]))
            rows = rows.set_column(rows.column_names.index(name), name, pc.coalesce(iris, rows[name]))
        return rows

    def _stored_ids(self, ids: Any) -> pa.Array:
        return self.entities["stored_id"].filter(holding(self.entities, ["id"], ids)).combine_chunks()


class Comparison:
    """The facts whose lines differ between two exports, limited to any `ids` of entities and any `relations`."""

    def __init__(self, old: Side, new: Side, ids: Collection[str] | None, relations: Collection[str] | None) -> None:
        self._old, self._new = old, new
        before, after = old.facts, new.facts
        for columns, values in ((["head_id", "tail_id"], ids), (["relation"], relations)):
            if values is not None:
                before, after = (facts.filter(holding(facts, columns, values)) for facts in (before, after))
        before, after = self._with_wording(before, after)
        lost, gained = map(_with_key, only_in(before, after, before.column_names))
        removed, added = only_in(lost, gained, ["key"])
        changed = gained.filter(holding(gained, ["key"], lost["key"]))
        self._lost, self._facts = lost, dict(zip(CHANGES, (added, removed, changed), strict=True))

    def _with_wording(self, before: pa.Table, after: pa.Table) -> tuple[pa.Table, pa.Table]:
        """Add a column that differs between the versions where a fact's names, value or label do."""
        old, new = self._old, self._new
        was, now = only_in(old.entities.select(["id", *_SHOWN]), new.entities.select(["id", *_SHOWN]), ["id", *_SHOWN])
        as_tail = now.filter(holding(now, ["id"], was["id"]))
        as_head, _ = only_in(as_tail, was, ["id", "name"])
        relations = new.relations() if old.schema != new.schema else []
        relabelled = [relation for relation in relations if old.label(relation) != new.label(relation)]
        reworded = {"head_id": as_head["id"], "relation": relabelled, "tail_id": as_tail["id"]}
        differs = reduce(pc.or_, (holding(after, [name], values) for name, values in reworded.items()))
        return before.append_column("wording", pa.repeat(False, len(before))), after.append_column("wording", differs)

    def count(self, change: str) -> int:
        return len(self._facts[change])

    def removed_ends(self) -> set[str]:
        return {id for end in ("head_id", "tail_id") for id in self._facts["removed"][end].to_pylist()}

    def lines(self, sentences: int, most: int | None = None) -> Iterator[dict[str, Any]]:
        """Yield up to `most` facts of each of `CHANGES`, heaviest first."""
        kinds = {change: facts.sort_by(_HEAVIEST_FIRST)[:most] for change, facts in self._facts.items()}
        ordered = pa.concat_tables(
            facts.append_column("change", pa.repeat(change, len(facts))) for change, facts in kinds.items()
        )
        for start in range(0, len(ordered), _BATCH):
            yield from self._describe(ordered[start : start + _BATCH], sentences)

    def _describe(self, facts: pa.Table, sentences: int) -> Iterator[dict[str, Any]]:
        before = self._lost.filter(holding(self._lost, ["key"], facts["key"]))
        after = facts.filter(pc.not_equal(facts["change"], "removed"))
        old_lines, new_lines = self._old.describe(before), self._new.describe(after)
        came, went = self._evidence(before, after, sentences) if sentences else ({}, {})
        for key, change in zip(facts["key"].to_pylist(), facts["change"].to_pylist(), strict=True):
            old, new = old_lines.get(key, {}), new_lines.get(key, {})
            line = {"change": change} | (new or old)
            if old and new:
                line["before"] = {name: old.get(name) for name in old | new if old.get(name) != new.get(name)}
            yield line | {"evidence": came.get(key, []) + went.get(key, [])}

    def _evidence(self, before: pa.Table, after: pa.Table, most: int) -> tuple[dict[str, list], dict[str, list]]:
        """Return the records that each fact gained, and those that it lost."""
        lost, gained = only_in(self._old.records(before), self._new.records(after), _SAID)
        return self._new.quote(gained, "added", most), self._old.quote(lost, "removed", most)


def _with_key(rows: pa.Table) -> pa.Table:
    return rows.append_column("key", pc.binary_join_element_wise(*rows.select(FACT_KEY).columns, "\0"))


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
