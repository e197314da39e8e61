"""A draft's facts, counted from its support, and the number of entities that they join."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..graph.facts import count_facts
from ..runtime.keys import Keys
from ..store.manifest import ROW_ID
from ..store.version import shown
from .changes import keys
from .draft import Draft

_ENDS = "explode(array(head_id, tail_id)) id"


def count_all(draft: Draft, min_confidence: float) -> int:
    """Write all facts, and return how many entities they join."""
    draft.replace("facts", None, count_facts(_support(draft), min_confidence))
    return draft.table("facts").rows.selectExpr(_ENDS).distinct().count()


def count_changed(draft: Draft, min_confidence: float) -> int:
    """Count again the facts whose support has changed. Return how many more entities the facts join."""
    change = draft.changes["support"]
    counted = change.rows.where((F.col("status") == "asserted") & (F.col("confidence") >= min_confidence))
    if not (heads := Keys(counted.select("head_id"), cached=draft.cached)):
        return 0

    def touched(rows: DataFrame) -> DataFrame:
        return heads.among(rows, "head_id").join(keys(counted, change.size), tables.FACT_KEY, "left_semi")

    support = draft.cached(touched(_support(draft)))
    draft.replace("facts", touched(draft.table("facts").rows), count_facts(support, min_confidence))
    return _entities_gained(draft)


def _entities_gained(draft: Draft) -> int:
    changed = draft.changes["facts"].rows.selectExpr(_ENDS, f"if({ROW_ID} is null, 1, -1) gained")
    gains = changed.groupBy("id").agg(F.sum("gained").alias("gained")).where("gained != 0")
    if not (ids := Keys(gains.select("id"), cached=draft.cached)):
        return 0
    uses = ids.among(draft.table("facts").rows.selectExpr(_ENDS), "id").selectExpr("id", "0L gained", "1 uses")
    totals = (
        uses.union(gains.withColumn("uses", F.lit(0)))
        .groupBy("id")
        .agg(F.expr("sum(uses) now"), F.expr("sum(uses - gained) before"))
    )
    return totals.selectExpr("count_if(now > 0) - count_if(before > 0)").collect()[0][0]


def _support(draft: Draft) -> DataFrame:
    return shown(draft.table("support").rows, tables.SUPPORT)
