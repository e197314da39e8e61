"""Chosen rows of a version's tables, in memory. On a local disk no JVM is started."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import accumulate
from operator import or_
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from ..runtime import files
from .arrow import arrow_schema
from .version import TABLES, Version

#: Values by column. A row is wanted if any of these columns holds one of its values.
Wanted = Mapping[str, Collection[str] | pa.Array]


def read(version: Version, table: str, columns: Sequence[str], wanted: Wanted | None = None) -> pa.Table:
    """Return some columns of the `wanted` rows of "entities", "facts", "support", "documents" or "seed"."""
    return read_best(version, table, columns, wanted, (), lambda rows: rows)


def read_best(
    version: Version,
    table: str,
    columns: Sequence[str],
    wanted: Wanted | None,
    bulky: Sequence[str],
    choose: Callable[[pa.Table], pa.Table],
) -> pa.Table:
    """As `read`, but `choose` picks among the rows, and the `bulky` columns are read only for those that it keeps."""
    sets = {name: _as_array(values) for name, values in (wanted or {}).items()}
    with version.reading():
        if not files.local_path(version.path):
            from ..runtime.batches import to_arrow  # A local knowledge base is read without importing Spark.

            frame = getattr(version, table)
            if sets:
                matches = (frame[name].isin(values.to_pylist()) for name, values in sets.items())
                frame = frame.where(reduce(or_, matches))
            return choose(to_arrow(frame.select(*columns, *bulky)))
        groups = _RowGroups(version.local_files(table), arrow_schema(TABLES[table]))
        rows = choose(groups.find(sets, columns))
        return (groups.complete(rows, bulky) if bulky else rows).drop_columns("row")


def _as_array(values: Collection[str] | pa.Array) -> pa.Array:
    return values if isinstance(values, pa.Array) else pa.array(list(values), pa.string())


class _RowGroups:
    """A table's Parquet files. A dataset's scanner would decode every column of every row before it filters."""

    def __init__(self, paths: Sequence[Path], schema: pa.Schema) -> None:
        found = [(path, ParquetFile(path)) for path in paths]
        self._schema = schema
        self._groups = [(path, file.metadata, n) for path, file in found for n in range(file.num_row_groups)]
        self._starts = [0, *accumulate(metadata.row_group(n).num_rows for _, metadata, n in self._groups)]

    def find(self, sets: Mapping[str, pa.Array], columns: Sequence[str]) -> pa.Table:
        """Return the wanted rows, each with its number as `row`."""

        def find_in(group: int) -> pa.Table | None:
            rows = self._read(group, list(sets) or columns)
            numbers = pa.arange(*self._starts[group : group + 2])
            if not sets:
                return rows.append_column("row", numbers)
            matches = reduce(pc.or_, (pc.is_in(rows[name], values) for name, values in sets.items()))
            if not pc.any(matches).as_py():
                return None
            rows = _beside(rows, self._read(group, [name for name in columns if name not in sets]))
            return rows.select(columns).append_column("row", numbers).filter(matches)

        none = self._schema.empty_table().select(columns).append_column("row", pa.arange(0, 0))
        return pa.concat_tables([none, *filter(None, self._each(find_in))])

    def complete(self, rows: pa.Table, columns: Sequence[str]) -> pa.Table:
        """Add more columns to rows that `find` gave."""
        order = pc.sort_indices(rows["row"])
        numbers = rows["row"].take(order).to_numpy()

        def take_from(group: int) -> pa.Table | None:
            first, last = numbers.searchsorted(self._starts[group : group + 2])
            return self._read(group, columns).take(numbers[first:last] - self._starts[group]) if last > first else None

        more = pa.concat_tables([self._schema.empty_table().select(columns), *filter(None, self._each(take_from))])
        return _beside(rows, more.take(pc.sort_indices(order)))

    def _read(self, group: int, columns: Sequence[str]) -> pa.Table:
        """Return columns of a row group. One that is newer than the file is null."""
        path, metadata, number = self._groups[group]
        file = ParquetFile(path, metadata=metadata, memory_map=True)
        stored = file.read_row_group(number, columns, use_threads=False)
        rows = metadata.row_group(number).num_rows
        arrays = [stored[name] if name in stored.column_names else pa.nulls(rows) for name in columns]
        return pa.table(arrays, schema=pa.schema(map(self._schema.field, columns)))

    def _each(self, work: Callable[[int], pa.Table | None]) -> list[pa.Table | None]:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return list(pool.map(work, range(len(self._groups))))


def _beside(left: pa.Table, right: pa.Table) -> pa.Table:
    for field, column in zip(right.schema, right.columns, strict=True):
        left = left.append_column(field, column)
    return left
