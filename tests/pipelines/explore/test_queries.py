"""The queries in docs/exploring.md."""

import re
from pathlib import Path

import pyoxigraph

from factmill.pipelines.export import export

PAGE = (Path(__file__).parents[3] / "docs" / "exploring.md").read_text("utf-8")
ANSWER = ("Norvane Materials", "Marta Velling", "Tartu")


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_motif_finds_the_founder_and_only_ranks_cost_a_ranking(spark, kb):
    names = {"spark": spark}
    exec(block("python").replace('"kb"', repr(str(kb))), names)
    assert [tuple(row) for row in names["founders"].collect()] == [ANSWER]
    assert names["central"].first()[:2] == ("Skarvik", 41)
    plans = [names[query]._jdf.queryExecution().optimizedPlan().toString() for query in ("founders", "central")]
    assert ["MapInArrow" in plan for plan in plans] == [False, True]


def test_the_sparql_query_finds_the_founder_with_sentences(spark, kb, tmp_path):
    export(spark, kb, tmp_path / "graph.ttl", provenance=True)
    store = pyoxigraph.Store()
    store.load(path=tmp_path / "graph.ttl")
    rows = {tuple(term.value for term in row) for row in store.query(block("sparql"))}
    assert len(rows) == 2
    assert (*ANSWER, "Marta Velling was born in Tartu.") in rows
