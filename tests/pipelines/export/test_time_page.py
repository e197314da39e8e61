"""docs/time.md, run as it is printed."""

import json
import re
import shlex
from pathlib import Path

import httpx2
import pytest

from factmill.jobs import cli
from factmill.pipelines.explore.entity import show
from factmill.pipelines.export import export
from factmill.pipelines.graph import load_graph

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "time.md").read_text("utf-8")
ANSWERS = [
    {("Oskar Lindqvist",)},
    {("Brackwater Holdings", "Kestrel Shipping", 340e6), ("Fjordline Bank", "Halden Savings", 510e6)},
    {("Brackwater Holdings", "Norvane Materials")},
    {("Fjordline Bank", "acquired", "Halden Savings"), ("Fjordline Bank", "revenue", "£1.2bn")},
]


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def news(spark, oxigraph, tmp_path_factory):
    """Run the page's first commands in a new folder, and stay there."""
    folder = tmp_path_factory.mktemp("time")
    (folder / "examples").symlink_to(ROOT / "examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in blocks("sh")[0].replace("http://localhost:7878", oxigraph.url).splitlines():
            assert cli.main(shlex.split(line)[1:]) == 0
        yield folder / "news"


def test_the_sparql_queries(news, oxigraph):
    prefixes, *queries = blocks("sparql")
    for query, answer in zip(queries, ANSWERS, strict=True):
        headers = {"Accept": "application/sparql-results+json"}
        found = httpx2.post(oxigraph.query, data={"query": prefixes + query}, headers=headers, trust_env=False).json()
        rows = [[row[name] for name in found["head"]["vars"]] for row in found["results"]["bindings"]]
        values = [tuple(float(term["value"]) if "datatype" in term else term["value"] for term in row) for row in rows]
        assert sorted(values) == sorted(answer)


def test_a_second_sync_sends_nothing(spark, news, oxigraph):
    summary = export(spark, news, oxigraph.url, status="asserted,uncertain")
    assert (summary.facts, summary.added, summary.removed) == (8, 0, 0)


def test_the_edges_of_the_graph_have_their_qualifiers(spark, news):
    graph = load_graph(spark, news)
    deals = graph.edges.where("relation = 'acquired'").selectExpr("first_seen", "qualifiers[0].amount")
    assert sorted(map(tuple, deals.collect())) == [("2021-05-04", 340e6), ("2022-01-10", 45e6), ("2022-03-09", 510e6)]
    sums = graph.vertices.where("currency is not null").select("value", "currency")
    assert [tuple(row) for row in sums.collect()] == [("1200000000", "GBP")]


def test_the_dataframes(spark, news):
    start, *queries = blocks("python")
    names = {"spark": spark}
    exec(start, names)
    for query, answer in zip(queries, ANSWERS, strict=True):
        exec(query, names)
        assert sorted(map(tuple, names["answer"].collect())) == sorted(answer)


@pytest.mark.parametrize("block", blocks("console"))
def test_what_the_commands_print(news, capsys, block):
    command, _, printed = block.partition("\n")
    assert cli.main(shlex.split(command)[2:]) == 0
    assert capsys.readouterr().out == printed


def test_show_puts_current_facts_first(news):
    (bank,) = show(None, news, "Fjordline Bank")
    assert [fact["tail"] for fact in bank["facts"] if not fact["current"]] == ["Oskar Lindqvist"]
    assert (bank["facts"][-1]["tail"], bank["facts"][-1]["weight"]) == ("Oskar Lindqvist", 2)


@pytest.mark.parametrize("name", ["night-1.jsonl", "night-2.jsonl"])
def test_the_records_quote_the_documents(name):
    documents, records = (
        [json.loads(line) for line in (ROOT / "examples" / "news" / kind / name).read_bytes().splitlines()]
        for kind in ("documents", "records")
    )
    by_id = {document["id"]: document for document in documents}
    for record in records:
        assert record["sentence"] in by_id[record["document"]]["text"]
        assert record["document_date"] == by_id[record["document"]]["date"]
