import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pyoxigraph
import pyspark
import pytest

from factmill.jobs.cli import COMMANDS, main
from factmill.jobs.common import building
from factmill.pipelines.store.layout import Store
from factmill.pipelines.store.lock import writing

ROOT = Path(__file__).parents[2]
EXAMPLES = str(ROOT / "examples" / "documents")


@pytest.fixture
def refusal(capsys, tmp_path, monkeypatch):
    """Run a command that must fail before Spark starts. Return its exit code and its one line."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(building, "session_for", lambda *_: pytest.fail("Spark was started."))

    def run(*arguments):
        code = main(arguments)
        [line] = capsys.readouterr().err.splitlines()
        return code, line

    return run


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["extract", "nowhere", "--kb", "kb"], "nowhere does not exist"),
        (["extract", "--kb", "kb"], "needs an input"),
        (["extract", EXAMPLES], "required: --kb"),
        (["extract", EXAMPLES, "--kb", ""], "--kb: it is empty"),
        (["extract", EXAMPLES, "--kb", "kb", "--set", "graph.colour=red"], "Unknown setting graph.colour"),
        (["extract", EXAMPLES, "--kb", "kb", "--min-confidence", "high"], "from 0 to 1"),
        (["extract", EXAMPLES, "--kb", "kb", "--base-iri", "not an IRI"], "not an IRI"),
        (["extract", EXAMPLES, "--kb", "kb", "--model", "./nowhere"], "nowhere"),
        (["extract", EXAMPLES, "--kb", "kb", "--export", "graph.xyz"], "graph.xyz"),
        (["extract", EXAMPLES, "--kb", "kb", "--seed-kb", "nowhere.ttl"], "nowhere.ttl"),
        (["extract", EXAMPLES, "--kb", "kb", "--overrides", "nowhere.csv"], "nowhere.csv"),
        (["extract", EXAMPLES, "--kb", EXAMPLES], "holds other files"),
        (["load", "nowhere.jsonl", "--kb", "kb", "--prune"], "does not exist"),
        (["export", "--kb", "kb", "--to", "graph.ttl"], "no knowledge base"),
        (["runs", "--kb", "kb"], "no knowledge base"),
        (["reclaim", "--kb", "kb"], "no knowledge base"),
        (["build"], "Unknown command build"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(refusal, tmp_path, arguments, cause):
    code, line = refusal(*arguments)
    assert (code, cause in line) == (2, True), line
    assert not list(tmp_path.iterdir())


def test_missing_java_gets_one_line(refusal, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    code, line = refusal("extract", EXAMPLES, "--kb", "kb")
    assert (code, "Install Java 17" in line) == (2, True)


def test_a_busy_knowledge_base_has_its_own_exit_code(tmp_path, capsys):
    with writing(Store(None, tmp_path), 300):
        assert main(["extract", EXAMPLES, "--kb", str(tmp_path), "--json"]) == 3
    told = json.loads(capsys.readouterr().out)
    assert (told["exit_code"], "Another run is writing" in told["error"]) == (3, True)


def test_a_later_format_is_refused(refusal, tmp_path):
    (tmp_path / "factmill.json").write_text('{"format": 3}')
    assert "Upgrade factmill" in refusal("extract", EXAMPLES, "--kb", ".")[1]


@pytest.mark.parametrize("name", ["predict", "runs", "rejects"])
def test_commands_without_spark_do_not_import_it(name):
    check = f"import sys, factmill.jobs.cli, factmill.jobs.{name}; assert not {{'pyspark', 'torch'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: factmill {name}" in capsys.readouterr().out


def test_the_commands_as_a_scheduler_runs_them(spark, tmp_path, monkeypatch, capsys, write_jsonl):
    def run(*arguments):
        assert main([*arguments, "--kb", "kb"]) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    fact = {"document": "d", "head": "Ada Quill", "relation": "P19", "tail": "Leeds"}
    write_jsonl(tmp_path / "records.jsonl", [fact, fact | {"document": "e", "tail": "Rye"}, {"document": "\x1b[2J"}])
    told = run("load", "records.jsonl")
    assert "2 read (2 new), 1 rejected" in told
    assert "2 facts between 3 entities, from 2 documents" in told
    assert f"version 1 in {tmp_path / 'kb'}" in told
    assert "records.jsonl, line 3, id \\x1b[2J: no head" in run("rejects")

    write_jsonl(tmp_path / "records.jsonl", [fact])
    told = json.loads(run("load", f"../{tmp_path.name}/./records.jsonl", "--prune", "--json", "--export", "new.jsonl"))
    assert (told["version"], told["unchanged"], told["removed"], told["export"]["facts"]) == (2, 1, 1, 1)
    assert "2 facts of version 1" in run("export", "--to", "old.jsonl", "--version", "1")
    assert [json.loads(line)["arguments"]["prune"] for line in run("runs", "--json").splitlines()] == [False, True]
    assert run("runs").splitlines()[2].endswith("records.jsonl --prune")


def test_every_folder_of_code_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    packages = {
        ".".join((package, *path.parent.relative_to(ROOT / top).parts))
        for package, top in listed["package-dir"].items()
        for path in (ROOT / top).rglob("*.py")
    }
    assert packages == set(listed["packages"])


def test_a_wheel_runs_under_spark_submit_on_separate_executors(tmp_path, copy_checkout):
    source, site, empty = tmp_path / "source", tmp_path / "site", tmp_path / "empty"
    copy_checkout(source)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([*install, "--target", site, source], check=True)
    empty.mkdir()

    # Executors run what the wheel installed: `-S` leaves out the editable install, and keeps only the libraries.
    libraries = os.pathsep.join([str(site), str(Path(pyoxigraph.__file__).parents[1])])
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{libraries}:$PYTHONPATH" exec "{sys.executable}" -S "$@"\n')
    python.chmod(0o755)
    home = Path(pyspark.__file__).parent
    environment = os.environ | {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13", "PYSPARK_PYTHON": str(python)}
    environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"}
    submit = [home / "bin" / "spark-submit", "--master", "local-cluster[1,2,1024]", site / "factmill/jobs/extract.py"]
    arguments = [EXAMPLES, "--kb", "kb", "--min-confidence", "0.5", "--export", "graph.ttl", "--json"]
    done = subprocess.run([*submit, *arguments], cwd=empty, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert " INFO " not in done.stderr
    summary = json.loads(done.stdout)
    assert (summary["documents"], summary["failed"], summary["facts"] > 10) == (10, 0, True)
    assert "Marta Velling" in {triple.object.value for triple in pyoxigraph.parse(path=empty / "graph.ttl")}
