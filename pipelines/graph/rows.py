"""A chosen part of a version, as the rows that `load_facts` and every export are made from."""

from dataclasses import dataclass
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema

from ..store import Version
from ..tables import FACT_KEY
from .choice import Choice
from .columns import TEXT_MAP, public_id, relation_label, typed_qualifiers, with_currency
from .facts import count_facts, facts_as_of
from .fields import EVIDENCE, FIGURES, FROM_DOCUMENT, JSON_FIELDS

_FACTS_PER_PART = 125_000
_MOST_PARTS = 2_000


@dataclass(frozen=True)
class Graph:
    #: `tables.ENTITIES`, which may hold more than `facts` needs.
    entities: DataFrame
    #: `tables.FACTS`, with `status` unless all are asserted; and how many there are, if their order matters.
    facts: DataFrame
    size: int | None
    schema: Schema
    base_iri: str
    #: `key` and `EVIDENCE` for these facts, where provenance is wanted.
    evidence: DataFrame | None = None

    @property
    def key(self) -> list[str]:
        return _key(self.facts)

    def doubt(self) -> Column:
        """Return the status of a fact or of its evidence, or null if that is "asserted"."""
        return F.expr("nullif(status, 'asserted')" if "status" in self.key else "string(null)").alias("status")

    def arrange(self, rows: DataFrame, *key: str) -> DataFrame:
        """Partition and sort `rows` by their unique `key`, in a way that depends on the graph alone."""
        if self.size is None:
            return rows
        parts = min(self.size // _FACTS_PER_PART + 1, _MOST_PARTS)
        return rows.repartition(parts, *key).sortWithinPartitions(*key)

    def nodes(self) -> DataFrame:
        """Return the entities that take part in a fact. `is_head` tells those that are the head of one."""
        ends = self.facts.selectExpr("stack(2, head_id, true, tail_id, false) as (id, is_head)")
        used = ends.groupBy("id").agg(F.expr("max(is_head) is_head"))
        return self.arrange(with_currency(self.entities).join(used, "id", "inner"), "id")

    def edges(self, *, with_evidence: bool = False) -> DataFrame:
        """Return the facts with each column of their entities, as `head_name` and so on, and `relation_label`."""
        edges, entities = self.facts, with_currency(self.entities)
        for end in ("head", "tail"):
            edges = edges.join(entities.toDF(*(f"{end}_{column}" for column in entities.columns)), f"{end}_id", "inner")
        if with_evidence and self.evidence is not None:
            lists = self.evidence.groupBy(*self.key).agg(F.sort_array(F.collect_list(F.struct(*EVIDENCE))))
            edges = edges.join(lists.toDF(*self.key, "evidence"), self.key, "inner")
        return self.arrange(edges, *self.key).withColumn("relation_label", relation_label(self.schema))

    def records(self) -> DataFrame:
        """Return one row per fact, with its names, types and value. `JSON_FIELDS` are still text."""
        return self.edges(with_evidence=True).select(
            F.col("head_name").alias("head"),
            public_id("head_").alias("head_id"),
            "head_type",
            "relation",
            "relation_label",
            F.col("tail_name").alias("tail"),
            public_id("tail_").alias("tail_id"),
            "tail_type",
            "tail_value",
            "tail_currency",
            *self.key[len(FACT_KEY) :],
            *FIGURES,
            *(["evidence"] if self.evidence is not None else []),
        )

    def table(self) -> DataFrame:
        """Return `records` with structs and maps in place of JSON."""

        def parsed(piece: Column) -> Column:
            for name in JSON_FIELDS:
                piece = piece.withField(name, F.from_json(piece[name], TEXT_MAP))
            return piece

        table = self.records().withColumn("qualifiers", typed_qualifiers())
        return table if self.evidence is None else table.withColumn("evidence", F.transform("evidence", parsed))


def chosen_facts(version: Version, choice: Choice) -> DataFrame:
    """Return `tables.FACTS`, with `status` if any but "asserted" is chosen. Those are the facts that none asserts."""
    is_stored = choice.min_confidence == version.min_confidence
    asserted = version.facts if is_stored else count_facts(version.support, choice.min_confidence)

    def of_status(status: str) -> DataFrame:
        facts = asserted
        if status != "asserted":
            facts = count_facts(version.support, choice.min_confidence, status).join(asserted, FACT_KEY, "left_anti")
        if choice.min_weight > 1:
            facts = facts.where(F.col("weight") >= choice.min_weight)
        if status != "asserted":
            facts = facts.withColumn("weight", F.lit(0).cast("long"))
        return facts if choice.statuses == ("asserted",) else facts.withColumn("status", F.lit(status))

    facts = reduce(DataFrame.unionByName, map(of_status, choice.statuses))
    return facts_as_of(facts, choice.as_of) if choice.as_of else facts


def graph_of(version: Version, choice: Choice, facts: DataFrame, provenance: bool) -> Graph:
    """Return the graph of `chosen_facts`, whose rows are in no set order."""
    evidence = find_evidence(version.support, version.documents, facts, choice.min_confidence) if provenance else None
    return Graph(version.entities, facts, None, version.schema, version.base_iri, evidence)


def find_evidence(support: DataFrame, documents: DataFrame, facts: DataFrame, min_confidence: float) -> DataFrame:
    """Return the evidence that `facts` were counted from, with what is known of its document."""
    key = _key(facts)
    counted = support.where(F.col("confidence") >= min_confidence)
    if "status" not in key:
        counted = counted.where("status = 'asserted'")
    known = documents.selectExpr("source", "id document", *(f"nullif({name}, '') {name}" for name in FROM_DOCUMENT))
    return (
        counted.join(facts, key, "left_semi")
        .join(known, ["source", "document"], "left")
        .select(*key, *EVIDENCE)
        .distinct()  # A record that was loaded twice is one piece of evidence.
    )


def _key(facts: DataFrame) -> list[str]:
    return [*FACT_KEY, "status"] if "status" in facts.columns else FACT_KEY
