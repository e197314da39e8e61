"""Tables that versions share, as layers of Parquet files that never change.

Every row has an id for life. A refresh adds a layer with the rows that come and, for each row that goes, a *tombstone*:
a row that is empty but for the negative of that id. A new layer takes in those below it that are not much larger, so
a table has only a few. A row whose first column is null is kept for the next refresh, and shown to no reader.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pyspark.sql import Column, DataFrame, Observation
from pyspark.sql import functions as F

from .. import tables
from ..runtime.batches import observed, struct_type
from ..runtime.keys import Keys
from .layout import Store
from .manifest import ROW_ID, Layer

#: A layer of up to this many rows is quicker to write again than to keep apart.
SMALL_LAYER = 20_000
_ROWS_PER_TASK = 250_000
_BROADCAST_IDS = 2_000_000
#: An id is made of the run that wrote the row, its task, and its place in that task. These are the last two's bits.
_RUN_SHIFT, _TASK_SHIFT = 43, 28


@dataclass(frozen=True)
class Change:
    #: A table's columns and `ROW_ID`, which is null for a row that comes.
    rows: DataFrame
    size: int

    @property
    def coming(self) -> DataFrame:
        return self.rows.where(F.isnull(ROW_ID)).drop(ROW_ID)

    @property
    def going(self) -> DataFrame:
        return self.rows.where(F.isnotnull(ROW_ID))


@dataclass(frozen=True)
class Table:
    store: Store
    schema: str
    layers: Sequence[Layer] = ()
    #: The column by which each file is sorted, so that a search for a few of its values reads little.
    order: str | None = None

    @property
    def columns(self) -> list[str]:
        return tables.columns(self.schema)

    @property
    def size(self) -> int:
        return sum(layer.rows - layer.tombstones for layer in self.layers)

    @cached_property
    def rows(self) -> DataFrame:
        """All its rows, with `ROW_ID`."""
        return self._live(self.layers)

    def rewritten(self, rows: DataFrame, folder: str, run: int) -> "Table":
        """Return the table with only these rows."""
        return self._written([], _numbered(self._sorted(rows.select(self.columns)), run), folder, run)

    def changed(self, change: Change, folder: str, run: int) -> "Table":
        if not change.size:
            return self
        return self._with(_numbered(change.coming, run), change.going.select(ROW_ID), change.size, folder, run)

    def compacted(self, folder: str) -> "Table":
        """Return the same rows as one layer."""
        rows = self._sorted(self.rows.coalesce(_tasks(self.size)))
        return self._written([], rows, folder, self.layers[-1].run)

    def moved_onto(self, older: "Table", compacted: "Table", folder: str) -> "Table":
        """Return the same rows, as a change to the compacted form of an older state of the table."""
        if self.layers == older.layers:
            return compacted
        went, came = self.since(older)
        size = went.count() + came.count()
        return compacted._with(came, went.select(ROW_ID), size, folder, self.layers[-1].run)

    def since(self, other: "Table") -> tuple[DataFrame, DataFrame]:
        """Return the rows that only `other`, another state of the table, has, and those that only this one has."""
        return other._without(self), self._without(other)

    def _without(self, other: "Table") -> DataFrame:
        shared = [layer for layer in self.layers if layer in other.layers]
        own, theirs = self.layers[len(shared) :], other.layers[len(shared) :]
        rows = _except(self._live(own), other._live(theirs).select(ROW_ID), sum(layer.rows for layer in theirs))
        if not shared or not any(layer.tombstones for layer in theirs):
            return rows
        return rows.union(Keys(other._tombstones(theirs)).among(self._live(shared, own), ROW_ID))

    def _with(self, coming: DataFrame, going: DataFrame, size: int, folder: str, run: int) -> "Table":
        kept = list(self.layers)
        merged: list[Layer] = []
        while kept and kept[-1].rows <= max(SMALL_LAYER, 2 * size):
            merged.insert(0, kept.pop())
            size += merged[0].rows + merged[0].tombstones
        rows = _except(self._live(merged), going, size).unionByName(coming) if merged else coming
        if kept:
            of_kept = going.union(self._tombstones(merged)).where(_run_of(F.col(ROW_ID)) <= kept[-1].run)
            rows = rows.unionByName(of_kept.select((-F.col(ROW_ID)).alias(ROW_ID)), allowMissingColumns=True)
        return self._written(kept, self._sorted(rows.coalesce(_tasks(size))), folder, run)

    def _written(self, below: list[Layer], rows: DataFrame, folder: str, run: int) -> "Table":
        seen, id = Observation(), F.col(ROW_ID)
        counts = F.count_if(id > 0).alias("rows"), F.count_if(id < 0).alias("tombstones")
        self.store.write_parquet(rows.observe(seen, *counts, F.max(_run_of(id)).alias("run")), folder)
        found = observed(seen)
        assert (found["run"] or 0) <= run, "Too many tasks wrote one table."
        return replace(self, layers=[*below, Layer(folder, run, found["rows"], found["tombstones"])])

    def _sorted(self, rows: DataFrame) -> DataFrame:
        return rows.sortWithinPartitions(self.order) if self.order else rows

    def _read(self, layers: Sequence[Layer]) -> DataFrame:
        schema = struct_type(f"{self.schema}, {ROW_ID} long")
        return self.store.read_parquet([layer.folder for layer in layers], schema)

    def _live(self, layers: Sequence[Layer], above: Sequence[Layer] = ()) -> DataFrame:
        """Return the rows of some layers for which neither they nor those `above` have a tombstone."""
        rows, with_tombstones = self._read(layers), [*layers, *above]
        if not (count := sum(layer.tombstones for layer in with_tombstones)):
            return rows
        return _except(rows.where(F.col(ROW_ID) > 0), self._tombstones(with_tombstones), count)

    def _tombstones(self, layers: Sequence[Layer]) -> DataFrame:
        rows = self._read([layer for layer in layers if layer.tombstones])
        return rows.where(F.col(ROW_ID) < 0).select((-F.col(ROW_ID)).alias(ROW_ID))


def net_change(old: DataFrame, new: DataFrame) -> DataFrame:
    """Return the rows of a `Change` that puts `new` in the place of `old`, but for what they have in common."""
    columns = [name for name in old.columns if name != ROW_ID]
    both = old.unionByName(new.select(columns), allowMissingColumns=True)
    copies = both.groupBy(columns).agg(
        F.sort_array(F.collect_list(ROW_ID)).alias("_old"), F.count_if(F.isnull(ROW_ID)).cast("int").alias("_new")
    )
    going, coming = "slice(_old, _new + 1, size(_old))", "array_repeat(bigint(null), _new - size(_old))"
    return copies.select(*columns, F.expr(f"explode(concat({going}, {coming}))").alias(ROW_ID))


def _except(rows: DataFrame, ids: DataFrame, most: int) -> DataFrame:
    return rows.join(F.broadcast(ids) if most <= _BROADCAST_IDS else ids, ROW_ID, "left_anti").select(rows.columns)


def _numbered(rows: DataFrame, run: int) -> DataFrame:
    place = F.monotonically_increasing_id().bitwiseAND((1 << _TASK_SHIFT) - 1)
    task = F.shiftleft(F.spark_partition_id().cast("long"), _TASK_SHIFT)
    return rows.withColumn(ROW_ID, F.lit(run << _RUN_SHIFT) + task + place)


def _run_of(id: Column) -> Column:
    return F.shiftright(id, _RUN_SHIFT)


def _tasks(rows: int) -> int:
    return rows // _ROWS_PER_TASK + 1
