import json

import pytest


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
