"""Time `factmill export` to Turtle against building and serialising the same triples in rdflib.

factmill's time is the whole command, Spark's start included. rdflib's leaves out reading the tables. At the default
size rdflib needs about 12 GB of memory.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from decimal import Decimal
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import pyoxigraph
from rdflib import RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef

from factmill.conf.schema import wikidata_schema
from factmill.pipelines.export.rdf import VOCABULARY
from factmill.pipelines.store import open_version


def write_evidence(path: Path, facts: int) -> None:
    """Write one record for each fact, between a quarter as many entities."""
    chance, relations = random.Random(0), list(wikidata_schema())
    with path.open("w") as file:
        for n in range(facts):
            head, tail = (f"Vessel {number}" for number in chance.sample(range(facts // 4), 2))
            record = {"document": f"d{n // 10}", "head": head, "relation": chance.choice(relations), "tail": tail}
            print(json.dumps(record | {"confidence": round(chance.uniform(0.9, 1), 3)}), file=file)


def factmill(*arguments: str | Path) -> float:
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("factmill"), *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def with_rdflib(kb: Path, path: Path) -> tuple[float, int]:
    """Return the seconds that rdflib takes, and its number of triples."""
    version = open_version(None, kb)
    entities, facts = (version.dataset(table).to_table().to_pylist() for table in ("entities", "facts"))
    start = time.perf_counter()
    graph, base, fm = Graph(), Namespace(version.base_iri), Namespace(VOCABULARY)
    weight, documents, confidence = fm.weight, fm.documents, fm.confidence
    predicates = {id: URIRef(wikidata_schema()[id].iri or "") for id in {fact["relation"] for fact in facts}}
    nodes = {fact[end]: base[f"entity/{fact[end]}"] for fact in facts for end in ("head_id", "tail_id")}
    for id, predicate in predicates.items():
        graph.add((predicate, RDFS.label, Literal(wikidata_schema()[id].label)))
    for entity in entities:
        if node := nodes.get(entity["id"]):
            graph.add((node, RDF.type, base[f"type/{entity['type']}"]))
            graph.add((node, RDFS.label, Literal(entity["name"])))
            for alias in set(entity["aliases"]) - {entity["name"]}:
                graph.add((node, SKOS.altLabel, Literal(alias)))
    for fact in facts:
        triple = nodes[fact["head_id"]], predicates[fact["relation"]], nodes[fact["tail_id"]]
        statement = base[f"fact/{sha256(' '.join(triple).encode()).hexdigest()[:32]}"]
        graph.add(triple)
        for predicate, value in (
            (RDF.type, RDF.Statement),
            *zip((RDF.subject, RDF.predicate, RDF.object), triple, strict=True),
            (weight, Literal(fact["weight"])),
            (documents, Literal(fact["documents"])),
            (confidence, Literal(Decimal(str(fact["confidence"])))),
        ):
            graph.add((statement, predicate, value))
    graph.serialize(path, format="turtle")
    return time.perf_counter() - start, len(graph)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    size = parser.parse_args().facts
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_evidence(folder / "evidence.jsonl", size)
        factmill("load", folder / "evidence.jsonl", "--kb", folder / "kb")
        ours = factmill("export", "--kb", folder / "kb", "--to", folder / "factmill.ttl")
        triples = sum(1 for _ in pyoxigraph.parse(path=folder / "factmill.ttl"))
        print(f"{'':10}{'triples':>12}{'seconds':>10}\n{'factmill':10}{triples:12,}{ours:10.1f}", flush=True)
        theirs, triples = with_rdflib(folder / "kb", folder / "rdflib.ttl")
    print(f"{'rdflib':10}{triples:12,}{theirs:10.1f}")
    print(f"factmill is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
