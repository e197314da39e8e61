"""A published version as a GraphFrame, or as a DataFrame of facts.

This package also serves the commands that start no Spark, so it is imported only inside these functions.
"""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from ..store import open_version
from .choice import choose
from .ranks import with_ranks

if TYPE_CHECKING:
    from graphframes import GraphFrame
    from pyspark.sql import DataFrame, SparkSession


def load_graph(
    spark: "SparkSession", kb: str | Path, *, version: int | None = None, min_confidence: float | None = None
) -> "GraphFrame":
    """Return the facts as edges, and the entities that they join as vertices.

    Vertices have the columns of `tables.ENTITIES`, `currency`, `degree`, `pagerank` and `component`. Edges have
    `src`, `dst`, `relation`, `relation_label`, `weight`, `documents`, `confidence`, `new`, `first_seen`, `last_seen`
    and `qualifiers`. The default is the newest version, at the knowledge base's own threshold.
    """
    from graphframes import GraphFrame
    from pyspark.sql import functions as F

    from .columns import relation_label, typed_qualifiers, with_currency
    from .fields import FIGURES
    from .rows import chosen_facts

    found = open_version(spark, kb, version)
    facts = chosen_facts(found, choose(found, min_confidence))
    edges = facts.withColumn("qualifiers", typed_qualifiers()).select(
        F.col("head_id").alias("src"),
        F.col("tail_id").alias("dst"),
        "relation",
        relation_label(found.schema).alias("relation_label"),
        *FIGURES,
    )
    ends = facts.select(F.explode(F.array("head_id", "tail_id")).alias("id"))
    return GraphFrame(with_ranks(with_currency(found.entities).join(ends, "id", "left_semi"), facts), edges)


def load_facts(
    spark: "SparkSession",
    kb: str | Path,
    provenance: bool = False,
    *,
    version: int | None = None,
    min_confidence: float | None = None,
    min_weight: int = 1,
    as_of: str | date | None = None,
    status: str | Sequence[str] = "asserted",
) -> "DataFrame":
    """Return one row per fact, with the columns of a Parquet export. The arguments are those of `export`."""
    from .rows import chosen_facts, graph_of

    found = open_version(spark, kb, version)
    choice = choose(found, min_confidence, min_weight, as_of, status)
    return graph_of(found, choice, chosen_facts(found, choice), provenance).table()
