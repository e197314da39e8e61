"""Running a function over the groups of a DataFrame."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from ...udfs.names import uncollected

_struct: Callable[[str], Any] = cache(StructType.fromDDL)


def map_batches(frame: DataFrame, function: Callable[..., Any], schema: str) -> DataFrame:
    """Return `function(arrow_schema, batches)` of each partition."""
    return frame.mapInArrow(partial(uncollected, function, to_arrow_schema(_struct(schema))), _struct(schema))


def together(frame: DataFrame, *keys: str, partitions: int | None = None) -> DataFrame:
    """Return the rows with those of one key next to each other, so that a group streams and need not fit in the JVM."""
    shared = frame.repartition(partitions, *keys) if partitions else frame.repartition(*keys)
    return shared.sortWithinPartitions(*keys)
