"""Files that have not changed are not read again, and the result is as if they were."""

import os

import pytest

from factmill.pipelines import extract as extracting
from factmill.pipelines import load as loading
from factmill.pipelines.build import documents, reading
from factmill.pipelines.reclaim import reclaim
from factmill.pipelines.runs import list_rejects
from factmill.pipelines.store import open_version


@pytest.fixture
def files_read(monkeypatch):
    """The names of the files in each reading. Every input counts as large."""
    names = []
    monkeypatch.setattr(reading, "is_little", lambda _: False)
    for reader in (extracting._Reader, loading._Reader):

        def stage(self, files, *rest, real=reader.stage):
            names.append([file.name for file in files])
            return real(self, files, *rest)

        monkeypatch.setattr(reader, "stage", stage)
    return names


def test_extract_reads_only_what_it_needs(spark, tmp_path, write_jsonl, toy_model, facts_in, files_read, monkeypatch):
    def born(name, town):
        return {"id": name, "text": f"{name} Quill was born in {town}."}

    def run(**options):
        files_read.clear()
        return extracting.extract(spark, tmp_path / "in", kb, prune=True, **options)

    kb, others = tmp_path / "kb", [born(name, "Hull") for name in "Cy Di Ed Flo Gus Hal Ida Jo".split()]
    monkeypatch.setattr(documents, "_FEWEST_ROWS", 1)
    edited = write_jsonl(tmp_path / "in" / "a.jsonl", [born("Ada", "York")])
    write_jsonl(tmp_path / "in" / "b.jsonl", [born("Bo", "Ely"), {"id": "blank", "text": ""}])
    write_jsonl(tmp_path / "in" / "c.jsonl", others)
    run(model=toy_model())
    again = run()
    assert (files_read, again.unchanged, again.skipped, again.published) == ([], 10, 1, False)

    status = edited.stat()
    write_jsonl(edited, [born("Ada", "Bath")])
    os.utime(edited, ns=(status.st_atime_ns, status.st_mtime_ns))
    summary = run()
    assert (files_read, summary.changed, summary.unchanged, summary.removed) == ([["a.jsonl"]], 1, 9, 0)
    assert [row["id"] for row in list_rejects(None, kb)] == ["blank"]
    old, new = (set(open_version(None, kb, number).manifest.files["documents"]) for number in (1, 2))
    assert (len(old - new), len(new - old)) == (1, 1)

    # A second text for an id renames the first, so that one's file is needed too.
    write_jsonl(edited, [born("Bo", "Rye")])
    summary = run()
    assert (files_read, summary.duplicates, summary.removed) == ([["a.jsonl"], ["a.jsonl", "b.jsonl"]], 2, 1)
    assert {town for name, town in facts_in(kb) if name in ("Ada Quill", "Bo Quill")} == {"Ely", "Rye"}

    assert not run(reread=True).published
    assert files_read == [["a.jsonl", "b.jsonl", "c.jsonl"]]
    monkeypatch.setattr("factmill.pipelines.store.compaction._FEW_FILES", 2)
    facts = facts_in(kb)
    reclaim(spark, kb, keep=1)
    assert (facts_in(kb), len([*kb.glob("documents/*.parquet")])) == (facts, 1)
    assert not [path for path in kb.rglob("*.parquet") if b"Ada" in path.read_bytes()]

    # Without a part of the catalogue, documents would seem to have gone.
    min(kb.glob("inputs/*/part-*")).unlink()
    summary = run()
    assert (files_read, summary.unchanged, summary.removed) == ([["a.jsonl", "b.jsonl", "c.jsonl"]], 10, 0)


def test_load_keeps_the_records_that_a_document_has_in_another_file(spark, tmp_path, write_jsonl, facts_in, files_read):
    def born(document, head, tail, **more):
        return {"document": document, "head": head, "relation": "P19", "tail": tail, **more}

    write_jsonl(tmp_path / "in" / "a.jsonl", [born(1, "Ada Quill", "York")])
    write_jsonl(tmp_path / "in" / "b.jsonl", [born(1, "Bo Oake", "Ely")])
    write_jsonl(tmp_path / "in" / "c.jsonl", [born(2, "Cy Vane", "Rye", note="x")])
    loading.load(spark, tmp_path / "in", tmp_path / "kb")
    write_jsonl(tmp_path / "in" / "a.jsonl", [born(1, "Ada Quill", "Bath")])
    summary = loading.load(spark, tmp_path / "in", tmp_path / "kb")
    assert files_read[1:] == [["a.jsonl"], ["a.jsonl", "b.jsonl"]]
    assert (summary.changed, summary.unchanged, summary.left_out) == (1, 1, ["note"])
    assert facts_in(tmp_path / "kb").keys() == {("Ada Quill", "Bath"), ("Bo Oake", "Ely"), ("Cy Vane", "Rye")}
