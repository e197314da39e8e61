"""A real `factmill extract`, with its JVM, gets SIGKILL as soon as each kind of file appears."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from deltalake import DeltaTable

from factmill.conf.settings import load_settings
from factmill.pipelines.build import edits
from factmill.pipelines.extract import extract
from factmill.pipelines.runs import list_runs
from factmill.pipelines.store import open_version

PEOPLE = ["Ada Quill", "Bram Oakeshott", "Cora Finchley", "Dirk Vanstone", "Edda Moorcroft", "Finn Harrowby"]
#: The command, after the largest share of changed documents that it works through one by one.
CLI = """
import sys
from factmill.jobs.cli import main
from factmill.pipelines.build import edits
edits.FEW_RECORDS, edits.LARGE_SHARE = 0, float(sys.argv.pop(1))
main()
"""
SLICES = "store.slice_mb=0.00006"
POINTS = {
    "the run begins": "runs/2.json",
    "the input is being read": "staging/2/input/1",
    "the work is being sliced": "staging/2/slices",
    "a slice is not yet committed": "evidence/part-*",
    "a slice is committed": "evidence/_delta_log/*1.json",
    "the documents are not yet committed": "documents/part-*",
    "the documents are committed": "documents/_delta_log/*1.json",
    "the graph is half written": "graphs/2/*/_SUCCESS",
    "the graph is written": "graphs/2/facts/_SUCCESS",
    "the version is being published": "versions/*2.json*",
}


def biographies(people, town):
    return [{"id": name, "text": f"{name} is an English painter. {name} was born in {town}."} for name in people]


def texts_read(kb):
    rows = DeltaTable(kb / "evidence").to_pyarrow_dataset().to_table().to_pylist()
    return sorted(row["hash"] for row in rows if row["relation"] is None)


def refresh(spark, folder, kb):
    return extract(spark, folder / "tonight.jsonl", kb, source="s", prune=True)


@pytest.fixture(scope="module")
def folder(spark, tmp_path_factory, write_jsonl, incremental):
    """Last night's knowledge base, and what an undisturbed run that adds, edits and removes makes of it."""
    folder = tmp_path_factory.mktemp("killed")
    old = write_jsonl(folder / "last-night.jsonl", biographies(PEOPLE[:3], "Leeds"))
    write_jsonl(folder / "tonight.jsonl", biographies(PEOPLE[1:2], "Leeds") + biographies(PEOPLE[2:], "York"))
    extract(spark, old, folder / "old", source="s", settings=load_settings(["graph.min_confidence=0.3"]))
    refresh(spark, folder, shutil.copytree(folder / "old", folder / "undisturbed", copy_function=os.link))
    return folder


@pytest.mark.parametrize("point", POINTS)
def test_a_killed_run_leaves_a_whole_graph_and_the_next_run_resumes(
    spark, folder, tmp_path, contents, monkeypatch, point
):
    # Before these points, a refresh does the same whether it resolves all names or only those that changed.
    share = 10 if point in ("the documents are committed", "the graph is half written") else 0
    monkeypatch.setattr(edits, "LARGE_SHARE", share)
    kb = shutil.copytree(folder / "old", tmp_path / "kb", copy_function=os.link)
    before = set(kb.glob(POINTS[point]))
    command = ["extract", folder / "tonight.jsonl", "--kb", kb, "--source", "s", "--prune", "--set", SLICES]
    environment = os.environ | {"SPARK_LOCAL_DIRS": str(tmp_path)}
    run = subprocess.Popen([sys.executable, "-c", CLI, str(share), *command], env=environment, process_group=0)
    try:
        while set(kb.glob(POINTS[point])) <= before:
            assert run.poll() is None, "The run ended before it came to this point."
            time.sleep(0.005)
    finally:
        os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL

    version = open_version(None, kb).number
    assert contents(kb) == contents(folder / "undisturbed", version)
    if "graph" not in point and "version" not in point:
        assert (version, list_runs(None, kb)[-1]["status"]) == (1, "unfinished")

    done = len(texts_read(kb))
    summary = refresh(spark, folder, kb)
    assert (summary.version, summary.extracted) == (2, 7 - done)
    assert contents(kb) == contents(folder / "undisturbed")
    assert texts_read(kb) == texts_read(folder / "undisturbed")
    assert not list(kb.glob("staging/*"))
    if point == "a slice is committed":
        assert 3 < done < 7
