"""Running a function over the groups of a DataFrame, and caching the result."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from factmill.udfs.names import uncollected

Cache = Callable[[DataFrame], DataFrame]
_struct: Callable[[str], Any] = cache(StructType.fromDDL)


@contextmanager
def caching() -> Iterator[Cache]:
    """Give a function that keeps a DataFrame on the executors' disks until the block ends."""
    with ExitStack() as stack:

        def cached(frame: DataFrame) -> DataFrame:
            stack.callback(frame.unpersist)
            return frame.persist(StorageLevel.DISK_ONLY)

        yield cached


def map_batches(frame: DataFrame, function: Callable[..., Any], schema: str) -> DataFrame:
    """Return `function(arrow_schema, batches)` of each partition."""
    return frame.mapInArrow(partial(uncollected, function, to_arrow_schema(_struct(schema))), _struct(schema))


def together(frame: DataFrame, *keys: str, partitions: int | None = None) -> DataFrame:
    """Return the rows with those of one key next to each other, so that a group streams and need not fit in the JVM."""
    shared = frame.repartition(partitions, *keys) if partitions else frame.repartition(*keys)
    return shared.sortWithinPartitions(F.xxhash64(*keys), *keys)  # Spark sorts fast only by the first eight bytes.
