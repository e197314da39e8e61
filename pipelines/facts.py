"""Evidence counted into weighted facts."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def count_facts(support: DataFrame, min_confidence: float) -> DataFrame:
    """Return the facts (`tables.FACTS`) that `tables.SUPPORT` asserts with at least this confidence.

    `weight` counts distinct sentences, whatever their spacing, and a record without one once per document.
    `confidence` is that of the best evidence, so that a guess does not pass the threshold by being repeated.
    """
    asserted = support.where((F.col("status") == "asserted") & (F.col("confidence") >= min_confidence))
    return (
        asserted.selectExpr(
            "head_id",
            "relation",
            "tail_id",
            "confidence",
            "new",
            "xxhash64(source, document) document",
            r"nullif(trim(regexp_replace(sentence, '[\\s\\h]+', ' ')), '') sentence",
        )
        .withColumn("sentence", F.expr("if(sentence is null, document, xxhash64(sentence))"))
        .groupBy("head_id", "relation", "tail_id")
        .agg(
            F.expr("count(distinct sentence) weight"),
            F.expr("count(distinct document) documents"),
            F.expr("max(confidence) confidence"),
            F.expr("max(new) new"),
        )
    )
