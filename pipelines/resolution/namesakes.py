"""Contested entities, each replaced by its namesakes."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.models.resolution.regions import regions
from factmill.udfs import names
from factmill.udfs.namesakes import End, split_entities

from .. import tables
from ..runtime.batches import Cache, map_batches, together

DESCRIBED = f"{tables.ENTITIES}, contested boolean"
_SPLIT = "node string, source string, document string, clue string, id string, which string"
_ENDS = (("head", "tail"), ("tail", "head"))


def describe(spellings: DataFrame) -> DataFrame:
    """Return the entities (`DESCRIBED`) of the notes that have a name, each with its `id`."""
    chosen = spellings.select("id", "name", "type", "rank", "detail", "likely", "documents")
    return map_batches(together(chosen, "id"), names.describe_entities, DESCRIBED)


def tell_apart(
    described: DataFrame, spellings: DataFrame, statements: DataFrame, cached: Cache
) -> tuple[DataFrame, DataFrame]:
    """Return the entities (`tables.ENTITIES`), and the statements with their namesakes' ids.

    `described` is read more than once. Only the statements of contested entities reach Python.
    """
    entities, contested = described.drop("contested"), described.where("contested").select("id")
    if not contested.count():
        return entities, statements
    ends = ", ".join(f"{end}_id, {end}_node, {end}_clue, {other}_node" for end, other in _ENDS)
    uses = (
        statements.selectExpr("*", f"stack(2, {ends}) as (id, node, clue, other_node)")
        .join(contested, "id", "left_semi")
        .select(*End._fields)
    )
    split = cached(map_batches(together(uses, "id"), split_entities, _SPLIT))
    nodes = split.select("node", "id", "which").distinct()
    own = spellings.join(nodes.selectExpr("node", "id namesake"), "node", "inner")
    namesakes = (
        describe(own.withColumn("id", F.col("namesake")))
        .join(nodes.select("id", "which").distinct(), "id", "inner")
        .withColumn("label", F.format_string("%s (%s)", "name", _which()))
    )
    whole = entities.join(own.select("id"), "id", "left_anti")
    for end, _ in _ENDS:
        statements = _with_namesake(statements, split, end)
    return whole.union(namesakes.select(entities.columns)), statements


def _which() -> Column:
    """Lebanon in Lebanon is "Lebanon (country)"."""
    countries = [region.name for code, region in regions().items() if "." not in code]
    whole = F.when(F.col("which").isin(countries), "country").otherwise("state")
    return F.when(F.col("which") == F.col("name"), whole).otherwise(F.col("which"))


def _with_namesake(statements: DataFrame, split: DataFrame, end: str) -> DataFrame:
    found = split.selectExpr(f"node {end}_node", "source", "document", "coalesce(clue, '') clue", "id namesake")
    return (
        statements.withColumn("clue", F.coalesce(f"{end}_clue", F.lit("")))
        .join(found, [f"{end}_node", "source", "document", "clue"], "left")
        .withColumn(f"{end}_id", F.coalesce("namesake", f"{end}_id"))
        .drop("clue", "namesake")
    )
