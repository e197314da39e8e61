"""A sync that sends the difference between two versions."""

import httpx2 as httpx
import pyoxigraph as ox
import pytest

from factmill.pipelines.export import export, sync
from factmill.pipelines.load import load
from factmill.pipelines.store import layers

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def said(document, head, relation, tail, **more):
    return {"document": document, "head": head, "relation": relation, "tail": tail, "sentence": head + tail, **more}


KEPT = [
    *(said(f"k{at}", f"Vessel {at}", "home port", "Skarvik") for at in range(40)),
    said("k", "Ada Quill", "P26", "Bram Oake"),
    said("k", "Bram Oake", "P19", "Tartu"),
]
#: An entity that stays and one that goes, the last use of a relation, a weight, a title, a label and a doubtful fact.
OLD = [
    said("a", "Cora Finch", "P19", "Tartu"),
    said("a", "Cora Finch", "P569", "1961"),
    said("t", "Di Vane", "P19", "Ely"),
]
NEW = [
    said("a", "Ada Quill", "P26", "Bram Oake", sentence="They wed.", qualifiers={"start": "1990"}),
    said("a", "Vessel 1", "P127", "SKARVIK", confidence=0.4),
    said("t", "Di Vane", "P19", "Ely", title="Di"),
]


@pytest.fixture(scope="module")
def kb(spark, tmp_path_factory, write_jsonl):
    folder = tmp_path_factory.mktemp("between")
    (folder / "seed.ttl").write_text(f'<urn:x:tartu> {LABEL} "Tartu" .\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layers, "SMALL_LAYER", 0)
        for records, options in ((KEPT + OLD, {}), (NEW, {}), (NEW, {"seed_kb": folder / "seed.ttl"})):
            load(spark, write_jsonl(folder / "records.jsonl", records), folder / "kb", **options)
    return folder / "kb"


@pytest.fixture
def compared(monkeypatch):
    """Has an entry for each comparison with all that the store holds."""
    calls, compare = [], sync._Target.compare
    monkeypatch.setattr(sync, "_SMALL_GRAPH", 0)
    monkeypatch.setattr(sync._Target, "compare", lambda *given, **more: calls.append(compare(*given, **more)))
    return calls


def test_the_store_follows_the_versions_without_being_read(spark, kb, oxigraph, compared, tmp_path):
    options = {"provenance": True, "min_confidence": 0.3, "graph": "urn:my:all"}
    for version in (1, 2, 2):
        export(spark, kb, oxigraph.url, version=version, **options)
    assert len(compared) == 1
    export(spark, kb, tmp_path / "graph.nq", version=2, **options)
    wanted, held = ox.Store(), ox.Store()
    wanted.load(path=tmp_path / "graph.nq")
    held.load(
        httpx.get(f"{oxigraph.url}/store", headers={"Accept": "application/n-quads"}).content, ox.RdfFormat.N_QUADS
    )
    assert set(held.quads_for_pattern(None, None, None, ox.NamedNode("urn:my:all"))) == set(wanted)


def test_a_store_that_is_not_as_it_was_left_is_compared_in_full(spark, kb, oxigraph, compared):
    export(spark, kb, oxigraph.url, version=3)
    export(spark, kb, oxigraph.url, version=1)
    assert len(compared) == 1
    foreign = "INSERT DATA { GRAPH <urn:factmill:graph> { <urn:my:a> <urn:my:b> 1 } }"
    httpx.post(oxigraph.update, data={"update": foreign}).raise_for_status()
    summary = export(spark, kb, oxigraph.url, version=1)
    assert (len(compared), summary.added, summary.removed) == (2, 0, 1)
