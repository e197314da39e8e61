"""The user's own knowledge base."""

from pyspark.sql import DataFrame, SparkSession

SEED = "subject string, predicate string, object string, literal boolean"


def read_seed(spark: SparkSession, path: str) -> DataFrame:
    """Return the triples of a seed base."""
    return spark.createDataFrame([], SEED)
