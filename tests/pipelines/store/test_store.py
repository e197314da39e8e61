import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from factmill.conf.errors import UsageError
from factmill.models.architectures import ARCHITECTURES
from factmill.pipelines import reclaim
from factmill.pipelines.extract import extract
from factmill.pipelines.load import load
from factmill.pipelines.runs import list_runs
from factmill.pipelines.store import open_version
from factmill.pipelines.store.arrow import arrow_schema
from factmill.pipelines.store.layout import Store
from factmill.pipelines.store.queries import read
from factmill.pipelines.store.version import TABLES

#: Made by the first release, with `load --source people` of one record: d1, Ada Quill, P19, Leeds. Never remake it.
LOADED = Path(__file__).with_name("format-1.zip")
#: Made by the first release, with `extract news --min-confidence 0.5` of `NEWS`, a seed base that has Marta Velling,
#: and overrides that drop Liv Haugerud's birth. Of the model's copy it has only the manifest: the weights are 60 MB.
EXTRACTED = Path(__file__).with_name("format-1-extracted.zip")
NEWS = [
    {"id": "d1", "text": "Marta Velling is an Estonian chemist. She was born in Tartu."},
    {"id": "d2", "text": "Henrik Solvang was a Norwegian engineer. He was born in Bergen."},
    {"id": "d3", "text": "Liv Haugerud is a Norwegian actress. She was born in Trondheim."},
]
BIRTHS = {("Marta Velling", "Tartu"), ("Henrik Solvang", "Bergen"), ("Liv Haugerud", "Trondheim")}


@pytest.fixture
def kb(tmp_path, monkeypatch):
    # Without weights, the texts cannot be read again under a later release's rules.
    monkeypatch.setitem(ARCHITECTURES, "joint", replace(ARCHITECTURES["joint"], rules=1))
    shutil.unpack_archive(EXTRACTED, tmp_path / "kb")
    return tmp_path / "kb"


def stamp(kb):
    return json.loads((kb / "factmill.json").read_text())["format"]


def test_loaded_records_of_format_1_keep_their_hash(spark, tmp_path, contents, facts_in, write_jsonl):
    kb = tmp_path / "kb"
    shutil.unpack_archive(LOADED, kb)
    assert facts_in(kb) == {("Ada Quill", "Leeds"): 1}
    assert open_version(None, kb).schema["P19"].label == "place of birth"

    fact = {"head": "Ada Quill", "relation": "P19", "tail": "Leeds"}
    records = [fact | {"document": "d1"}, fact | {"document": "d2", "document_date": "2020"}]
    summary = load(spark, write_jsonl(tmp_path / "more.jsonl", records), kb, source="people")
    assert (summary.version, summary.unchanged, summary.added) == (2, 1, 1)
    assert facts_in(kb) == {("Ada Quill", "Leeds"): 2}
    # One file of this table is of each format.
    dates = read(open_version(None, kb), "documents", ["id", "date"]).sort_by("id")["date"].to_pylist()
    assert dates == [row["date"] for row in contents(kb)["documents"]] == [None, "2020"]
    assert [run["status"] for run in list_runs(None, kb)] == ["succeeded", "succeeded"]


def test_format_1_opens_whole_with_null_in_the_newer_columns(spark, kb):
    plain, with_spark = open_version(None, kb), open_version(spark, kb)
    assert list(plain.sources.values()) == list(with_spark.sources.values()) == [3]
    for table, schema in TABLES.items():
        rows = plain.dataset(table).to_table()
        assert rows.schema == to_arrow_schema(StructType.fromDDL(schema)) == arrow_schema(schema)
        assert rows.num_rows > 0
        assert read(plain, table, rows.column_names) == rows
        in_spark = getattr(with_spark, table).toArrow().to_pylist()
        assert sorted(in_spark, key=repr) == sorted(rows.to_pylist(), key=repr)
    assert set(plain.dataset("support").to_table()["qualifiers"].to_pylist()) == {None}
    assert stamp(kb) == 1


def test_format_1_is_refused_without_a_part_of_its_facts(kb):
    part = min(kb.glob("graphs/1/facts/part-*"))
    shutil.copy(part, part.with_name("part-copy"))
    with pytest.raises(UsageError, match="facts in place of 5"):
        open_version(None, kb)
    shutil.rmtree(part.parent)
    with pytest.raises(UsageError, match="facts has no files"):
        open_version(None, kb)


def test_format_1_migrates_without_its_input_and_is_then_pruned(
    spark, kb, contents, facts_in, write_jsonl, monkeypatch
):
    old = contents(kb)
    summary = extract(spark, [], kb)
    assert (summary.version, summary.extracted, summary.upgraded, stamp(kb)) == (2, 0, ["format", "names"], 2)
    assert (contents(kb, 1), contents(kb)["documents"]) == (old, old["documents"])
    assert BIRTHS - facts_in(kb).keys() == {("Liv Haugerud", "Trondheim")}
    assert "https://example.org/marta" in {row["seed_iri"] for row in contents(kb)["entities"]}
    remembered = open_version(None, kb).manifest.remembered
    assert (remembered.min_confidence, remembered.threshold_given) == (0.5, True)

    write_jsonl(kb.with_name("release-2") / "a.jsonl", NEWS[::2])
    kb.with_name("news").symlink_to("release-2")
    monkeypatch.chdir(kb.parent)
    summary = extract(spark, "news", "kb", prune=True)
    assert (summary.unchanged, summary.removed, summary.documents, summary.upgraded) == (2, 1, 2, [])
    assert BIRTHS & facts_in(kb).keys() == {("Marta Velling", "Tartu")}


def test_a_migration_that_is_killed_between_two_stamps_loses_nothing(kb, contents):
    old = contents(kb)
    (kb / "factmill.next.json").write_text('{"format": 2}')
    (kb / "factmill.json").unlink()
    assert contents(kb) == old
    Store(None, kb).stamp()
    assert (stamp(kb), list(kb.glob("factmill.*"))) == (2, [kb / "factmill.json"])


def test_reclaim_goes_by_the_age_of_files_since_a_folder_on_s3_has_none(kb):
    for name in ("killed", "running"):
        (kb / "sync" / f".{name}.tmp" / "graph").mkdir(parents=True)
        (kb / "sync" / f".{name}.tmp" / "graph" / "part-0").touch()
    os.utime(kb / "sync" / ".killed.tmp" / "graph" / "part-0", (0, 0))
    store = Store(None, kb)
    reclaim._remove_folders(store, [store.latest()])
    assert [path.name for path in (kb / "sync").iterdir()] == [".running.tmp"]
