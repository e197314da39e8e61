"""Evidence counted into weighted facts."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..tables import FACT_KEY

_UNSPACED = r"replace(replace(replace(replace(replace(sentence, ' '), '\n'), '\r'), '\t'), '\u00a0')"


def count_facts(support: DataFrame, min_confidence: float) -> DataFrame:
    """Return the facts (`tables.FACTS`) that `tables.SUPPORT` asserts with at least this confidence.

    `weight` counts distinct sentences, whatever their spacing, and a record without one once per document.
    `confidence` is that of the best evidence, so that a guess does not pass the threshold by being repeated.
    """
    asserted = support.where((F.col("status") == "asserted") & (F.col("confidence") >= min_confidence))
    return (
        asserted.selectExpr(
            *FACT_KEY,
            "confidence",
            "new",
            "xxhash64(source, document) document",
            f"{_UNSPACED} sentence",
        )
        .withColumn("sentence", F.expr("if(sentence != '', xxhash64(sentence), document)"))
        # Most facts have one record, so adding up before the shuffle gains nothing.
        .repartition(*FACT_KEY)
        .groupBy(*FACT_KEY)
        .agg(
            F.expr("bigint(size(collect_set(sentence))) weight"),
            F.expr("bigint(size(collect_set(document))) documents"),
            F.expr("max(confidence) confidence"),
            F.expr("max(new) new"),
        )
    )
