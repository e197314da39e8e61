"""A table on a local disk, read with pyarrow."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile, Statistics

from .manifest import ROW_ID

if TYPE_CHECKING:
    from pyarrow.dataset import Dataset


class LocalTable:
    """A table's Parquet files. A dataset's scanner would decode every column of every row before it filters."""

    def __init__(self, paths: Sequence[Path], with_tombstones: Sequence[Path], schema: pa.Schema) -> None:
        found = [(path, ParquetFile(path)) for path in paths]
        self._schema = schema
        self._groups = [(path, file.metadata, n) for path, file in found for n in range(file.num_row_groups)]
        self._starts = [0, *accumulate(metadata.row_group(n).num_rows for _, metadata, n in self._groups)]
        ids = [ParquetFile(path).read([ROW_ID])[ROW_ID].to_numpy() for path in with_tombstones]
        self._gone = np.sort(np.concatenate([np.empty(0, np.int64), *(-own[own < 0] for own in ids)]))

    def dataset(self) -> "Dataset":
        """Return the rows. Those of a row group from which some have gone are held in memory."""
        from pyarrow import dataset as ds

        schema, paths = self._schema, dict.fromkeys(str(path) for path, _, _ in self._groups)
        rows = ds.dataset([*paths], schema, format="parquet")
        groups = range(len(self._groups))
        if masks := {group: mask for group in groups if (mask := self._remaining(group)) is not None}:
            fragments = (part for file in rows.get_fragments() for part in file.split_by_row_group())
            whole = [fragment for group, fragment in zip(groups, fragments, strict=True) if group not in masks]
            held = [self._read(group, schema.names).filter(mask) for group, mask in masks.items()]
            on_disk = ds.FileSystemDataset(whole, schema, rows.format, rows.filesystem)
            rows = ds.UnionDataset(schema, [on_disk, ds.InMemoryDataset(held, schema)])
        return rows.filter(ds.field(schema.names[0]).is_valid()) if any(map(self._hides_rows, groups)) else rows

    def find(self, sets: Mapping[str, pa.Array], columns: Sequence[str]) -> pa.Table:
        """Return the wanted rows, each with its number as `row`."""

        def find_in(group: int) -> pa.Table | None:
            rows = self._read(group, list(sets) or columns)
            numbers = pa.arange(*self._starts[group : group + 2])
            masks = []
            if sets:
                masks.append(reduce(pc.or_, (pc.is_in(rows[name], values) for name, values in sets.items())))
                if not pc.any(masks[0]).as_py():
                    return None
                rows = _beside(rows, self._read(group, [name for name in columns if name not in sets]))
            if (remaining := self._remaining(group)) is not None:
                masks.append(remaining)
            if self._hides_rows(group):
                masks.append(self._read(group, self._schema.names[:1])[0].is_valid())
            rows = rows.select(columns).append_column("row", numbers)
            return rows.filter(reduce(pc.and_, masks)) if masks else rows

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

    def _remaining(self, group: int) -> pa.Array | None:
        """Return which rows of a row group have no tombstone, or None if none has."""
        if not len(self._gone):
            return None
        span = self._statistics(group, ROW_ID)
        first, last = self._gone.searchsorted([span.min, span.max + 1])
        if first == last:
            return None
        path, metadata, number = self._groups[group]
        ids = ParquetFile(path, metadata=metadata).read_row_group(number, [ROW_ID], use_threads=False)[ROW_ID]
        has_gone = np.isin(ids.to_numpy(), self._gone[first:last])
        return pa.array(~has_gone) if has_gone.any() else None

    def _hides_rows(self, group: int) -> bool:
        """Return whether a row group may have rows whose first column is null."""
        found = self._statistics(group, self._schema.names[0])
        return found is None or not found.has_null_count or found.null_count > 0

    def _statistics(self, group: int, column: str) -> Statistics:
        _, metadata, number = self._groups[group]
        chunks = map(metadata.row_group(number).column, range(metadata.num_columns))
        return next(chunk.statistics for chunk in chunks if chunk.path_in_schema == column)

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
