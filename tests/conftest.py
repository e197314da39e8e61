import json
import os
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

#: What `.ci/run` cannot install, as the reason of a skip names it.
OUT_OF_REACH = ("a GPU", "shared/data", "the right to make a", "history")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skips((yield))


def _without_skips(report):
    """In CI, fail a test that is skipped for want of something that can be installed."""
    if os.environ.get("CI") and report.skipped and not any(need in str(report.longrepr) for need in OUT_OF_REACH):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def spark():
    """One small, quick session for every test."""
    from factmill.pipelines.session import start_spark

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = start_spark("tests", {"spark.master": "local[2]", "spark.sql.shuffle.partitions": "2"}, small=True)
        yield session
        session.stop()


@pytest.fixture(scope="session")
def contents():
    """Return a function that gives a version's tables as sorted rows, read without Spark."""
    from factmill.pipelines.store import open_version

    def read(kb, version=None):
        found = open_version(None, kb, version)
        rows = {name: found.dataset(name).to_table() for name in ("documents", "entities", "support", "facts")}
        rows["documents"] = rows["documents"].drop_columns("file")
        return {name: sorted(table.to_pylist(), key=repr) for name, table in rows.items()}

    return read


@pytest.fixture(scope="module")
def incremental():
    """In this module, a refresh works through what changed, however small the graph. Give a spy on those that do."""
    from factmill.pipelines.build import derive, edits
    from factmill.pipelines.store import layers

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edits, "FEW_RECORDS", 0)
        patch.setattr(edits, "LARGE_SHARE", 10)
        patch.setattr(layers, "SMALL_LAYER", 0)
        patch.setattr(derive, "ChangeReach", spy := Mock(wraps=derive.ChangeReach))
        yield spy


@pytest.fixture(scope="session")
def copy_checkout():
    """Return a function that copies the project to a folder, without what was built in it."""
    root = Path(__file__).parents[1]

    def unwanted(folder, names):
        built = {"build", "dist", "kb"} if Path(folder) == root else set()
        return built | shutil.ignore_patterns(".*", "*.egg-info", "__pycache__")(folder, names)

    return lambda to: shutil.copytree(root, to, ignore=unwanted)


@pytest.fixture(scope="session")
def write_jsonl():
    def write(path, records):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture(scope="session")
def name_finder(tmp_path_factory):
    """A spaCy folder that needs no trained model: two capitalised words are a person, and one is a place."""
    nlp = pytest.importorskip("spacy").blank("en")
    capitalised = {"IS_TITLE": True}
    patterns = [{"label": "PERSON", "pattern": [capitalised] * 2}, {"label": "GPE", "pattern": [capitalised]}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    folder = tmp_path_factory.mktemp("name finder")
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def facts_in(contents):
    """Return a function that gives the weight of each fact by the names of its ends."""

    def read(kb, version=None):
        tables = contents(kb, version)
        names = {row["id"]: row["name"] for row in tables["entities"]}
        return {(names[row["head_id"]], names[row["tail_id"]]): row["weight"] for row in tables["facts"]}

    return read


@pytest.fixture(scope="module")
def toy_model(tmp_path_factory):
    """Return a function that makes a model with a given threshold. In this module every model reads by one pattern.

    "Ada Quill was born in Leeds" gives P19 at 0.9, "grew up in" at 0.6, and "once saw" at 0.2. It fails on "garbled".
    """
    from factmill.models.architectures import ARCHITECTURES
    from factmill.models.folder import WEIGHTS, write_manifest
    from factmill.pipelines.build import evidence

    def read(_path, documents, settings, *_):
        import re

        from factmill.models.records import Evidence

        confidences = {"was born in": 0.9, "grew up in": 0.6, "once saw": 0.2}
        pattern = re.compile(rf"((?:[A-Z]\w+ )?[A-Z]\w+) ({'|'.join(confidences)}) (\w+)\.")

        def record(match):
            head, tail = (match[1], "Person", match[1], match.span(1)), (match[3], "Place", match[3], match.span(3))
            return Evidence(match[0], [match.span()], "P19", *head, *tail, confidences[match[2]], "asserted")

        def records(text):
            return [found for found in map(record, pattern.finditer(text)) if found.confidence >= settings.floor]

        return ["garbled" if "garbled" in document.text else records(document.text) for document in documents]

    class Toy(evidence.ModelTask):
        def __call__(self, batches):
            from unittest.mock import patch

            with patch("factmill.udfs.evidence.extract_documents", read):
                yield from super().__call__(batches)

    def make(threshold=0.8):
        folder = tmp_path_factory.mktemp("toy")
        for name in (WEIGHTS, *ARCHITECTURES["joint"].runtime.COMPILED):
            (folder / name).write_text("toy")
        return write_manifest(folder, "joint", {}, [WEIGHTS], threshold=threshold).path

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evidence, "ModelTask", Toy)
        yield make


@pytest.fixture
def no_cached_answers(tmp_path_factory, monkeypatch):
    """Give teachers a new folder for their answers, and return it."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("factmill.models.teaching.answers.cache_folder", lambda: folder)
    return folder / "answers"
