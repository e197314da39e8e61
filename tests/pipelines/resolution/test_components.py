import random

import networkx as nx
import pytest

from factmill.pipelines.resolution.components import moved_nodes
from factmill.pipelines.runtime.batches import caching


@pytest.mark.parametrize("driver_links", [0, 1000], ids=["GraphFrames", "driver"])
def test_components_match_networkx(spark, driver_links):
    """Random links, each node with at most one, so that there are chains, stars and cycles."""
    chance = random.Random(4)
    links = [(f"v{n}", f"v{n // 12 * 12 + chance.randrange(12)}") for n in range(240) if chance.random() < 0.8]
    graph = nx.DiGraph(link for link in links if link[0] != link[1])
    expected = {}
    for members in nx.weakly_connected_components(graph):
        id = min(members, key=lambda vertex: (graph.out_degree(vertex), vertex))
        expected |= {vertex: id for vertex in members if graph.out_degree(vertex)}
    assert not nx.is_directed_acyclic_graph(graph)
    with caching() as cached:
        moved = moved_nodes(spark.createDataFrame(list(graph.edges), "src string, dst string"), cached, driver_links)
        assert sorted(map(tuple, moved.collect())) == sorted(expected.items())
