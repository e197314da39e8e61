"""Entities found by name in a seed base, and by their context where a name has several bearers."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.udfs import linking

from .. import tables
from ..runtime.batches import Cache, map_batches, together
from .corrections import nearest_names
from .subjects import choose_subjects

_FACT = ["head_id", "relation_key", "tail_id"]
_KEYS = "id string, key string, types int"


def index_seed(seed: DataFrame, schema: Schema) -> DataFrame:
    """Return `tables.SUBJECTS`."""
    return map_batches(together(seed, "subject"), partial(linking.read_subjects, schema), tables.SUBJECTS)


def link_seed(
    entities: DataFrame, support: DataFrame, base: DataFrame, cached: Cache
) -> tuple[DataFrame, DataFrame, int, str | None]:
    """Return the entities with their `seed_iri`, the support with `new`, how many linked, and if none, why."""
    labels = base.where("key is not null").selectExpr("id subject", "key", "types seed_types")
    facts = base.where("relation_key is not null").withColumnRenamed("id", "subject").drop("key", "types")
    described = entities.select("id", "name", "type", "value", "datatype", "aliases")
    ours = cached(map_batches(described, linking.entity_keys, _KEYS))
    matches = ours.join(labels, "key", "inner").where("types & seed_types != 0").select("id", "subject").distinct()
    links = cached(choose_subjects(cached(matches), ours, support, labels, facts, cached))
    iris = links.where("subject like '<%'").selectExpr("id", "substr(subject, 2, length(subject) - 2) iri")
    linked = entities.join(iris, "id", "left").withColumn("seed_iri", F.expr("if(value is null, iri, null)"))
    literals = ours.select("id", F.concat(F.lit(linking.LITERAL), "key"))
    known = (
        facts.join(links.toDF("head_id", "subject"), "subject", "inner")
        .join(links.union(literals).toDF("tail_id", "object"), "object", "inner")
        .selectExpr("stack(2, head_id, relation_key, tail_id, tail_id, inverse, head_id)")
        .toDF(*_FACT)
        .distinct()
    )
    marked = support.join(known.withColumn("known", F.lit(True)), _FACT, "left").withColumn("new", F.isnull("known"))
    count = links.join(entities.where("value is null"), "id", "left_semi").count()
    return linked.select(entities.columns), marked, count, None if count else _why_none(entities, labels)


def _why_none(entities: DataFrame, labels: DataFrame) -> str:
    names = labels.where(~F.col("key").contains("\0")).select("key").distinct().orderBy("key").limit(3)
    if not (keys := [row.key for row in names.collect()]):
        return "it has no labels; add rdfs:label, or a table with the columns iri and label"
    nearest = nearest_names(entities, keys)
    example = next((key for key in keys if key in nearest), keys[0])
    return f"none of its labels, such as {example!r}, fits just one entity{nearest.get(example, '')}"
