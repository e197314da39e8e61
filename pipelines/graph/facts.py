"""Evidence counted into weighted facts."""

from datetime import date
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.models.resolution.qualifiers import held_on
from factmill.udfs.qualifiers import merge_qualifiers

from ..runtime.batches import map_batches, together
from ..tables import FACT_KEY

_UNSPACED = r"replace(replace(replace(replace(replace(sentence, ' '), '\n'), '\r'), '\t'), '\u00a0')"
_QUALIFIED = ", ".join(f"{name} string" for name in (*FACT_KEY, "qualifiers"))


def count_facts(support: DataFrame, min_confidence: float, status: str = "asserted") -> DataFrame:
    """Return the facts (`tables.FACTS`) that `tables.SUPPORT` states with at least this confidence.

    `weight` counts distinct sentences, whatever their spacing, and a record without one once per document.
    `confidence` is that of the best evidence, so that a guess does not pass the threshold by being repeated.
    """
    records = support.where((F.col("status") == status) & (F.col("confidence") >= min_confidence))
    hashed = records.selectExpr(
        *FACT_KEY,
        "confidence",
        "new",
        "document_date",
        "xxhash64(source, document) document",
        f"{_UNSPACED} sentence",
    ).withColumn("sentence", F.expr("if(sentence != '', xxhash64(sentence), document)"))
    return (
        # A fact's qualifiers come as one more row, which costs the other facts less than a join would.
        hashed.unionByName(_qualifiers(records), allowMissingColumns=True)
        # Most facts have one record, so adding up before the shuffle gains nothing.
        .repartition(*FACT_KEY)
        .groupBy(*FACT_KEY)
        .agg(
            F.expr("bigint(size(collect_set(sentence))) weight"),
            F.expr("bigint(size(collect_set(document))) documents"),
            F.expr("max(confidence) confidence"),
            F.expr("max(new) new"),
            F.expr("min(document_date) first_seen"),
            F.expr("max(document_date) last_seen"),
            F.expr("max(qualifiers) qualifiers"),
        )
    )


def _qualifiers(records: DataFrame) -> DataFrame:
    """Return the merged qualifiers of the facts that have any. No other record reaches Python."""
    qualified = records.where("qualifiers is not null").select(*FACT_KEY, "qualifiers", "document_date", "sentence")
    return map_batches(together(qualified, *FACT_KEY), merge_qualifiers, _QUALIFIED)


def facts_as_of(facts: DataFrame, day: date) -> DataFrame:
    """Return the facts that hold on a day, each with only those of its periods and deeds that do."""
    # Told that it is deterministic, Spark would run the function again for the filter.
    held = F.udf(partial(held_on, day), "string", useArrow=False).asNondeterministic()
    qualified = facts.where("qualifiers is not null").withColumn("qualifiers", held("qualifiers"))
    return facts.where("qualifiers is null").unionByName(qualified.where("qualifiers is not null"))
