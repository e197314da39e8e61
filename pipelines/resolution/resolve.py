"""Statements to entities, and to the support of facts between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.models.resolution.blocks import Heard
from factmill.models.resolution.name import ID_LENGTH
from factmill.models.resolution.pins import Pins
from factmill.udfs import names

from .. import tables
from ..inputs.overrides import Overrides
from ..runtime.batches import caching, map_batches, together
from .components import LINKS, moved_nodes
from .linking import drop_facts, link_seed

_PASSED = f"source string, document string, document_date string, {tables.QUOTE}"
_NOTE = (
    "node string, block string, kind string, mark string, barred int, detail string, name string, type string, "
    "rank int, likely boolean, documents long"
)
#: `same` says that the record itself has one name at both ends.
_STATEMENT = f"head_node string, relation_key string, tail_node string, relation string, same boolean, {_PASSED}"
_RESOLVED = f"statement struct<{_STATEMENT}>, note struct<{_NOTE}>"
_COLUMNS = tables.columns(_PASSED)
#: Empty in place of null on their way through Python, since Arrow takes quadratic time over a run of null arrays.
_SPANS = ("sentence_spans", "head_span", "tail_span")


@contextmanager
def resolve(
    statements: DataFrame, schema: Schema, seed: DataFrame | None = None, overrides: Overrides | None = None
) -> Iterator[tuple[DataFrame, DataFrame]]:
    """Give the entities (`tables.ENTITIES`) and the support (`tables.SUPPORT`) of `tables.STATEMENTS`.

    The statements are read once. Both results rest on caches that last until the block ends.
    """
    pins = Pins(overrides or ())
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
        entities, support = _entities(resolved, moved), _one_way(_support(resolved, moved), schema)
        drops = [row for row in overrides or () if row[0] == "drop"]
        if drops or seed is not None:
            entities = cached(entities)
        if drops:
            support = drop_facts(entities, support, drops, schema)
        if seed is not None:
            entities, support = link_seed(entities, support, seed, schema, cached)
        passed = (f"if(size({name}) > 0, {name}, null) {name}" if name in _SPANS else name for name in _COLUMNS)
        yield entities, support.selectExpr("head_id", "relation", "tail_id", *passed, "new")


def _with_id(frame: DataFrame, node: str, id: str, moved: DataFrame | None) -> DataFrame:
    own = f"left({node}, {ID_LENGTH})"
    if moved is None:
        return frame.selectExpr("*", f"{own} {id}")
    joined = frame.join(moved.toDF(node, f"moved_{id}"), node, "left")
    return joined.selectExpr("*", f"coalesce(moved_{id}, {own}) {id}")


def _entities(resolved: DataFrame, moved: DataFrame | None) -> DataFrame:
    notes = _with_id(resolved.where("note.name is not null").select("note.*"), "node", "id", moved)
    spellings = notes.select("id", "name", "type", "rank", "detail", "likely", "documents")
    return map_batches(together(spellings, "id"), names.describe_entities, tables.ENTITIES)


def _support(resolved: DataFrame, moved: DataFrame | None) -> DataFrame:
    support = resolved.where("statement is not null").select("statement.*")
    for end in ("head", "tail"):
        support = _with_id(support, f"{end}_node", f"{end}_id", moved)
    return support.where("head_id != tail_id or same").selectExpr("*", "cast(null as boolean) new")


def _one_way(support: DataFrame, schema: Schema) -> DataFrame:
    """Give a symmetric relation the lesser id as its head, so that it is one fact whichever way round it is stated."""
    if not (symmetric := [relation.id for relation in schema.values() if relation.symmetric]):
        return support
    is_reversed = F.col("relation").isin(symmetric) & (F.col("head_id") > F.col("tail_id"))
    swapped = {
        f"{end}_{part}": F.when(is_reversed, F.col(f"{other}_{part}")).otherwise(F.col(f"{end}_{part}"))
        for end, other in (("head", "tail"), ("tail", "head"))
        for part in ("id", "mention", "span")
    }
    return support.withColumns(swapped)


def count_changed_ids(old: DataFrame, new: DataFrame) -> int:
    """Count the entities of `old` that merged or split: those with a name that has gone to another id in `new`."""
    both = old.selectExpr("id", "aliases", "-1 side").union(new.selectExpr("id", "aliases", "1 side"))
    aliases = both.select(F.explode("aliases").alias("name"), "id", "side")
    changes = aliases.groupBy("name", "id").agg(F.sum("side").alias("side")).where("side != 0")
    by_name = changes.selectExpr("id", "side", "max(side) over (partition by name) gained")
    return by_name.where("side < 0 and gained > 0").select("id").distinct().count()
