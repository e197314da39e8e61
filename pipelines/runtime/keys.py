"""Finding the rows of a large table that have one of some values."""

import re
from collections.abc import Iterable

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from .batches import Cache

#: Up to this many values go into a query as constants, by which Parquet skips most of a table. More are joined.
FEW = 20_000
_PLAIN = re.compile(r"[\w:. -]*", re.ASCII)


class Keys:
    """The distinct values of DataFrames of one column, which are texts or whole numbers."""

    def __init__(self, values: DataFrame, *more: DataFrame, cached: Cache = lambda frame: frame) -> None:
        for other in more:
            values = values.union(other)
        distinct = values.toDF("_key").where("_key is not null").distinct()
        self._few = [row[0] for row in distinct.limit(FEW + 1).collect()]
        self._many = cached(distinct) if len(self._few) > FEW else None

    def __bool__(self) -> bool:
        return bool(self._few)

    def among(self, rows: DataFrame, *columns: str) -> DataFrame:
        """Return the rows that have one of the values in any of these columns, or SQL expressions."""
        if self._many is not None and len(columns) == 1:
            return rows.join(self._many, F.expr(f"{columns[0]} = _key"), "left_semi")
        return having(rows, dict.fromkeys(columns, self))

    def apart(self, rows: DataFrame, column: str) -> DataFrame:
        """Return the rows that have another value."""
        if self._many is None:
            return rows.where(~is_in(column, self._few))
        return rows.join(self._many, F.expr(f"{column} = _key"), "left_anti")


def having(rows: DataFrame, wanted: dict[str, Keys], otherwise: str = "false") -> DataFrame:
    """Return the rows in which any of these columns has one of its keys, and those that meet a further condition."""
    marked, is_wanted = rows, F.expr(otherwise)
    for at, (column, keys) in enumerate(wanted.items()):
        if keys._many is None:
            is_wanted |= is_in(column, keys._few)
        else:
            marked = marked.join(keys._many.toDF(f"_key{at}"), F.expr(f"{column} = _key{at}"), "left")
            is_wanted |= F.isnotnull(f"_key{at}")
    return marked.where(is_wanted).select(rows.columns)


def is_in(column: str, values: Iterable[str | int]) -> Column:
    """Return `F.expr(column).isin(values)`, without a call to the JVM for each value."""
    listed = ", ".join(map(_literal, values))
    return F.expr(f"{column} in ({listed})") if listed else F.lit(False)


def unmatched(old: DataFrame, new: DataFrame) -> DataFrame:
    """Return the distinct rows that only one of the two has, with `is_new`."""
    both = old.withColumn("is_new", F.lit(False)).union(new.withColumn("is_new", F.lit(True)))
    sides = both.groupBy(old.columns).agg(F.max("is_new").alias("is_new"), F.min("is_new").alias("_is_only_new"))
    return sides.where("is_new = _is_only_new").drop("_is_only_new")


def _literal(value: str | int) -> str:
    if isinstance(value, int):
        return f"{value}L"
    return f"'{value}'" if _PLAIN.fullmatch(value) else f"string(X'{value.encode().hex()}')"
