import subprocess
import sys
import time

import pytest

from factmill.conf.errors import BusyError
from factmill.pipelines.extract import extract
from factmill.pipelines.reclaim import reclaim
from factmill.pipelines.runs import list_rejects, list_runs
from factmill.pipelines.store import lock, open_version
from factmill.pipelines.store.layout import Store
from factmill.pipelines.store.lock import writing

HOLDER = """
import sys
from factmill.pipelines.store.lock import writing
from factmill.pipelines.store.layout import Store
with writing(Store(None, sys.argv[1]), 300):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def shared(spark, tmp_path):
    """A knowledge base's URL on a Hadoop file system that is not `file:`, and that lies in `tmp_path`."""
    name = f"shared{abs(hash(tmp_path))}"
    spark._jsc.hadoopConfiguration().set(f"fs.viewfs.mounttable.{name}.link./data", tmp_path.as_uri())
    return f"viewfs://{name}/data/kb"


def test_a_second_writer_is_refused_until_the_first_has_died(tmp_path):
    store = Store(None, tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as first:
        assert first.stdout.readline() == b"held\n"
        with pytest.raises(BusyError, match="Another run is writing"), writing(store, 300):
            pass
        first.kill()
    with writing(store, 300) as confirm:
        confirm()


def test_a_lease_outlasts_its_length_while_its_writer_lives(spark, shared):
    store = Store(spark, shared)
    with writing(store, 3) as confirm:
        time.sleep(3.5)
        confirm()
        with pytest.raises(BusyError, match=r"lease runs out in \d s"), writing(store, 3):
            pass
    assert store.names("leases") == []


def test_a_dead_writers_lease_blocks_until_it_runs_out(spark, shared, monkeypatch):
    store = Store(spark, shared)
    stalled = lock._Lease(store, 300)
    with pytest.raises(BusyError), writing(store, 300):
        pass
    later = time.time() + 301
    monkeypatch.setattr(time, "time", lambda: later)
    with writing(store, 300) as confirm:
        confirm()
        with pytest.raises(BusyError, match="ran out"):
            stalled.confirm()
    assert store.names("leases") == []


def test_a_knowledge_base_works_on_shared_storage(spark, shared, tmp_path, write_jsonl):
    dump = write_jsonl(tmp_path / "dump.jsonl", [{"text": "Ada Quill was born in Leeds."}, {"text": ""}])
    summary = extract(spark, dump, shared)
    assert (summary.kb, summary.documents, summary.skipped) == (shared, 1, 1)
    assert reclaim(spark, shared).kept == [1]
    assert [row.document for row in open_version(spark, shared).support.collect()]
    assert [row["reason"] for row in list_rejects(spark, shared)] == ["no text"]
    assert [run["status"] for run in list_runs(spark, shared)] == ["succeeded"]
