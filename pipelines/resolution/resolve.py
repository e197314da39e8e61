"""Statements to entities, and to the support of facts between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.models.resolution.blocks import Heard
from factmill.models.resolution.name import ID_LENGTH
from factmill.models.resolution.overrides import Overrides, parse_overrides
from factmill.models.resolution.pins import Pins
from factmill.udfs import names

from .. import tables
from ..runtime.batches import caching, cut, map_batches, together
from ..store.summary import Report
from .components import LINKS, moved_nodes
from .corrections import correct, turned
from .linking import link_seed
from .namesakes import describe, tell_apart

_PASSED = f"source string, document string, document_date string, {tables.QUOTE}"
_NOTE = (
    "node string, block string, kind string, mark string, barred int, detail string, name string, type string, "
    "rank int, likely boolean, documents long"
)
#: `same` says that the record itself has one name at both ends.
_STATEMENT = (
    "head_node string, tail_node string, head_clue string, tail_clue string, regions string, relation_key string, "
    f"relation string, same boolean, {_PASSED}"
)
_RESOLVED = f"statement struct<{_STATEMENT}>, note struct<{_NOTE}>"
_COLUMNS = tables.columns(_PASSED)
#: Empty in place of null on their way through Python, since Arrow takes quadratic time over a run of null arrays.
_SPANS = ("sentence_spans", "head_span", "tail_span")


class Resolved(NamedTuple):
    #: `tables.ENTITIES` and `tables.SUPPORT`.
    entities: DataFrame
    support: DataFrame
    report: Report


@contextmanager
def resolve(
    statements: DataFrame, schema: Schema, seed: DataFrame | None = None, overrides: Overrides | None = None
) -> Iterator[Resolved]:
    """Resolve the names of `tables.STATEMENTS`, which are read once. The result's caches last until the block ends."""
    rows, report = parse_overrides(overrides or ()), Report()
    pins = Pins(rows)
    with caching() as cached:
        # One task a core, since a task reads each distinct name once.
        cores = statements.sparkSession.sparkContext.defaultParallelism
        documents = together(statements, "source", "document", partitions=cores).selectExpr(
            *(f"coalesce({name}, array()) {name}" if name in _SPANS else name for name in statements.columns),
            "head = tail and head_type <=> tail_type same",
        )
        resolved = cached(map_batches(documents, partial(names.resolve_documents, schema, pins), _RESOLVED))
        heard = resolved.where("note.block is not null").selectExpr(
            *(f"note.{column}" for column in ("block", *Heard._fields))
        )
        moved = moved_nodes(map_batches(together(heard, "block"), partial(names.link_blocks, pins), LINKS), cached)
        spellings = _with_id(resolved.where("note.name is not null").select("note.*"), "node", "id", moved)
        entities, support = tell_apart(cached(describe(spellings)), spellings, _with_ids(resolved, moved), cached)
        if rows:
            entities, support, applied, problems = correct(cached(cut(entities)), support, rows, schema)
            report = replace(report, overrides_applied=applied, override_problems=problems)
        support = _one_way(support.where("head_id != tail_id or same"), schema)
        if seed is None:
            support = support.withColumn("new", F.lit(None).cast("boolean"))
        else:
            entities, support, linked, problem = link_seed(cached(cut(entities)), support, seed, schema, cached)
            report = replace(report, linked=linked, seed_problem=problem)
        passed = (f"if(size({name}) > 0, {name}, null) {name}" if name in _SPANS else name for name in _COLUMNS)
        yield Resolved(entities, support.selectExpr("head_id", "relation", "tail_id", *passed, "new"), report)


def _with_id(frame: DataFrame, node: str, id: str, moved: DataFrame | None) -> DataFrame:
    own = f"left({node}, {ID_LENGTH})"
    if moved is None:
        return frame.selectExpr("*", f"{own} {id}")
    joined = frame.join(moved.toDF(node, f"moved_{id}"), node, "left")
    return joined.selectExpr("*", f"coalesce(moved_{id}, {own}) {id}")


def _with_ids(resolved: DataFrame, moved: DataFrame | None) -> DataFrame:
    statements = resolved.where("statement is not null").select("statement.*")
    for end in ("head", "tail"):
        statements = _with_id(statements, f"{end}_node", f"{end}_id", moved)
    return statements


def _one_way(support: DataFrame, schema: Schema) -> DataFrame:
    """Give a symmetric relation the lesser id as its head, so that it is one fact whichever way round it is stated."""
    if not (symmetric := [relation.id for relation in schema.values() if relation.symmetric]):
        return support
    return turned(support, F.col("relation").isin(symmetric) & (F.col("head_id") > F.col("tail_id")))


def count_changed_ids(old: DataFrame, new: DataFrame) -> int:
    """Count the entities of `old` that merged or split: those with a name that has gone to another id in `new`."""
    both = old.selectExpr("id", "aliases", "-1 side").union(new.selectExpr("id", "aliases", "1 side"))
    aliases = both.select(F.explode("aliases").alias("name"), "id", "side")
    changes = aliases.groupBy("name", "id").agg(F.sum("side").alias("side")).where("side != 0")
    by_name = changes.selectExpr("id", "side", "max(side) over (partition by name) gained")
    return by_name.where("side < 0 and gained > 0").select("id").distinct().count()
