"""A seed base as the names to look for, and the facts between their entities."""

from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.models.resolution.predicates import ALIASES, ENGLISH, LABELS, NOT_RELATIONS, NOT_WORD
from factmill.udfs.bags import keyed_names

from ..runtime.batches import Cache, map_batches

_DATE_PATTERNS = ("d MMMM y", "MMMM d, y", "d MMM y", "MMM d, y")


class Base(NamedTuple):
    #: (entity, label, name). Entities with one label are one: a text does not say which Springfield it means.
    names: DataFrame
    #: (head, tail, relation, iri), each fact once.
    facts: DataFrame


def read_base(seed: DataFrame, cached: Cache) -> Base:
    """Take the triples of `inputs.seed.SEED`."""
    relation = F.expr("if(predicate like '%://%', regexp_extract(predicate, '([^/#]+)[/#]*$'), predicate)")
    triples = cached(
        seed.withColumn("relation", relation)
        .withColumn("kind", F.regexp_replace(F.lower("predicate"), NOT_WORD, ""))
        .where(F.isnull("language") | F.substring_index(F.lower("language"), "-", 1).isin(*ENGLISH))
    )
    # A table gives each tail both as a thing and as a value.
    has_things = "max(language is null) over (partition by subject, predicate)"
    facts = cached(
        triples.where(~F.col("kind").isin(*NOT_RELATIONS))
        .withColumn("has_things", F.expr(has_things))
        .where("language is null or not has_things")
        .selectExpr(
            "subject",
            "if(language is null, object, concat('\"', object)) object",
            "relation",
            "if(predicate like '%://%', predicate, null) iri",
        )
    )
    labels = triples.where(F.col("kind").isin(*LABELS) & F.col("language").isNotNull()).select(
        F.col("subject").alias("node"), F.col("kind").isin(*ALIASES).alias("alias"), F.trim("object").alias("name")
    )
    nodes = cached(_nodes(facts, labels))
    ends = [
        nodes.selectExpr(f"node {node}", f"entity {end}") for node, end in (("subject", "head"), ("object", "tail"))
    ]
    joined = facts.join(ends[0], "subject", "inner").join(ends[1], "object", "inner").where("head != tail")
    return Base(
        nodes.select("entity", "label", F.explode("names").alias("name")),
        joined.groupBy("head", "tail", "relation").agg(F.min("iri").alias("iri")),
    )


def keys_of(names: DataFrame) -> DataFrame:
    """Return (key, entity, label). A name that several entities bear goes to the one whose label it is, if any."""
    ranked = names.selectExpr("entity", "label", "name != label alias", "name")
    keyed = map_batches(ranked, keyed_names, "entity long, label string, alias boolean, name string, key long")
    best = keyed.groupBy("key").agg(
        F.expr("min(struct(alias, label, entity)) best"), F.expr("min(entity) = max(entity) alone")
    )
    return best.where("alone or not best.alias").select("key", "best.entity", "best.label")


def _nodes(facts: DataFrame, labels: DataFrame) -> DataFrame:
    """Return (node, entity, label, names) for each end of a fact. One without a label is named by its value or IRI."""
    local = "regexp_extract(node, '([^/#:]*)>$')"
    # A stray % stands for itself.
    escaped = f"regexp_replace(replace({local}, '+', '%2B'), '%(?![0-9A-Fa-f]{{2}})', '%25')"
    own = f"if(node like '\"%', substr(node, 2), replace(url_decode({escaped}), '_', ' '))"
    named = labels.groupBy("node").agg(
        F.expr("min(struct(alias, name)).name label"), F.collect_set("name").alias("names")
    )
    day = "try_cast(regexp_extract(label, '^[+]?([0-9]{4}-[0-9]{2}-[0-9]{2})(T[0-9:.]+)?(Z|[-+][0-9:]+)?$') as date)"
    spelled = ", ".join(f"date_format(day, '{pattern}')" for pattern in _DATE_PATTERNS)
    return (
        facts.selectExpr("explode(array(subject, object)) node")
        .distinct()
        .join(named, "node", "left")
        .withColumn("label", F.expr(f"coalesce(label, {own})"))
        .where("label != ''")
        .withColumn("day", F.expr(day))
        .selectExpr(
            "node",
            "xxhash64(label) entity",
            "label",
            f"array_compact(array_union(coalesce(names, array(label)), array({spelled}))) names",
        )
    )
