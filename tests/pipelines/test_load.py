import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
from deltalake import DeltaTable

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings
from factmill.pipelines.load import load
from factmill.pipelines.reclaim import reclaim
from factmill.pipelines.runs import list_rejects, list_runs
from factmill.pipelines.store import open_version


def born(document, head, tail, **fields):
    return {"document": document, "head": head, "relation": "P19", "tail": tail, **fields}


ADA, BRAM, CORA = born(1, "Ada Quill", "Leeds"), born(2, "Bram Oake", "York"), born(3, "Cora Finch", "Bath")


def table_rows(kb, table):
    return DeltaTable(kb / table).to_pyarrow_dataset().to_table().to_pylist()


@pytest.fixture(scope="module")
def first(spark, tmp_path_factory, write_jsonl):
    """Two dumps that both number their documents from 1."""
    folder = tmp_path_factory.mktemp("load")
    write_jsonl(folder / "news" / "a.jsonl", [ADA, BRAM, born(2, "Bram Oake", "Hull", status="negated")])
    write_jsonl(folder / "news" / "b.jsonl", [CORA, born(4, "Dirk Vane", "Ely", confidence=0.6), {"document": 9}])
    (folder / "table.csv").write_text("Document;Head;Relation;Tail\r\n1;Ada Quill;P19;Leeds\r\n", "utf-16")
    given = load_settings(["graph.min_confidence=0.5", "graph.base_iri=https://example.org/"])
    return folder, load(spark, [folder / "news", folder / "table.csv"], folder / "kb", settings=given)


@pytest.fixture
def kb(first, tmp_path):
    return shutil.copytree(first[0] / "kb", tmp_path / "kb")


def test_records_become_weighted_facts(first, facts_in):
    folder, summary = first
    expected = {("Ada Quill", "Leeds"): 2, ("Bram Oake", "York"): 1, ("Cora Finch", "Bath"): 1, ("Dirk Vane", "Ely"): 1}
    assert facts_in(folder / "kb") == expected
    assert (summary.documents, summary.facts, summary.entities, summary.rejected) == (5, 4, 8, 1)
    [reject] = list_rejects(None, folder / "kb")
    assert (Path(reject["file"]).name, reject["position"], reject["reason"][:7]) == ("b.jsonl", "line 3", "no head")


def test_a_refresh_replaces_prunes_and_reclaims_only_what_it_should(
    spark, first, kb, tmp_path, contents, facts_in, write_jsonl
):
    source, original = str(first[0] / "news"), contents(kb)
    tonight = write_jsonl(
        tmp_path / "tonight.jsonl", [born(2, "Bram Oake", "Whitby"), born(4, "Dirk Vane", "Ely", confidence=0.6)]
    )
    summary = load(spark, tonight, kb, source=source, prune=True)
    assert (summary.changed, summary.unchanged, summary.removed, summary.documents) == (1, 1, 2, 3)
    expected = {("Ada Quill", "Leeds"): 1, ("Bram Oake", "Whitby"): 1, ("Dirk Vane", "Ely"): 1}
    assert facts_in(kb) == expected
    assert open_version(None, kb).base_iri == "https://example.org/"
    assert sorted(row["id"] for row in table_rows(kb, "documents")) == ["1", "2", "4"]

    (kb / "sync" / ".factmill-killed.tmp").mkdir(parents=True)
    # Delta goes by the times of its files, so this makes the first version a year old.
    for path in kb.rglob("*"):
        os.utime(path, (path.stat().st_mtime - 3e7,) * 2)
    assert open_version(spark, kb, 1).documents.count() == 5
    assert contents(kb, 1) == original

    assert reclaim(spark, kb, keep=1).removed == [1]
    assert facts_in(kb) == expected
    assert not list((kb / "sync").iterdir())
    assert sorted(row["tail"] for row in table_rows(kb, "evidence")) == ["Ely", "Leeds", "Whitby"]
    assert not [path for path in kb.rglob("*.parquet") if b"Cora Finch" in path.read_bytes()]
    with pytest.raises(UsageError, match="has no version 1"):
        open_version(None, kb, 1)

    load(spark, first[0] / "news", kb, prune=True)
    assert contents(kb) == original
    assert [(run["run"], run["summary"]["version"]) for run in list_runs(None, kb)] == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize("cut_short", [True, False])
def test_prune_spares_what_may_be_in_a_cut_file_or_a_broken_line(spark, first, kb, tmp_path, cut_short):
    lines = [json.dumps(record).encode() + b"\n" for record in (ADA, BRAM)]
    damaged = gzip.compress(lines[0]) + gzip.compress(lines[1])[:20] if cut_short else lines[1][:20] + b"\n" + lines[0]
    (tmp_path / "tonight.jsonl").write_bytes(damaged)
    summary = load(spark, tmp_path / "tonight.jsonl", kb, source=str(first[0] / "news"), prune=True)
    assert (summary.unreadable, summary.rejected) == (cut_short, not cut_short)
    assert (summary.held, summary.removed, summary.published) == (3, 0, False)


def test_prune_refuses_an_empty_input_among_others(spark, first, kb, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(UsageError, match=r"no documents in .*empty, so --prune"):
        load(spark, [first[0] / "news", tmp_path / "empty"], kb, prune=True)
    assert open_version(None, kb).number == 1


def test_the_seed_base_and_overrides_are_kept_until_given_again(
    spark, first, kb, tmp_path, contents, facts_in, write_jsonl
):
    seed, overrides = tmp_path / "seed.ttl", tmp_path / "overrides.csv"
    seed.write_text('<https://example.org/ada> <http://www.w3.org/2000/01/rdf-schema#label> "Ada Quill" .\n')
    overrides.write_text("action,name,relation,other\ndrop,Cora Finch,P19,Bath\n")
    table = first[0] / "table.csv"
    assert load(spark, table, kb, seed_kb=seed, overrides=overrides).published
    assert not load(spark, table, kb, seed_kb=seed, overrides=overrides).published
    seed.unlink()
    overrides.unlink()

    load(spark, write_jsonl(tmp_path / "more.jsonl", [born(1, "Edda Moor", "Rye")]), kb)
    tables = contents(kb)
    assert {row["seed_iri"] for row in tables["entities"]} == {"https://example.org/ada", None}
    assert {head for head, _ in facts_in(kb)} == {"Ada Quill", "Bram Oake", "Dirk Vane", "Edda Moor"}

    load(spark, table, kb, seed_kb="none", overrides="none")
    tables = contents(kb)
    assert {row["seed_iri"] for row in tables["entities"]} == {None}
    assert ("Cora Finch", "Bath") in facts_in(kb)
