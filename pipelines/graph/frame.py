"""A published version as a GraphFrame."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..store import open_version
from .ranks import with_ranks

if TYPE_CHECKING:
    from graphframes import GraphFrame
    from pyspark.sql import SparkSession


def load_graph(
    spark: "SparkSession", kb: str | Path, *, version: int | None = None, min_confidence: float | None = None
) -> "GraphFrame":
    """Return the facts as edges, and the entities that they join as vertices.

    Vertices have the columns of `tables.ENTITIES`, `degree`, `pagerank` and `component`. Edges have `src`, `dst`,
    `relation`, `relation_label`, `weight`, `documents`, `confidence` and `new`. The default is the newest version, at
    the knowledge base's own threshold.
    """
    # This package also serves the commands that start no Spark.
    from graphframes import GraphFrame
    from pyspark.sql import functions as F

    from .facts import count_facts

    found = open_version(spark, kb, version)
    facts = found.facts if min_confidence is None else count_facts(found.support, min_confidence)
    labels = F.create_map(
        *(F.lit(text) for relation in found.schema.values() for text in (relation.id, relation.label))
    )
    edges = facts.select(
        F.col("head_id").alias("src"),
        F.col("tail_id").alias("dst"),
        "relation",
        F.coalesce(F.try_element_at(labels, "relation"), "relation").alias("relation_label"),
        "weight",
        "documents",
        "confidence",
        "new",
    )
    ends = edges.select(F.explode(F.array("src", "dst")).alias("id"))
    return GraphFrame(with_ranks(found.entities.join(ends, "id", "left_semi"), facts), edges)
