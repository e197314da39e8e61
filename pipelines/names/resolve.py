"""Statements to entities, and to the support of facts between them."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.schema import Schema
from ..overrides import Overrides


@contextmanager
def resolve(
    statements: DataFrame, schema: Schema, seed: DataFrame | None = None, overrides: Overrides | None = None
) -> Iterator[tuple[DataFrame, DataFrame]]:
    """Return the entities (`tables.ENTITIES`) and the support (`tables.SUPPORT`) of `tables.STATEMENTS`."""
    ends = [F.struct(F.col(end).alias("name"), F.col(f"{end}_type").alias("type")) for end in ("head", "tail")]
    names = statements.select(F.inline(F.array(*ends))).groupBy("name").agg(F.min("type").alias("type"))
    entities = names.select(
        F.md5("name").alias("id"),
        "name",
        F.coalesce("type", F.lit("Other")).alias("type"),
        F.array("name").alias("aliases"),
        *(F.lit(None).cast("string").alias(column) for column in ("seed_iri", "value", "datatype")),
    )
    support = statements.selectExpr(
        "md5(head) head_id", "relation", "md5(tail) tail_id", "source", "document", "sentence", "head_mention",
        "tail_mention", "sentence_spans", "head_span", "tail_span", "confidence", "status", "cast(null as boolean) new",
    )  # fmt: skip
    yield entities, support


def count_changed_ids(old: DataFrame, new: DataFrame) -> int:
    """Count the entities of `old` whose id is gone from `new` although their name is not."""
    names = new.select(F.explode("aliases").alias("name"))
    return old.join(new, "id", "left_anti").join(names, "name", "left_semi").count()
