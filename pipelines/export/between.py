"""The parts of two versions' RDF outside which they are the same."""

from dataclasses import dataclass, replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..graph.choice import Choice
from ..graph.fields import FROM_DOCUMENT
from ..graph.rows import Graph, chosen_facts, graph_of
from ..runtime.batches import Cache
from ..runtime.keys import Keys, unmatched
from ..store import Version
from ..store.version import TABLES, shown
from .rdf import Parts

#: What decides how an entity is written in a fact.
_TERM = ["id", "seed_iri", "value", "datatype"]


@dataclass(frozen=True)
class Selection:
    """All that an exported graph is made from."""

    version: Version
    choice: Choice
    provenance: bool
    base_iri: str

    @property
    def graph(self) -> Graph:
        facts = chosen_facts(self.version, self.choice)
        return replace(graph_of(self.version, self.choice, facts, self.provenance), base_iri=self.base_iri)

    @property
    def reads_support(self) -> bool:
        is_stored = (self.choice.min_confidence, self.choice.statuses) == (self.version.min_confidence, ("asserted",))
        return self.provenance or not is_stored


def differing_parts(old: Selection, new: Selection, cached: Cache) -> list[Parts]:
    """Return the part of each of two graphs, chosen alike, in which all triples lie that the other lacks."""
    graphs = old.graph, new.graph
    entities = cached(_changed("entities", old.version, new.version))
    was, now = (entities.where(F.col("is_new") == is_new).select(_TERM) for is_new in (False, True))
    heads = [was.subtract(now).select("id")]
    if rewritten := Keys(heads[0], cached=cached):
        heads += [rewritten.among(graph.facts, "tail_id").select("head_id") for graph in graphs]
    for name in ["facts", "support"] if old.reads_support or new.reads_support else ["facts"]:
        heads.append(_changed(name, old.version, new.version).select("head_id"))
    if new.provenance:
        retitled = Keys(_retitled(old.version, new.version), cached=cached)
        heads.append(retitled.among(new.version.support, "document").select("head_id"))
    of_heads = Keys(*heads, cached=cached)

    facts = [cached(of_heads.among(graph.facts, "head_id")) for graph in graphs]
    ends = [own.select(F.explode(F.array("head_id", "tail_id"))) for own in facts]
    things = Keys(entities.select("id"), *ends, cached=cached)
    quotes = [cached(of_heads.among(graph.evidence, "head_id")) for graph in graphs if graph.evidence is not None]
    documents = Keys(*(own.select("document") for own in quotes), cached=cached) if quotes else None

    def part(at: int) -> Parts:
        whole = graphs[at]
        few = replace(whole, entities=cached(things.among(whole.entities, "id")))
        return Parts(
            relations=whole,
            entities=replace(few, facts=things.among(whole.facts, "head_id", "tail_id")),
            facts=replace(few, facts=facts[at], evidence=quotes[at] if quotes else None),
            documents=replace(whole, evidence=documents.among(whole.evidence, "document"))
            if documents is not None and whole.evidence is not None
            else whole,
        )

    return [part(0), part(1)]


def _retitled(old: Version, new: Version) -> DataFrame:
    """Return the ids of the documents that are described otherwise, from the files that the versions do not share."""
    before, after = (version.manifest.files["documents"].keys() for version in (old, new))
    went, came = (
        new.store.read_parquet([f"documents/{name}" for name in names], tables.DOCUMENTS).select(
            "id", "source", *FROM_DOCUMENT
        )
        for names in (before - after, after - before)
    )
    return went.subtract(came).select("id")


def _changed(table: str, old: Version, new: Version) -> DataFrame:
    """Return the rows that differ, with `is_new`. A table that was written anew has new ids for equal rows."""
    return unmatched(*(shown(rows, TABLES[table]) for rows in new.table(table).since(old.table(table))))
