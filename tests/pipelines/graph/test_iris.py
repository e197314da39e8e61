import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.conf.errors import UsageError
from factmill.pipelines.graph.iris import graph_iri, is_iri


@given(
    st.sampled_from(["", "http://", "http://h/", "urn:", "a:"]),
    st.text(st.sampled_from(":/?#@%[] 4aF.") | st.characters(codec="utf-8"), max_size=10),
)
@settings(max_examples=1000, derandomize=True, database=None, deadline=None)
def test_a_strict_parser_takes_whatever_passes_for_an_iri(start, rest):
    if is_iri(start + rest):
        assert ox.NamedNode(start + rest).value == start + rest


@pytest.mark.parametrize(
    ("base", "graph"),
    [
        ("urn:factmill:", "urn:factmill:graph"),
        ("https://example.org", "https://example.org/graph"),
        ("https://example.org:8/é/kb#", "https://example.org:8/é/kb#graph"),
    ],
)
def test_the_default_graph_is_under_the_base_iri(base, graph):
    assert graph_iri(base, None) == graph


@pytest.mark.parametrize("base", ["example.org/kb/", "http://example.org/my kb/", "http://a/%", "http://a/>", ""])
def test_a_bad_base_iri_is_refused(base):
    with pytest.raises(UsageError, match="absolute IRI"):
        graph_iri(base, None)
