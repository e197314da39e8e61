"""The overrides that name finished entities and facts, and the report on all overrides."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.models.resolution.corrections import Corrections, Entity, Stated, wanted_keys
from factmill.models.resolution.overrides import USER, Override
from factmill.models.resolution.roles import Relations
from factmill.udfs import linking

from .. import tables
from ..runtime.batches import map_batches
from .statements import turned

_FACT = "head_id string, relation_key string, tail_id string"
_NEAREST = 3


def called(entities: DataFrame, rows: Sequence[Override], schema: Schema) -> DataFrame:
    """Return the entities that the rows name."""
    return map_batches(entities, partial(linking.entities_called, wanted_keys(rows, schema)), tables.ENTITIES)


def correct(
    entities: DataFrame,
    support: DataFrame,
    rows: Sequence[Override],
    schema: Schema,
    with_rest: Callable[[str, DataFrame], DataFrame],
) -> tuple[DataFrame, DataFrame, Corrections, list[str]]:
    """Return the corrected entities and support, the corrections, and what there is to say of single rows.

    Only the entities that the rows name, and the distinct facts between them, reach the driver. Those must all be
    given. `with_rest` completes a table, for the advice on a row that matches nothing.
    """
    corrections = Corrections(rows, schema, (Entity(*row) for row in called(entities, rows, schema).collect()))
    support = _merged(support, corrections.merged)
    documents = sorted({row.document for row in rows})
    named_document = F.when(F.col("document").isin(documents), F.col("document")).otherwise("")
    support = support.withColumn("named_document", named_document)
    relations = cache(
        lambda: {row[0] for row in with_rest("support", support).select("relation_key").distinct().collect()}
    )
    corrections.read_facts(_facts_between(support, corrections.edited_ids()), relations)
    corrected = _with_added(_edited(support, corrections, schema).drop("named_document"), corrections, schema)
    nearest = nearest_names(
        with_rest("entities", entities), {problem.unknown for problem in corrections.problems} - {""}
    )
    problems = [f"{position}: {text}{nearest.get(unknown, '')}" for position, text, unknown in corrections.problems]
    if corrections.entities:
        replaced = _frame(entities, ([id] for id in {*corrections.merged, *corrections.entities}), "id string")
        changed = _frame(entities, corrections.entities.values(), tables.ENTITIES)
        entities = entities.join(F.broadcast(replaced), "id", "left_anti").union(changed)
    return entities, corrected, corrections, problems


def nearest_names(entities: DataFrame, names: Collection[str]) -> dict[str, str]:
    """Return for each name that is near any entity's the words that say so, to end a sentence with."""
    if not names:
        return {}
    scored = map_batches(
        entities.where("value is null").selectExpr("coalesce(label, name)", "aliases"),
        partial(linking.near_names, sorted(names), _NEAREST),
        "name string, distance double, near string",
    )
    best = scored.groupBy("name").agg(F.expr(f"slice(sort_array(collect_set((distance, near))), 1, {_NEAREST}).near"))
    return {name: f"; the nearest names are {', '.join(map(repr, near))}" for name, near in best.collect()}


def _frame(beside: DataFrame, rows: Iterable[Sequence[Any]], schema: str) -> DataFrame:
    return beside.sparkSession.createDataFrame(list(map(tuple, rows)), schema)


def _merged(support: DataFrame, merged: dict[str, str]) -> DataFrame:
    if not merged:
        return support
    for end in ("head_id", "tail_id"):
        targets = F.broadcast(_frame(support, merged.items(), f"{end} string, target string"))
        support = support.join(targets, end, "left").withColumn(end, F.coalesce("target", end)).drop("target")
    return support


def _facts_between(support: DataFrame, ids: set[str]) -> list[Stated]:
    if not ids:
        return []
    named = F.broadcast(_frame(support, ([id] for id in ids), "id string"))
    for end in ("head_id", "tail_id"):
        support = support.join(named.toDF(end), end, "left_semi")
    return [Stated(*row) for row in support.select(*tables.columns(_FACT), "named_document").distinct().collect()]


def _edited(support: DataFrame, corrections: Corrections, schema: Schema) -> DataFrame:
    """Drop and replace. What denies or doubts the old relation says nothing of the new one, and goes too."""
    if not corrections.edits:
        return support
    key = Relations(schema).key
    rows = ((*fact, edit.to, edit.to and key(edit.to), edit.turned) for fact, edit in corrections.edits.items())
    edits = _frame(support, rows, f"{_FACT}, named_document string, to string, to_key string, turned boolean")
    marked = support.join(F.broadcast(edits), [*tables.columns(_FACT), "named_document"], "left")
    kept = marked.withColumn("is_dropped", F.expr("turned is not null and (to is null or status != 'asserted')"))
    renamed = {"relation": F.coalesce("to", "relation"), "relation_key": F.coalesce("to_key", "relation_key")}
    return turned(kept, F.col("turned")).withColumns(renamed).select(support.columns)


def _with_added(support: DataFrame, corrections: Corrections, schema: Schema) -> DataFrame:
    if not corrections.added:
        return support
    key = Relations(schema).key
    rows = ((head, key(relation), tail, relation) for head, relation, tail in corrections.added)
    constants = {"source": USER, "document": USER, "confidence": 1.0, "status": "asserted"}
    constants |= {"same": True, "is_turned": False, "is_dropped": False}
    added = _frame(support, rows, f"{_FACT}, relation string").withColumns(
        {name: F.lit(value) for name, value in constants.items()}
    )
    return support.unionByName(added, allowMissingColumns=True)
