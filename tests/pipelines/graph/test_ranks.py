import networkx as nx
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.pipelines.graph.ranks import rank_batches

nodes = st.integers(0, 25).map(str)


def ranks(edges):
    rows = [{"head_id": head, "tail_id": tail, "weight": weight} for head, tail, weight in edges]
    return [row for batch in rank_batches(pa.Table.from_pylist(rows).to_batches(7)) for row in batch.to_pylist()]


@given(st.lists(st.tuples(nodes, nodes, st.integers(1, 9)), min_size=1, max_size=40))
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
def test_ranks_are_those_of_networkx_in_any_order(edges):
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from(edges)
    # NetworkX's own power method needs SciPy.
    google = nx.google_matrix(graph)
    walked = google[0]
    for _ in range(200):
        walked = walked @ google
    expected = [
        {
            "id": node,
            "degree": graph.degree(node) - graph.number_of_edges(node, node),
            "pagerank": pytest.approx(rank, abs=1e-7),
            "component": min(nx.node_connected_component(graph.to_undirected(), node)),
        }
        for node, rank in sorted(zip(graph, walked, strict=True))
    ]
    assert ranks(edges) == expected
    assert ranks(edges[::-1]) == ranks(edges)


def test_a_long_chain_is_one_component_and_no_facts_have_no_ranks():
    order = [f"{number * 7919 % 5003:04}" for number in range(5003)]
    assert {row["component"] for row in ranks(zip(order, order[1:], [1] * 5002, strict=False))} == {"0000"}
    assert list(rank_batches([])) == []
