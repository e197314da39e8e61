"""Chosen rows of a version's tables, in memory. On a local disk no JVM is started."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from operator import or_

import pyarrow as pa

from ..runtime import files
from .version import Version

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
        groups = version.local_table(table)
        rows = choose(groups.find(sets, columns))
        return (groups.complete(rows, bulky) if bulky else rows).drop_columns("row")


def _as_array(values: Collection[str] | pa.Array) -> pa.Array:
    return values if isinstance(values, pa.Array) else pa.array(list(values), pa.string())
