import shutil
from pathlib import Path

from factmill.pipelines.load import load
from factmill.pipelines.runs import list_runs
from factmill.pipelines.store import open_version

#: Made by the first release, with `load --source people` of one record: d1, Ada Quill, P19, Leeds. Never remake it.
FORMAT_1 = Path(__file__).with_name("format-1.zip")


def test_a_knowledge_base_in_format_1_opens_and_refreshes(spark, tmp_path, contents, write_jsonl):
    kb = tmp_path / "kb"
    shutil.unpack_archive(FORMAT_1, kb)
    old = contents(kb)
    assert sorted(entity["name"] for entity in old["entities"]) == ["Ada Quill", "Leeds"]
    assert open_version(None, kb).schema["P19"].label == "place of birth"

    fact = {"head": "Ada Quill", "relation": "P19", "tail": "Leeds"}
    records = write_jsonl(tmp_path / "more.jsonl", [fact | {"document": "d1"}, fact | {"document": "d2"}])
    summary = load(spark, records, kb, source="people")
    assert (summary.version, summary.unchanged, summary.added, summary.changed_ids) == (2, 1, 1, 0)
    assert contents(kb)["facts"] == [old["facts"][0] | {"weight": 2, "documents": 2}]
    assert [run["status"] for run in list_runs(None, kb)] == ["succeeded", "succeeded"]
