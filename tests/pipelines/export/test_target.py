import gzip
import json
import socket

import pyoxigraph as ox
import pytest

from factmill.conf.errors import UnreachableError, UsageError
from factmill.conf.settings import load_settings
from factmill.pipelines.export import check_target, export
from factmill.pipelines.load import load


@pytest.fixture(scope="module")
def kb(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    born = {"document": "d1", "head": "Marta Velling", "relation": "P19", "tail": "Tartu"}
    records = [
        born | {"sentence": "She was born in Tartu.", "confidence": 0.9},
        born | {"sentence": "Tartu is her home.", "confidence": 0.4},
        born | {"relation": "works for", "tail": "Kestrel Shipping"},
        born | {"relation": "P20", "tail": "Riga", "confidence": 0.4},
    ]
    (folder / "evidence.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    load(spark, [folder / "evidence.jsonl"], folder / "kb")
    return folder / "kb"


def test_the_threshold_recounts_and_the_weight_filters(spark, kb, tmp_path):
    def weights(**options):
        summary = export(spark, kb, tmp_path / "facts.jsonl", **options)
        facts = list(map(json.loads, (tmp_path / "facts.jsonl").read_text().splitlines()))
        assert summary.facts == len(facts)
        return {fact["tail"]: (fact["weight"], len(fact.get("evidence", []))) for fact in facts}

    assert weights() == {"Tartu": (1, 0), "Kestrel Shipping": (1, 0)}
    assert weights(min_confidence=0.3) == {"Tartu": (2, 0), "Kestrel Shipping": (1, 0), "Riga": (1, 0)}
    assert weights(min_confidence=0.3, min_weight=2, provenance=True) == {"Tartu": (2, 2)}


def test_a_url_is_synced_under_the_given_base_iri(spark, kb, oxigraph):
    settings = load_settings(["graph.base_iri=https://example.org/kb/"])
    summary = export(spark, kb, f"{oxigraph.url}/update?key=k3y", settings=settings)
    assert str(summary) == (
        f"Synced 2 facts of version 1 to <https://example.org/kb/graph> at {oxigraph.url}/update: "
        "24 triples added, 0 removed."
    )


def test_n_quads_take_a_named_graph(spark, kb, tmp_path):
    export(spark, kb, tmp_path / "GRAPH.NQ", graph="urn:my:g")
    quads = list(ox.parse(path=tmp_path / "GRAPH.NQ", format=ox.RdfFormat.N_QUADS))
    assert {quad.graph_name.value for quad in quads} == {"urn:my:g"}
    labels = {quad.object.value for quad in quads if quad.predicate.value.endswith("#label")}
    assert labels == {"Marta Velling", "Tartu", "Kestrel Shipping", "place of birth", "works for"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("graph.rdf", "Cannot tell a format"),
        ("ttl", "Cannot tell a format"),
        ("graph.parquet.gz", "Cannot tell a format"),
        ("seed.ttl/graph.ttl", "not a folder"),
        ("folder.ttl", "not a file that factmill exported"),
        ("seed.ttl", "not a file that factmill exported"),
        ("corpus.jsonl.gz", "not a file that factmill exported"),
        ("mine.csv", "mine.nodes.csv is there already"),
    ],
)
def test_a_bad_file_is_refused_without_spark(tmp_path, name, cause):
    (tmp_path / "folder.ttl").mkdir()
    (tmp_path / "seed.ttl").write_text("<urn:a> <urn:b> <urn:c> .\n")
    (tmp_path / "corpus.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Mine."}\n'))
    (tmp_path / "mine.nodes.csv").write_text("a,b\n")
    with pytest.raises(UsageError, match=cause):
        check_target(tmp_path / name)


def test_a_bad_url_or_graph_is_refused_without_spark(tmp_path):
    with pytest.raises(UsageError, match="not a valid URL"):
        check_target("http://")
    with pytest.raises(UsageError, match="Cannot tell a format") as refusal:
        check_target("htps://marta:s3cret@example.org/ds")
    assert "s3cret" not in str(refusal.value)
    with pytest.raises(UsageError, match="absolute IRI"):
        check_target(tmp_path / "graph.nq", graph="my graph")
    with pytest.raises(UsageError, match="cannot hold the named graph"):
        check_target(tmp_path / "graph.ttl", graph="urn:my:g")
    with socket.socket() as closed, pytest.raises(UnreachableError, match="Check that it is up"):
        closed.bind(("127.0.0.1", 0))
        check_target(f"http://127.0.0.1:{closed.getsockname()[1]}", settings=load_settings(["sync.retries=1"]))
