"""Statements on their way to the support, which keeps all that is needed to take them back from there."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.models.resolution.name import ID_LENGTH

from .. import tables

#: The columns that an override may change, each with the one that then has its value from before.
_BEFORE = {name: f"{name}_before" for name in ("head_id", "tail_id", "relation", "relation_key")}
#: Empty in place of null on their way through Python, since Arrow takes quadratic time over a run of null arrays.
SPANS = ("sentence_spans", "head_span", "tail_span")


def with_id(frame: DataFrame, node: str, id: str, ids: DataFrame | None) -> DataFrame:
    """Give a node the id that it has in `ids` (node, id); else the one that it had; else its own."""
    choices = [*([id] if id in frame.columns else []), f"left({node}, {ID_LENGTH})"]
    if ids is not None:
        frame, choices = frame.join(ids.toDF(node, "found_id"), node, "left"), ["found_id", *choices]
    return frame.withColumn(id, F.expr(f"coalesce({', '.join(choices)})")).drop("found_id")


def before_corrections(statements: DataFrame) -> DataFrame:
    copies = {before: F.col(name) for name, before in _BEFORE.items()}
    return statements.withColumns(copies | {"is_turned": F.lit(False), "is_dropped": F.lit(False)})


def turned(statements: DataFrame, condition: Column) -> DataFrame:
    """Return the statements with head and tail exchanged where the condition holds."""
    swapped = {
        f"{end}_{part}": F.when(condition, F.col(f"{other}_{part}")).otherwise(F.col(f"{end}_{part}"))
        for end, other in (("head", "tail"), ("tail", "head"))
        for part in ("id", "id_before", "node", "mention", "span", "clue")
    }
    return statements.withColumns(swapped | {"is_turned": F.col("is_turned") != condition.eqNullSafe(True)})


def as_support(statements: DataFrame, schema: Schema) -> DataFrame:
    """Return `tables.STORED_SUPPORT`. What an override drops, or joins an entity to itself, has no ids."""
    # A symmetric relation has the lesser id as its head, so that it is one fact whichever way round it is stated.
    if symmetric := [relation.id for relation in schema.values() if relation.symmetric]:
        statements = turned(statements, F.col("relation").isin(symmetric) & (F.col("head_id") > F.col("tail_id")))
    is_shown = "not is_dropped and (head_id != tail_id or same)"
    made = {end: f"if({is_shown}, {end}, null)" for end in ("head_id", "tail_id")}
    made |= {before: f"nullif({before}, {made.get(name, name)})" for name, before in _BEFORE.items()}
    made |= {name: f"if(size({name}) > 0, {name}, null)" for name in SPANS} | {"new": "boolean(null)"}
    return statements.selectExpr(*(f"{made.get(name, name)} {name}" for name in tables.columns(tables.STORED_SUPPORT)))


def as_stated(support: DataFrame) -> DataFrame:
    """Return rows of `tables.STORED_SUPPORT` as `tables.NAMED`, with the ids that they had before any override."""
    restored = turned(
        support.withColumns({name: F.coalesce(_BEFORE[name], name) for name in _BEFORE}), F.col("is_turned")
    )
    return restored.select(*tables.columns(tables.NAMED), "head_id", "tail_id")
