"""The part of a knowledge base that an export holds, as the rows that every format is made from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema

from ..graph.iris import is_iri_column
from ..tables import FACT_KEY

#: What is told of one piece of evidence.
EVIDENCE = [
    "source",
    "document",
    "title",
    "sentence",
    "sentence_spans",
    "head_mention",
    "head_span",
    "tail_mention",
    "tail_span",
    "confidence",
]
_FACTS_PER_PART = 125_000
_MOST_PARTS = 2_000


@dataclass(frozen=True)
class Graph:
    #: `tables.ENTITIES`, which may hold more than `facts` needs.
    entities: DataFrame
    #: `tables.FACTS`, and how many there are.
    facts: DataFrame
    size: int
    schema: Schema
    base_iri: str
    #: `FACT_KEY` and `EVIDENCE` for these facts, where provenance is wanted.
    evidence: DataFrame | None = None

    def arrange(self, rows: DataFrame, *key: str) -> DataFrame:
        """Partition and sort `rows` by their unique `key`, in a way that depends on the graph alone."""
        parts = min(self.size // _FACTS_PER_PART + 1, _MOST_PARTS)
        return rows.repartition(parts, *key).sortWithinPartitions(*key)

    def nodes(self) -> DataFrame:
        """Return the entities that take part in a fact. `is_head` tells those that are the head of one."""
        ends = self.facts.selectExpr("stack(2, head_id, true, tail_id, false) as (id, is_head)")
        used = ends.groupBy("id").agg(F.expr("max(is_head) is_head"))
        return self.arrange(self.entities.join(used, "id", "inner"), "id")

    def edges(self, *, with_evidence: bool = False) -> DataFrame:
        """Return the facts with each column of their entities, as `head_name` and so on, and `relation_label`."""
        edges = self.facts
        for end in ("head", "tail"):
            entities = self.entities.toDF(*(f"{end}_{column}" for column in self.entities.columns))
            edges = edges.join(entities, f"{end}_id", "inner")
        if with_evidence and self.evidence is not None:
            lists = self.evidence.groupBy(*FACT_KEY).agg(F.sort_array(F.collect_list(F.struct(*EVIDENCE))))
            edges = edges.join(lists.toDF(*FACT_KEY, "evidence"), FACT_KEY, "inner")
        return self.arrange(edges, *FACT_KEY).withColumn("relation_label", self.relation_label())

    def relation_label(self) -> Column:
        """Return the schema's label for the column `relation`; else an IRI's last word; else the relation itself."""
        labels = {name: known.label for known in self.schema.values() for name in (known.iri, known.id) if name}
        relation = F.col("relation")
        last_word = F.when(is_iri_column(relation), F.regexp_extract(relation, "([^/#:]+)[/#:]*$", 1))
        return F.coalesce(lookup(labels, relation), last_word, relation)


def find_evidence(support: DataFrame, documents: DataFrame, facts: DataFrame, min_confidence: float) -> DataFrame:
    """Return the evidence that `facts` were counted from, with the title of its document."""
    counted = support.where((F.col("status") == "asserted") & (F.col("confidence") >= min_confidence))
    titles = documents.selectExpr("source", "id document", "nullif(title, '') title")
    return (
        counted.join(facts, FACT_KEY, "left_semi")
        .join(titles, ["source", "document"], "left")
        .select(*FACT_KEY, *EVIDENCE)
        .distinct()  # A record that was loaded twice is one piece of evidence.
    )


def lookup(table: Mapping[str, str], key: Column) -> Column:
    """Return `table[key]`, or null. The table is one constant, as a column per entry is slow to plan."""
    return F.from_json(F.lit(json.dumps(table)), "map<string, string>")[key]


def concat(*pieces: str | Column) -> Column:
    """Join constant strings and columns. The result is null if any column is."""
    return F.concat(*(F.lit(piece) if isinstance(piece, str) else piece for piece in pieces))


def public_id(prefix: str = "") -> Column:
    """Return the id that an entity has outside RDF: its IRI in the seed base, if it has one."""
    return F.coalesce(f"{prefix}seed_iri", f"{prefix}id")
