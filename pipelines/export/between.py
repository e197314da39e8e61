"""The parts of two versions' RDF outside which they are the same."""

from dataclasses import dataclass, replace
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..graph.choice import Choice
from ..graph.fields import FROM_DOCUMENT
from ..graph.rows import Graph, chosen_facts, graph_of
from ..runtime.batches import Cache
from ..runtime.keys import Keys
from ..store import Version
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
    went, came = map(cached, new.version.table("entities").since(old.version.table("entities")))
    heads = [went.select(_TERM).subtract(came.select(_TERM)).select("id")]
    if rewritten := Keys(heads[0], cached):
        heads += [rewritten.among(graph.facts, "tail_id").select("head_id") for graph in graphs]
    for name in ["facts", "support"] if old.reads_support or new.reads_support else ["facts"]:
        heads += [rows.select("head_id") for rows in new.version.table(name).since(old.version.table(name))]
    if new.provenance:
        retitled = Keys(_retitled(old.version, new.version), cached)
        heads.append(retitled.among(new.version.support, "document").select("head_id"))
    of_heads = Keys(_all(heads), cached)

    facts = [cached(of_heads.among(graph.facts, "head_id")) for graph in graphs]
    ends = [own.select(F.explode(F.array("head_id", "tail_id"))) for own in facts]
    things = Keys(_all([went.select("id"), came.select("id"), *ends]), cached)
    quotes = [cached(of_heads.among(graph.evidence, "head_id")) for graph in graphs if graph.evidence is not None]
    documents = Keys(_all([own.select("document") for own in quotes]), cached) if quotes else None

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


def _all(frames: list[DataFrame]) -> DataFrame:
    return reduce(DataFrame.union, frames)
