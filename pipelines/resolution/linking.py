"""Entities found by name: in a seed base, and in the overrides that drop facts."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.udfs import linking

from ..inputs.overrides import Overrides
from ..runtime.batches import Cache, map_batches, together

_FACT = ["head_id", "relation_key", "tail_id"]
#: `types` holds the types that the bearer of the key may have, as a sum of `roles.BITS`.
_KEYS = "id string, key string, types int"
_SEED = f"{_KEYS}, relation_key string, inverse string, object string"


def drop_facts(entities: DataFrame, support: DataFrame, drops: Overrides, schema: Schema) -> DataFrame:
    """Return the support without the facts that the overrides drop, by any names of their entities."""
    spark = support.sparkSession
    facts = linking.dropped_facts(drops, schema)
    keys = {key for head, _, tail in facts for key in (head, tail)}
    named = map_batches(
        entities.select("id", "aliases"), partial(linking.entities_called, keys), "id string, key string"
    )
    dropped = spark.createDataFrame(facts, "head string, relation_key string, tail string")
    for end in ("head", "tail"):
        dropped = dropped.join(named.toDF(f"{end}_id", end), end, "inner")
    return support.join(F.broadcast(dropped.select(_FACT)), _FACT, "left_anti")


def link_seed(
    entities: DataFrame, support: DataFrame, seed: DataFrame, schema: Schema, cached: Cache
) -> tuple[DataFrame, DataFrame]:
    """Return the entities with their `seed_iri`, and the support with `new`."""
    base = cached(map_batches(together(seed, "subject"), partial(linking.read_subjects, schema), _SEED))
    labels = base.where("key is not null").selectExpr("id subject", "key", "types seed_types")
    described = entities.select("id", "name", "type", "value", "datatype", "aliases")
    ours = cached(map_batches(described, linking.entity_keys, _KEYS))
    matches = ours.join(labels, "key", "inner").where("types & seed_types != 0").select("id", "subject").distinct()
    links = cached(
        matches.selectExpr("*", "count(*) over (partition by id) * count(*) over (partition by subject) rivals")
        .where("rivals = 1")
        .select("id", "subject")
    )
    iris = links.where("subject like '<%'").selectExpr("id", "substr(subject, 2, length(subject) - 2) iri")
    linked = entities.join(iris, "id", "left").withColumn("seed_iri", F.expr("if(value is null, iri, null)"))
    literals = ours.select("id", F.concat(F.lit(linking.LITERAL), "key"))
    known = (
        base.where("relation_key is not null")
        .selectExpr("id subject", "relation_key", "inverse", "object")
        .join(links.toDF("head_id", "subject"), "subject", "inner")
        .join(links.union(literals).toDF("tail_id", "object"), "object", "inner")
        .selectExpr("stack(2, head_id, relation_key, tail_id, tail_id, inverse, head_id)")
        .toDF(*_FACT)
        .distinct()
    )
    marked = support.join(known.withColumn("known", F.lit(True)), _FACT, "left")
    return linked.select(entities.columns), marked.withColumn("new", F.isnull("known"))
