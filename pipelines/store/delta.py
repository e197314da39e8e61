"""Changes to a Delta table that write only the files which they touch. Delta's Python package is not needed."""

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .layout import Store

#: Files below the first size are joined, up to the second.
SMALL_FILE, _JOINED_FILE = 256 << 10, 16 << 20


def replace_rows(store: Store, table: str, going: DataFrame, coming: DataFrame | None) -> None:
    """In one commit, remove the rows that agree with one of `going` in its columns, and add `coming`."""
    changes = going.distinct().withColumn("goes", F.lit(True))
    if coming is not None:
        changes = changes.unionByName(coming.withColumn("goes", F.lit(False)), allowMissingColumns=True)
    is_match = " and ".join(["new.goes", *(f"old.{name} = new.{name}" for name in going.columns)])
    merge = _table(store, table).alias("old").merge(changes.alias("new")._jdf, is_match).whenMatched().delete()
    if coming is not None:
        values = {name: f"new.{name}" for name in coming.columns}
        merge = merge.whenNotMatched("not new.goes").insertExpr(values).withSchemaEvolution()
    merge.execute()


def join_small_files(store: Store, table: str) -> None:
    conf, prefix = store.spark.conf, "spark.databricks.delta.optimize"
    sizes = {f"{prefix}.minFileSize": str(SMALL_FILE), f"{prefix}.maxFileSize": str(_JOINED_FILE)}
    before = {name: conf.get(name) for name in sizes}
    try:
        for name, size in sizes.items():
            conf.set(name, size)
        _table(store, table).optimize().executeCompaction()
    finally:
        for name, size in before.items():
            conf.set(name, size)


def _table(store: Store, table: str) -> Any:
    return store.spark._jvm.io.delta.tables.DeltaTable.forPath(store.spark._jsparkSession, store.at(table))
