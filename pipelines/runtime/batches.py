"""Running a function over the groups of a DataFrame, and caching the result."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any, cast

import pyarrow as pa
from py4j.java_gateway import JavaObject
from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType, _parse_datatype_string

from factmill.udfs.names import uncollected

Cache = Callable[[DataFrame], DataFrame]


@cache
def struct_type(schema: str) -> StructType:
    """Return `StructType.fromDDL(schema)`, which Spark 3.5 has only under a private name."""
    return cast(StructType, _parse_datatype_string(schema))


def empty_frame(spark: SparkSession, schema: str | StructType) -> DataFrame:
    """Return a DataFrame that Spark's planner knows to be empty."""
    fields = struct_type(schema) if isinstance(schema, str) else schema
    return spark.range(0).selectExpr(*(f"cast(null as {f.dataType.simpleString()}) {f.name}" for f in fields)).limit(0)


@contextmanager
def caching(cut: bool = False) -> Iterator[Cache]:
    """Give a function that keeps a DataFrame on the executors' disks until the block ends.

    With `cut` the result forgets its plan, which Spark would copy at each use, and so double with each step.
    """
    with ExitStack() as stack:

        def cached(frame: DataFrame) -> DataFrame:
            kept = _without_plan(frame) if cut else frame
            stack.callback(kept.unpersist)
            return kept.persist(StorageLevel.DISK_ONLY)

        yield cached


def _without_plan(frame: DataFrame) -> DataFrame:
    """It runs the plan's shuffles. Unlike `localCheckpoint`, it can still make again what a lost executor held."""
    spark, rows = frame.sparkSession, frame._jdf.queryExecution().toRdd()
    return DataFrame(spark._jsparkSession.internalCreateDataFrame(rows, frame._jdf.schema(), False), spark)


def map_batches(frame: DataFrame, function: Callable[..., Any], schema: str) -> DataFrame:
    """Return `function(arrow_schema, batches)` of each partition."""
    return frame.mapInArrow(partial(uncollected, function, to_arrow_schema(struct_type(schema))), struct_type(schema))


def to_arrow(frame: DataFrame) -> pa.Table:
    """Return `frame.toArrow()`, which Spark 3.5 has only under a private name."""
    if hasattr(DataFrame, "toArrow"):
        return frame.toArrow()
    batches = frame._collect_as_arrow()  # type: ignore[operator]
    return pa.Table.from_batches(batches) if batches else to_arrow_schema(frame.schema).empty_table()


def from_arrow(spark: SparkSession, table: pa.Table) -> DataFrame:
    """Return a table of flat columns as a DataFrame."""
    return spark.createDataFrame(table if hasattr(DataFrame, "toArrow") else table.to_pandas())


def observed(seen: Observation) -> dict[str, Any]:
    """Return `seen.get`, in which Spark before 4.1 leaves each array as a Scala object."""

    def plain(value: Any) -> Any:
        return [plain(value.apply(at)) for at in range(value.length())] if isinstance(value, JavaObject) else value

    return {name: plain(value) for name, value in seen.get.items()}


def repartition_by_id(frame: DataFrame, partitions: int, id: str | Column) -> DataFrame:
    """Return `frame.repartitionById(...)`. Before Spark 4.1, each row is given a key that hashes to its partition."""
    id = F.col(id) if isinstance(id, str) else id
    if hasattr(DataFrame, "repartitionById"):
        return frame.repartitionById(partitions, id)
    candidates = frame.sparkSession.range(50 * partitions, numPartitions=1)  # So many that none is missed.
    keys = {row[0]: row[1] for row in candidates.selectExpr(f"pmod(hash(id), {partitions})", "id").collect()}
    in_order = F.expr(f"array({', '.join(f'{keys[number]}L' for number in range(partitions))})")
    return frame.repartition(partitions, F.get(in_order, F.pmod(id, F.lit(partitions)).cast("int")))


def together(frame: DataFrame, *keys: str, partitions: int | None = None) -> DataFrame:
    """Return the rows with those of one key next to each other, so that a group streams and need not fit in the JVM."""
    shared = frame.repartition(partitions, *keys) if partitions else frame.repartition(*keys)
    return shared.sortWithinPartitions(F.xxhash64(*keys), *keys)  # Spark sorts fast only by the first eight bytes.
