"""Finding the rows of a large table that have one of some values."""

import re
from collections.abc import Iterable
from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from .batches import Cache

#: Up to this many values go into a query as constants, by which Parquet skips most of a table. More are joined.
FEW = 20_000
_PLAIN = re.compile(r"[\w:. -]*", re.ASCII)


class Keys:
    """The distinct values of a DataFrame's one column, which are texts or whole numbers."""

    def __init__(self, values: DataFrame, cached: Cache = lambda frame: frame) -> None:
        distinct = values.toDF("_key").where("_key is not null").distinct()
        self._few = [row[0] for row in distinct.limit(FEW + 1).collect()]
        self._many = cached(distinct) if len(self._few) > FEW else None

    def __bool__(self) -> bool:
        return bool(self._few)

    def among(self, rows: DataFrame, *columns: str) -> DataFrame:
        """Return the rows that have one of the values in any of these columns, or SQL expressions."""
        if self._many is None:
            return rows.where(reduce(or_, (is_in(column, self._few) for column in columns)))
        if len(columns) == 1:
            return rows.join(self._many, F.expr(f"{columns[0]} = _key"), "left_semi")
        marked = rows
        for at, column in enumerate(columns):
            marked = marked.join(self._many.toDF(f"_key{at}"), F.expr(f"{column} = _key{at}"), "left")
        return marked.where(" or ".join(f"_key{at} is not null" for at in range(len(columns)))).select(rows.columns)


def is_in(column: str, values: Iterable[str | int]) -> Column:
    """Return `F.expr(column).isin(values)`, without a call to the JVM for each value."""
    listed = ", ".join(map(_literal, values))
    return F.expr(f"{column} in ({listed})") if listed else F.lit(False)


def _literal(value: str | int) -> str:
    if isinstance(value, int):
        return f"{value}L"
    return f"'{value}'" if _PLAIN.fullmatch(value) else f"string(X'{value.encode().hex()}')"
