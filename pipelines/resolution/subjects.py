"""Which of the seed base's subjects an entity is, among those that have its name."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.models.resolution.records import LIKELY
from factmill.udfs import linking

from ..runtime.batches import Cache, from_arrow, map_batches

_PAIR = ["id", "subject"]
_REGIONS = "id string, key string, weight int, region string"
#: How far to follow containers: a town, its county, its state.
_STEPS = 2


def choose_subjects(
    matches: DataFrame, keys: DataFrame, support: DataFrame, labels: DataFrame, facts: DataFrame, cached: Cache
) -> DataFrame:
    """Return those `matches` (id, subject) in which each is the other's only choice, or the one that shares most.

    `keys` has the entities' keys by `id`; `labels` and `facts` have the subjects' by `subject`.
    """
    ends = support.selectExpr(
        "stack(2, head_id, head_clue, tail_id, tail_id, tail_clue, head_id) as (id, clue, other)",
        "regions",
        f"confidence >= {LIKELY} and status = 'asserted' likely",
    ).join(matches, "id", "left_semi")
    ends = cached(ends)
    settings = ends.select("id", "clue", "regions").where("clue is not null or regions is not null").distinct()
    regions = cached(map_batches(settings, linking.region_context, _REGIONS))
    containers = cached(_containers(matches, labels, facts))
    rivals = "count(*) over (partition by id) * count(*) over (partition by subject) rivals"
    possible = matches.join(_contradicted(matches, regions, containers), _PAIR, "left_anti")
    possible = cached(possible.selectExpr("*", rivals))
    contested = possible.where("rivals > 1")
    if contested.isEmpty():
        return possible.select(*_PAIR)

    tied = ends.where("likely").join(keys.selectExpr("id other", "key"), "other", "inner")
    ours = tied.selectExpr("id", "key", "1 weight").union(regions.drop("region"))
    theirs = _keyed(_neighbours(contested, facts), labels).union(containers)
    shared = (
        contested.join(ours.groupBy("id", "key").agg(F.max("weight").alias("weight")), "id", "inner")
        .join(theirs, ["subject", "key"], "left_semi")
        .groupBy(*_PAIR)
        .agg(F.sum("weight").alias("shared"))
    )
    scored = possible.join(shared, _PAIR, "left")
    return _only_best(_only_best(scored, "id"), "subject").select(*_PAIR)


def _only_best(scored: DataFrame, side: str) -> DataFrame:
    """Keep each pair that shares more than all others of its entity, or of its subject."""
    as_good = f"count(*) over (partition by {side} order by shared desc nulls last) as_good"
    return scored.selectExpr("*", as_good).where("as_good = 1").drop("as_good")


def _neighbours(matches: DataFrame, facts: DataFrame) -> DataFrame:
    """Return (subject, object) for the matched subjects' facts, both ways round. Namesakes share their class."""
    pairs = facts.where("relation_key not in ('P31', 'type')")
    both = pairs.selectExpr("stack(2, subject, object, object, subject) as (subject, object)")
    return both.join(matches, "subject", "left_semi")


def _containers(matches: DataFrame, labels: DataFrame, facts: DataFrame) -> DataFrame:
    """Return (subject, key) for the places that the matched subjects lie in."""
    steps = facts.where("contains").select("subject", "object")
    found = reached = steps.join(matches, "subject", "left_semi")
    for _ in range(_STEPS - 1):
        reached = reached.toDF("subject", "via").join(steps.toDF("via", "object"), "via", "inner").drop("via")
        found = found.union(reached)
    return _keyed(found, labels)


def _keyed(pairs: DataFrame, labels: DataFrame) -> DataFrame:
    """Return (subject, key) for (subject, object): the keys of the object's labels, or that of a literal."""
    named = pairs.join(labels.selectExpr("subject object", "key"), "object", "left")
    return named.select("subject", F.coalesce("key", F.substr("object", F.lit(len(linking.LITERAL) + 1))).alias("key"))


def _contradicted(matches: DataFrame, regions: DataFrame, containers: DataFrame) -> DataFrame:
    """Return the matches whose subject lies in another country or state than the documents put the entity in."""
    codes = F.broadcast(from_arrow(matches.sparkSession, linking.region_codes()))
    pairs = matches.join(regions.where("region is not null").select("id", "region"), "id", "inner").join(
        containers.join(codes, "key", "inner").select("subject", "code"), "subject", "inner"
    )
    agrees, is_within = F.expr("startswith(code, region)"), F.expr("startswith(region, code)")
    verdicts = pairs.groupBy(*_PAIR).agg((~F.bool_or(agrees) & ~F.bool_and(is_within)).alias("contradicted"))
    return verdicts.where("contradicted").select(*_PAIR)
