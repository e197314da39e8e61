import re
from dataclasses import replace

import httpx2 as httpx
import pyoxigraph as ox
import pytest

from factmill.conf.errors import UnreachableError, UsageError
from factmill.conf.settings import SyncSettings
from factmill.pipelines.export.files import write_file
from factmill.pipelines.export.sparql import TripleStore
from factmill.pipelines.export.sync import sync, triples

SETTINGS = SyncSettings(batch_triples=500, retries=1, timeout_seconds=60)


def run(graph, server, kb, name=None):
    with TripleStore(server.url, SETTINGS) as store:
        return sync(graph, store, name, f"file:{kb}", SETTINGS.batch_triples)


def update(server, request):
    httpx.post(server.update, data={"update": request}).raise_for_status()


def by_value(data):
    """Read N-Triples into a store of our own, so that equal numbers are spelt alike."""
    store = ox.Store()
    store.load(data, ox.RdfFormat.N_TRIPLES)
    return set(store)


def held(server, pattern="GRAPH <urn:factmill:graph> { ?s ?p ?o }"):
    query = {"query": f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ {pattern} }}"}
    return by_value(httpx.post(server.query, data=query, headers={"Accept": "application/n-triples"}).content)


@pytest.fixture(scope="module")
def versions(awkward, tmp_path_factory):
    """Two graphs with facts of their own, some of whose common facts weigh differently; and their triples."""
    old = replace(awkward, evidence=None, facts=awkward.facts.where("head_id != 'e20'"))
    reweighed = awkward.facts.selectExpr("* except (weight)", "if(head_id like 'e3%', 2, weight) weight")
    new = replace(old, facts=reweighed.where("head_id not rlike '^e1?[0-9]$'"))
    path = tmp_path_factory.mktemp("versions") / "graph.nt"
    found = []
    for graph in (old, new):
        write_file(graph, f"file:{path}", "", f"file:{path}")
        found.append((graph, by_value(path.read_bytes())))
    return found


@pytest.mark.parametrize("kind", ["oxigraph", "fuseki"])
def test_a_store_follows_the_graph(request, kind, versions, tmp_path):
    server = request.getfixturevalue(kind)
    (old, old_triples), (new, new_triples) = versions
    update(server, "DROP ALL; INSERT DATA { <urn:my:a> <urn:my:b> 1 GRAPH <urn:my:g> { <urn:my:a> <urn:my:b> 2 } }")

    assert run(old, server, tmp_path) == (len(old_triples), 0)
    assert held(server) == old_triples
    assert run(old, server, tmp_path) == (0, 0)
    assert run(new, server, tmp_path) == (len(new_triples - old_triples), len(old_triples - new_triples))
    assert held(server) == new_triples
    assert len(held(server, "{ ?s ?p ?o } UNION { GRAPH <urn:my:g> { ?s ?p ?o } }")) == 2
    assert len(list((tmp_path / "sync").iterdir())) == 1


def test_a_store_that_cuts_its_results_short_and_respells_values(virtuoso, versions, tmp_path):
    """Virtuoso refuses an integer of more than 64 bits, so the graphs go without theirs."""
    graphs, wanted = [], []
    for graph, _ in versions:
        too_large = [row.id for row in graph.entities.where("datatype = 'integer' and length(value) > 18").collect()]
        graphs.append(replace(graph, facts=graph.facts.where(~graph.facts.tail_id.isin(too_large))))
        wanted.append(set(triples(graphs[-1]).collect()))
    old, new = wanted
    assert len(old) > 1000
    assert run(graphs[0], virtuoso, tmp_path) == (len(old), 0)
    assert run(graphs[1], virtuoso, tmp_path) == (len(new - old), len(old - new))
    assert run(graphs[1], virtuoso, tmp_path) == (0, 0)
    nothing = replace(graphs[1], facts=graphs[1].facts.limit(0))
    assert run(nothing, virtuoso, tmp_path) == (0, len(new) - triples(nothing).count())


def test_pages_that_overlap_stop_the_sync(oxigraph, versions, tmp_path, monkeypatch):
    update(oxigraph, "DROP ALL; INSERT DATA { GRAPH <urn:factmill:graph> { <urn:my:a> <urn:my:b> 1, 2 } }")
    post = TripleStore._post

    def first_row(store, url, kind, text, read):
        return post(store, url, kind, re.sub("LIMIT.*", "LIMIT 1", text), read)

    monkeypatch.setattr(TripleStore, "_post", first_row)
    with pytest.raises(UnreachableError, match="sent 1 of the graph's 2 triples"):
        run(versions[0][0], oxigraph, tmp_path)


def test_an_emptied_store_and_a_cut_off_sync_are_put_right(oxigraph, versions, tmp_path, monkeypatch):
    (old, old_triples), (new, _) = versions
    update(oxigraph, "DROP ALL")
    send = TripleStore.update

    def send_one(store, request):
        send(store, request)
        raise UnreachableError("cut off")

    with monkeypatch.context() as patch, pytest.raises(UnreachableError, match="cut off"):
        patch.setattr(TripleStore, "update", send_one)
        run(new, oxigraph, tmp_path)
    assert len(held(oxigraph)) == SETTINGS.batch_triples
    run(old, oxigraph, tmp_path)
    assert held(oxigraph) == old_triples
    update(oxigraph, "DROP ALL")
    assert run(old, oxigraph, tmp_path) == (len(old_triples), 0)


def test_a_graph_that_is_not_ours_is_left_alone(oxigraph, versions, tmp_path):
    graph, wanted = versions[0]
    update(
        oxigraph,
        """DROP ALL; INSERT DATA {
            GRAPH <urn:my:g> { <urn:my:a> <urn:my:b> 2 }
            GRAPH <urn:factmill:graph> { <urn:factmill:fact/other> <urn:factmill:vocabulary/weight> 1 }
        }""",
    )
    with pytest.raises(UsageError, match="Empty that graph first"):
        run(graph, oxigraph, tmp_path, "urn:my:g")
    with pytest.raises(UsageError, match="Replace them with --graph urn:factmill:graph"):
        run(graph, oxigraph, tmp_path)
    assert len(held(oxigraph, "GRAPH ?g { ?s ?p ?o }")) == 2
    assert run(graph, oxigraph, tmp_path, "urn:factmill:graph") == (len(wanted), 1)


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("oxigraph", ["", "/", "/query", "/update", "/sparql", "/store", "/store?graph=urn:my:g"]),
        ("fuseki", ["/ds", "/ds/", "/ds/query", "/ds/sparql", "/ds/update", "/ds/data", "/#/dataset/ds/query"]),
    ],
)
def test_any_url_of_a_dataset_will_do(request, kind, paths):
    server = request.getfixturevalue(kind)
    update(server, "DROP ALL")
    datasets = set()
    for n, path in enumerate(paths):
        with TripleStore(server.root + path, SETTINGS) as store:
            store.update(f"INSERT DATA {{ <urn:my:a> <urn:my:b> {n} }}")
            assert store.count("{ ?s ?p ?o }") == n + 1
            assert store.graph == ("urn:my:g" if "graph=" in path else None)
            datasets.add(store.dataset)
    assert len(datasets) == 1
    with pytest.raises(UsageError, match="no SPARQL query service"):
        TripleStore(f"{server.root}/misspelt", SETTINGS).__enter__()


def test_fuseki_with_a_password(fuseki, monkeypatch):
    monkeypatch.setenv("FACTMILL_SPARQL_USER", "marta")
    monkeypatch.setenv("FACTMILL_SPARQL_PASSWORD", "wrong")
    with pytest.raises(UsageError, match="denies access"):
        TripleStore(f"{fuseki.root}/private", SETTINGS).__enter__()
    monkeypatch.setenv("FACTMILL_SPARQL_PASSWORD", "s3cret-word")
    with TripleStore(f"{fuseki.root}/private", SETTINGS) as store:
        store.update("INSERT DATA { <urn:my:a> <urn:my:b> 1 }")
        assert store.count("{ ?s ?p ?o }") == 1
