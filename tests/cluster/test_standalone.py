"""`extract` on a real cluster gives what it gives on one machine: on S3, with an executor killed, and with GPUs."""

import itertools
import json
import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace

import pyoxigraph
import pytest

from factmill.pipelines.export import export
from factmill.pipelines.extract import extract

INPUT, KB, GRAPH = "s3a://corpus/news", "s3a://corpus/kb", "s3a://corpus/graph.nt"
EXTRACT = ("extract", INPUT, "--kb", KB, "--source", "news", "--prune", "--export", GRAPH)
FIRST = ["Ada", "Bram", "Cora", "Dirk", "Edda", "Finn"]
LAST = ["Quill", "Oakeshott", "Finchley", "Vanstone", "Moorcroft"]
#: Enough text for several tasks of the model.
DIARY = "It rained all week, so the shutters stayed closed and nobody went down to the river. " * 40
#: On a worker, a model that is asked for on a card runs on the processor, and notes each batch's cards.
MADE_UP_CARDS = """
import json, os, types
from factmill.models.folder import ModelFolder

def load(self, threads, gpu, *_, load=ModelFolder.load):
    model = load(self, threads)

    def extract(*arguments):
        from pyspark import TaskContext
        note = {"used": gpu, "given": TaskContext.get().resources()["gpu"].addresses, "pid": os.getpid()}
        with open(os.path.join(os.path.dirname(__file__), "cards.jsonl"), "a") as notes:
            print(json.dumps(note), file=notes)
        return model.extract(*arguments)

    return types.SimpleNamespace(extract=extract)

ModelFolder.load = load
"""


def biographies(names, town):
    return [{"id": name, "text": f"{name} is an English painter. {DIARY}{name} was born in {town}."} for name in names]


@pytest.fixture(scope="module")
def local(spark, cluster, write_jsonl):
    """Two nights' inputs, and the knowledge base that one machine makes of them."""
    names = [*map(" ".join, itertools.product(FIRST, LAST))]
    nights = [biographies(names, "Leeds"), biographies(names[2:], "Leeds") + biographies(names[:1], "York")]
    found = SimpleNamespace(nights=[cluster.shared / "monday", cluster.shared / "tuesday"], kb=cluster.private / "one")
    for folder, records in zip(found.nights, nights, strict=True):
        write_jsonl(folder / "people.jsonl", records)
        (folder / "bruit.txt").write_text(
            "Il pleut depuis une semaine, et personne ne veut plus descendre au village pour acheter du pain."
        )
        (folder / "page.html").write_text("<p>Halcyon Mills, which is based in Bradford, was founded by Tariq Osei.")
        extract(spark, folder, found.kb, source="news", prune=True)
    export(spark, found.kb, cluster.private / "one.nt")
    return found


@pytest.fixture(scope="module")
def driver(cluster, s3):
    """Return a function that calls one in driver.py."""
    settings = s3 | {"spark.executor.cores": 1, "spark.cores.max": 2}
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(cluster.private / "socket"))
        server.listen()
        server.settimeout(300)
        with cluster.submit(
            Path(__file__).with_name("driver.py"), [server.getsockname()], settings, *cluster.shipping
        ) as process:
            connection = Connection(server.accept()[0].detach())

            def call(name, *arguments):
                connection.send((name, arguments))
                assert connection.poll(600), process.log.read_text()
                if isinstance(answer := connection.recv(), Exception):
                    raise answer
                assert "s3cret" not in f"{answer} {process.log.read_text()}"
                return answer

            yield call


def run(driver, *arguments):
    code, out, err = driver("command", *arguments, "--json")
    assert code == 0, err
    return [json.loads(line) for line in out.splitlines()]


def download(driver, url, folder):
    driver("download", url, folder / Path(url).name)
    return folder / Path(url).name


@pytest.fixture(scope="module")
def built(cluster, driver, local):
    """The summary of the first night's run on S3, which loses an executor while that runs the model."""
    driver("copy", local.nights[0], INPUT)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, driver, *EXTRACT)
        cluster.model_executor(running).kill()
        return running.result()[0]


def test_executors_have_only_what_is_shipped(cluster, driver):
    first, second = driver("look_around", cluster.hidden)
    assert first["home"] != second["home"]
    for executor in (first, second):
        assert "/environment.tar/packages/factmill/" in executor["factmill"]
        assert (executor["installed"], executor["seen"], executor["offline"]) == ([], [], "1")
    packed = {path.name for path in (cluster.clone / "dist" / "packages").iterdir()}
    assert "onnxruntime" in packed
    assert not packed & {"torch", "nvidia", "pyspark"}


def test_a_killed_executor_changes_nothing(cluster, driver, built, local, contents, tmp_path):
    assert any("finished with state EXITED" in worker.log.read_text() for worker in cluster.workers)
    assert (built["documents"], built["skipped"], built["failed"], built["facts"] > 30) == (31, 1, 0, True)
    kb = download(driver, KB, tmp_path)
    assert contents(kb) == contents(local.kb, 1)


def test_a_knowledge_base_on_s3_is_refreshed_read_and_reclaimed(cluster, driver, built, local, contents, tmp_path):
    code, _, message = driver("second_writer", KB, *EXTRACT)
    assert (code, "Another run is writing" in message) == (3, True)

    driver("copy", local.nights[1], INPUT)
    [refreshed] = run(driver, *EXTRACT)
    assert [refreshed[name] for name in ("version", "changed", "removed", "extracted")] == [2, 1, 1, 1]
    exported = download(driver, GRAPH, tmp_path)
    assert exported.read_text() == (cluster.private / "one.nt").read_text()
    assert "York" in {triple.object.value for triple in pyoxigraph.parse(path=exported)}
    [again] = run(driver, *EXTRACT[:-2])
    assert (again["published"], again["extracted"]) == (False, 0)

    assert [record["status"] for record in run(driver, "runs", "--kb", KB)] == ["succeeded"] * 3
    assert [row["reason"] for row in run(driver, "rejects", "--kb", KB)] == ["not English (fr)"]
    assert "Ada Quill was born in York." in str(run(driver, "show", "ada quill", "--kb", KB))
    assert run(driver, "reclaim", "--kb", KB, "--keep", 1)[0]["removed"] == [1]

    for secret in ("s3a://key:s3cret/x@corpus/news", "https://127.0.0.1/news?signature=s3cret"):
        assert driver("command", "extract", secret, "--kb", KB)[0] == 2
    kb = download(driver, KB, tmp_path)
    assert contents(kb) == contents(local.kb)
    assert not [*kb.glob("leases/*"), *kb.glob("staging/*"), *kb.glob("graphs/1")]
    assert not any(b"s3cret" in path.read_bytes() for path in kb.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("kb", "cause"), [("s3a://locked/kb", "its credentials"), ("s3a://key:s3cret/x@corpus/kb", "holds a password")]
)
def test_wrong_credentials_are_refused_and_not_shown(driver, kb, cause):
    code, _, message = driver("command", "runs", "--kb", kb)
    assert (code, cause in message) == (2, True), message


def test_a_path_that_only_the_driver_has_is_refused(cluster, driver, local, write_jsonl):
    private = write_jsonl(cluster.private / "dump.jsonl", biographies(["Ada Quill"], "Leeds"))
    for unseen, arguments in {
        private: ("extract", private, local.nights[0], "--kb", cluster.shared / "unread"),
        cluster.private / "kb": ("extract", local.nights[0], "--kb", cluster.private / "kb"),
        local.kb: ("export", "--kb", local.kb, "--to", cluster.shared / "graph.nt"),
    }.items():
        code, _, message = driver("command", *arguments)
        assert (code, f"does not see {unseen} as the driver does" in message) == (2, True), message
    assert "to a disk of its own" in driver("write_unchecked", cluster.private / "late")


def test_each_task_uses_the_card_that_spark_gave_it(cluster, local, contents):
    # To save unpacking it again, the executors find the environment on the shared disk.
    packages = shutil.copytree(cluster.clone / "dist/packages", cluster.shared / "packages", copy_function=os.link)
    (packages / "sitecustomize.py").write_text(MADE_UP_CARDS)
    settings = {"spark.executorEnv.PYTHONPATH": packages, "spark.cores.max": 8}
    gpus = ("--properties-file", "dist/packages/factmill/conf/gpu.conf", "--load-spark-defaults")
    kb, graph = cluster.shared / "kb", cluster.private / "gpu.nt"
    arguments = [local.nights[1], "--kb", kb, "--source", "news", "--export", graph]
    with cluster.submit("jobs/extract.py", arguments, settings, *gpus) as process:
        assert process.wait(600) == 0, process.log.read_text()

    notes = [json.loads(line) for line in (packages / "cards.jsonl").read_text().splitlines()]
    assert all([note["used"]] == note["given"] for note in notes)
    low, high = sorted({note["used"] for note in notes})
    assert (low in "01", high in "23") == (True, True)
    assert len({note["pid"] for note in notes}) > 2, "Tasks share a card."
    assert contents(kb) == contents(local.kb)
    assert graph.read_text() == (cluster.private / "one.nt").read_text()
