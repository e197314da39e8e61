import csv
import gzip
import json
import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

import networkx as nx
import pyarrow.parquet as pq
import pyoxigraph as ox
import pytest
import rdflib
from rdflib import RDF, RDFS, Literal, Namespace, URIRef
from rdflib.namespace import DCTERMS, PROV, SKOS

from factmill.conf.errors import UsageError
from factmill.pipelines.export.files import check_file, write_file
from factmill.pipelines.graph import rows as graph_module
from factmill.pipelines.runtime import files

FM = Namespace("urn:factmill:vocabulary/")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
KB = Namespace("https://example.org/kb/")


def write(graph, path):
    """Write a file, which a later export may then replace."""
    target = files.qualify(None, path)
    write_file(graph, target, "urn:example:graph", target)
    check_file(None, target)
    return path


@pytest.fixture(scope="module")
def plain(make_graph):
    entities = [
        {"id": "marta", "name": "Marta Velling", "type": "Person", "aliases": ["Marta Velling", "Velling"]},
        {"id": "tartu", "name": "Tartu", "type": "Place", "seed_iri": "http://example.org/Tartu linn"},
        {"id": "born", "name": "3 May 1971", "type": "Date", "value": "1971-05-03", "datatype": "date"},
        {"id": "year", "name": "1990", "type": "Date", "value": "1990", "datatype": "gYear"},
        {"id": "riga", "name": "Riga", "type": "Place"},
    ]
    stated = {
        "head_id": "marta",
        "relation": "P19",
        "tail_id": "tartu",
        "sentence": "She was born in Tartu.",
        "sentence_spans": [[28, 50]],
        "head_mention": "She",
        "head_span": [28, 31],
        "tail_mention": "Tartu",
        "tail_span": [44, 49],
        "confidence": 0.97,
        "new": False,
    }
    support = [
        stated,
        stated,
        stated | {"document": "copy"},
        stated | {"sentence": "She was not.", "status": "negated"},
        stated | {"sentence": "A guess.", "confidence": 0.2},
        stated | {"tail_id": "riga", "confidence": 0.2},
        {"head_id": "marta", "relation": "P569", "tail_id": "born"},
        {"head_id": "year", "relation": "per:year of", "tail_id": "marta"},
        {"head_id": "marta", "relation": "https://schema.org/workLocation", "tail_id": "tartu"},
    ]
    return make_graph(entities, support, provenance=True, base_iri="https://example.org/kb")


def test_turtle_says_what_the_graph_does(plain, tmp_path):
    found = rdflib.Graph().parse(write(plain, tmp_path / "graph.ttl"))
    marta, tartu, year = KB["entity/marta"], URIRef("http://example.org/Tartu%20linn"), KB["entity/year"]
    assert set(found.predicate_objects(marta)) == {
        (RDF.type, KB["type/Person"]),
        (RDFS.label, Literal("Marta Velling")),
        (SKOS.altLabel, Literal("Velling")),
        (WDT.P19, tartu),
        (WDT.P569, Literal(date(1971, 5, 3))),
        (URIRef("https://schema.org/workLocation"), tartu),
    }
    assert found.value(year, KB["relation/per%3Ayear%20of"]) == marta
    assert found.value(year, RDF.value).datatype == URIRef("http://www.w3.org/2001/XMLSchema#gYear")
    assert set(map(str, found.objects(None, RDFS.label))) == {
        *("Marta Velling", "Tartu", "1990"),
        *("place of birth", "date of birth", "workLocation", "per:year of"),
    }

    statement = found.value(None, RDF.predicate, WDT.P19)
    assert (found.value(statement, RDF.subject), found.value(statement, RDF.object)) == (marta, tartu)
    measures = [found.value(statement, FM[name]).toPython() for name in ("weight", "documents", "confidence", "new")]
    assert measures == [1, 2, Decimal("0.97"), False]

    evidence = {
        str(found.value(found.value(piece, PROV.wasQuotedFrom), DCTERMS.identifier)): piece
        for piece in found.objects(statement, PROV.wasDerivedFrom)
    }
    assert sorted(evidence) == ["copy", "d"]
    assert str(found.value(evidence["d"], PROV.value)) == "She was born in Tartu."
    offsets = [FM[part + end] for part in ("sentence", "head", "tail") for end in ("Start", "End")]
    assert [found.value(evidence["d"], offset).toPython() for offset in offsets] == [28, 50, 28, 31, 44, 49]
    assert str(found.value(found.value(evidence["d"], PROV.wasQuotedFrom), DCTERMS.title)) == "A title"


def test_json_lines_hold_the_documented_record(plain, tmp_path):
    lines = write(replace(plain, evidence=None), tmp_path / "facts.jsonl").read_text().splitlines()
    assert len(lines) == 4
    assert json.loads(lines[0]) == {
        "head": "Marta Velling",
        "head_id": "marta",
        "relation": "P19",
        "relation_label": "place of birth",
        "tail": "Tartu",
        "tail_id": "http://example.org/Tartu linn",
        "weight": 1,
        "documents": 2,
        "confidence": 0.97,
        "new": False,
    }
    assert "new" not in json.loads(lines[1])


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
def test_awkward_names_survive_rdf(awkward, names, tmp_path):
    graphs = {}
    for name, format in (("g.ttl", "turtle"), ("g.nt", "nt"), ("g.nq.gz", "nquads")):
        data = write(awkward, tmp_path / name).read_bytes()
        data = gzip.decompress(data) if name.endswith(".gz") else data
        quads = list(ox.parse(data, ox.RdfFormat.from_extension(name.split(".")[1])))
        graphs[format] = {quad.triple for quad in quads}
        lenient = rdflib.Dataset(default_union=True)
        lenient.parse(data=data, format=format)
        assert len(lenient) == len(graphs[format]) == len(quads)
        for predicate in (RDFS.label, PROV.value, DCTERMS.identifier):
            assert set(map(str, lenient.objects(None, predicate))) >= set(names)
            assert {quad.object.value for quad in quads if quad.predicate.value == str(predicate)} >= set(names)
    assert graphs["turtle"] == graphs["nt"] == graphs["nquads"]
    assert {quad.graph_name.value for quad in quads} == {"urn:example:graph"}
    assert len({quad.object for quad in quads if quad.object.value.startswith("urn:factmill:type/")}) == len(names) + 1


@pytest.mark.parametrize("name", ["facts.jsonl", "facts.parquet"])
def test_awkward_names_survive_records(awkward, names, tmp_path, name):
    path = write(awkward, tmp_path / name)
    rows = pq.read_table(path).to_pylist() if "parquet" in name else map(json.loads, path.read_bytes().splitlines())
    found = {(row["head"], row["relation"], row["evidence"][0]["sentence"]) for row in rows if row["tail"] == "Hub"}
    assert found == {(name, name, name) for name in names}


def test_awkward_names_survive_csv_and_are_no_formulas(awkward, names, tmp_path):
    write(awkward, tmp_path / "graph.csv")
    tables = {}
    for name in ("graph.nodes.csv", "graph.csv"):
        with (tmp_path / name).open(encoding="utf-8", newline="") as file:
            tables[name] = list(csv.DictReader(file, strict=True))
    nodes, relationships = tables.values()
    cells = [cell for row in nodes + relationships for cell in row.values()]
    signed = {cell for cell in cells if re.match(r"[ \t\r\n]*[-+=@]", cell)}
    assert "-5" in signed and all(re.fullmatch("[-+][0-9.]+", cell) for cell in signed)
    assert {re.sub(r"^'(?='*\s*[-+=@])", "", row["name"], flags=re.ASCII) for row in nodes} >= set(names)
    assert {json.loads(row["aliases"])[0] for row in nodes} >= set(names)
    assert {row[end] for row in relationships for end in (":START_ID", ":END_ID")} == {row["id:ID"] for row in nodes}
    assert all(row[":LABEL"].count(";") == 1 for row in nodes) and all(row[":TYPE"] for row in relationships)
    assert {row["weight:long"] for row in relationships} == {"1"}


def test_awkward_names_survive_graphml(awkward, names, tmp_path):
    found = nx.read_graphml(write(awkward, tmp_path / "graph.graphml"))
    assert (found.number_of_nodes(), found.number_of_edges()) == (awkward.size + 1, awkward.size)
    assert dict(found.nodes(data="degree")) == dict(found.degree)
    assert sum(rank for _, rank in found.nodes(data="pagerank")) == pytest.approx(1)
    for n, name in enumerate(names):
        node = found.nodes[f"e{n}"]
        assert json.loads(node["aliases"])[0] == name
        assert node["name"] == name or re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", name)
        assert found.edges[f"e{n}", "hub"]["weight"] == 1
    assert "nul␀ bell␇ escape␛ delete\x7f" in {node["name"] for node in found.nodes.values()}


def test_bytes_depend_on_the_graph_alone(spark, awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(graph_module, "_FACTS_PER_PART", 70)
    graph = replace(awkward, evidence=None)
    first = write(graph, tmp_path / "first.ttl.gz").read_bytes()
    shuffled = replace(graph, facts=graph.facts.repartition(5), entities=graph.entities.repartition(3, "name"))
    assert write(shuffled, tmp_path / "second.ttl.gz").read_bytes() == first
    triples = list(ox.parse(gzip.decompress(first), ox.RdfFormat.TURTLE))
    assert sum(triple.predicate.value == str(FM.weight) for triple in triples) == graph.size


def test_an_empty_graph_is_a_valid_file(plain, tmp_path):
    empty = replace(plain, facts=plain.facts.limit(0), size=0, evidence=None)
    assert list(ox.parse(path=write(empty, tmp_path / "graph.ttl"))) == []
    assert gzip.decompress(write(empty, tmp_path / "facts.jsonl.gz").read_bytes()) == b""
    assert pq.read_table(write(empty, tmp_path / "facts.parquet")).num_rows == 0


def test_a_file_is_replaced_whole_or_not_at_all(plain, tmp_path):
    graph = replace(plain, evidence=None)
    path = write(graph, tmp_path / "a [new] folder, 100%" / "facts.jsonl")
    path.chmod(0o600)
    before = path.read_bytes()
    broken = graph.facts.selectExpr("* except (weight)", "if(weight > 0, raise_error('disk full'), 1) weight")
    with pytest.raises(Exception, match="disk full"):
        write(replace(graph, facts=broken), path)
    assert path.read_bytes() == before
    write(replace(graph, facts=graph.facts.where("relation = 'P19'")), path)
    assert len(path.read_bytes().splitlines()) == 1
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(path.parent.iterdir()) == [path]


def test_a_hadoop_url_gets_one_file(spark, plain, tmp_path):
    spark._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.exports.link./out", tmp_path.as_uri())
    target, graph = "viewfs://exports/out/facts.jsonl.gz", replace(plain, evidence=None)
    for facts in (graph.facts, graph.facts.where("relation = 'P19'")):
        check_file(spark, target)
        write_file(replace(graph, facts=facts), target, "urn:example:graph", target)
    assert len(gzip.decompress((tmp_path / "facts.jsonl.gz").read_bytes()).splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".crc"] == ["facts.jsonl.gz"]
    (tmp_path / "mine.jsonl").write_text('{"text": "Mine."}\n')
    with pytest.raises(UsageError, match="not a file that factmill exported"):
        check_file(spark, "viewfs://exports/out/mine.jsonl")
