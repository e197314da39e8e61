"""Ordinary mishaps, each against a copy of one small knowledge base."""

import gzip
import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from factmill.conf.errors import BusyError, FactmillError, UsageError
from factmill.conf.settings import load_settings
from factmill.jobs.cli import main
from factmill.jobs.common.building import summary_lines
from factmill.models.architectures import ARCHITECTURES
from factmill.pipelines.build import evidence, remember
from factmill.pipelines.extract import extract
from factmill.pipelines.load import load
from factmill.pipelines.runs import list_runs
from factmill.pipelines.sources import list_sources
from factmill.pipelines.store import layout, lock, open_version
from factmill.pipelines.store.queries import read

PEOPLE = [f"{name} Quill" for name in "Ada Bram Cora Dirk Edda Finn Gina Hugo".split()]
DOCUMENTS = [{"id": name, "text": f"{name} was born in Leeds. {name} grew up in York."} for name in PEOPLE]
BIRTHS = {(name, "Leeds"): 1 for name in PEOPLE}
TABLES = ("entities", "support", "facts")
RECORD = {"document": "r", "head": "Ivo Marsh", "relation": "P19", "tail": "Hull"}


@pytest.fixture(scope="module")
def model(toy_model):
    return toy_model(threshold=0.7)


@pytest.fixture(scope="module")
def project(spark, tmp_path_factory, write_jsonl, model):
    folder = tmp_path_factory.mktemp("project")
    write_jsonl(folder / "release-1" / "a.jsonl", DOCUMENTS[:4])
    write_jsonl(folder / "release-1" / "b.jsonl", DOCUMENTS[4:])
    (folder / "current").symlink_to("release-1")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        extract(spark, "current", "kb", model=model)
    return folder


@pytest.fixture
def kb(project, tmp_path, monkeypatch):
    """The knowledge base of a copy of the project, which is the working folder."""
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "moved", symlinks=True))
    return tmp_path / "moved" / "kb"


def test_the_summary_names_the_text_column_that_was_chosen(spark, kb, write_jsonl):
    reply = {"message": "ok", "results": [{"id": "a", "body": "Ivo Marsh was born in Hull."}]}
    summary = extract(spark, write_jsonl(kb.with_name("reply.json"), [reply]), kb)
    assert (summary.added, summary.text_columns) == (1, ["body"])
    assert "Text column: body" in summary_lines(summary)[1]


def test_a_moved_project_and_a_switched_link_continue_their_source(spark, project, kb, facts_in, write_jsonl):
    write_jsonl(kb.with_name("release-2") / "all.jsonl", [*DOCUMENTS[2:], {"id": "Ada Quill", "text": "It rained."}])
    kb.with_name("current").unlink()
    kb.with_name("current").symlink_to("release-2")
    summary = extract(spark, "current", "kb", prune=True)
    assert (summary.added, summary.changed, summary.removed, summary.extracted) == (0, 1, 1, 1)
    assert (summary.facts_added, summary.facts_removed, summary.facts_changed) == (0, 2, 0)
    assert list_sources(None, kb) == {str(project / "current"): 7}
    assert facts_in(kb) == {(name, "Leeds"): 1 for name in PEOPLE[2:]}


def test_a_repeated_source_is_refused_unless_it_is_named_and_can_be_dropped(spark, project, kb, contents, capsys):
    source, copy = project / "current", shutil.copytree("release-1", "elsewhere")
    with pytest.raises(UsageError, match=f"8 of the 8 new documents are already in .* give --source {source};"):
        extract(spark, copy, kb)
    assert extract(spark, copy, kb, source="twin").documents == 16

    assert main(["sources", "--kb", "kb", "--json"]) == 0
    listed = [*map(json.loads, capsys.readouterr().out.splitlines())]
    assert listed == [{"source": str(source), "documents": 8}, {"source": "twin", "documents": 8}]
    assert main(["sources", "--kb", "kb", "--drop", "tin"]) == 2
    assert main(["sources", "--kb", "kb", "--drop", "twin"]) == 0
    assert "8 removed" in capsys.readouterr().out
    assert contents(kb) == contents(kb, 1)
    assert main(["sources", "--kb", "kb", "--drop", str(source)]) == 0
    assert "Facts: 8 removed" in capsys.readouterr().out
    assert (list_sources(None, kb), any(contents(kb).values())) == ({}, False)


@pytest.mark.parametrize("mishap", ["moved into a cut shard", "a linked folder is away", "rejected by its id"])
def test_prune_holds_what_may_be_in_a_part_that_was_not_read(spark, kb, write_jsonl, mishap):
    folder = kb.with_name("release-1")
    write_jsonl(folder / "a.jsonl", DOCUMENTS[1:4])
    if mishap == "moved into a cut shard":
        (folder / "c.jsonl.gz").write_bytes(gzip.compress(json.dumps(DOCUMENTS[0]).encode())[:30])
    elif mishap == "a linked folder is away":
        (folder / "mounted").symlink_to("nowhere")
    else:
        write_jsonl(folder / "c.jsonl", [DOCUMENTS[0] | {"text": 7}])
    summary = extract(spark, "current", "kb", prune=True)
    assert (summary.held, summary.removed, summary.published) == (1, 0, False)


def test_prune_removes_most_of_a_source_only_by_force(spark, kb, write_jsonl):
    write_jsonl(kb.with_name("release-1") / "a.jsonl", DOCUMENTS[:2])
    (kb.with_name("release-1") / "b.jsonl").unlink()
    with pytest.raises(UsageError, match=r"6 of the 8 documents .* --force-prune"):
        extract(spark, "current", "kb", prune=True)
    assert extract(spark, "current", "kb", force_prune=True).removed == 6


def test_load_keeps_the_extracted_facts_under_a_new_floor(spark, kb, facts_in, write_jsonl):
    records = write_jsonl(kb.with_name("records.jsonl"), [RECORD])
    summary = load(spark, records, kb, settings=load_settings(["model.floor=0.05"]))
    assert (summary.extracted, facts_in(kb)) == (8, BIRTHS | {("Ivo Marsh", "Hull"): 1})


def test_a_document_that_failed_before_a_load_is_still_taken_up(spark, kb, facts_in, write_jsonl, monkeypatch):
    class Mended(evidence.ModelTask):
        def __call__(self, batches):
            import pyarrow.compute as pc

            clear = (b.set_column(2, "text", pc.replace_substring(b["text"], "garbled", "cleared")) for b in batches)
            return super().__call__(clear)

    dump = write_jsonl(kb.with_name("more.jsonl"), [{"text": "Jo Fenn was born in Ely. The rest is garbled."}])
    assert extract(spark, dump, kb).failed == 1
    assert load(spark, write_jsonl(kb.with_name("records.jsonl"), [RECORD]), kb).failed == 1
    monkeypatch.setattr(evidence, "ModelTask", Mended)
    summary = extract(spark, [], kb)
    assert (summary.published, summary.failed, ("Jo Fenn", "Ely") in facts_in(kb)) == (True, 0, True)


def test_new_rules_make_a_run_do_more_and_say_so(spark, kb, monkeypatch):
    monkeypatch.setattr(remember, "NAME_RULES", remember.NAME_RULES + 1)
    summary = extract(spark, "current", kb)
    assert (summary.upgraded, summary.extracted) == (["names"], 0)
    assert set(open_version(None, kb).manifest.folders) == {f"graphs/2/{t}" for t in TABLES}

    joint = ARCHITECTURES["joint"]
    monkeypatch.setitem(ARCHITECTURES, "joint", replace(joint, rules=joint.rules + 1))
    summary = extract(spark, "current", kb)
    assert (summary.upgraded, summary.extracted) == (["extractor"], 8)
    assert any("the model read every document again" in line for line in summary_lines(summary))


def test_the_threshold_is_the_models_until_the_user_gives_one(spark, kb, model, toy_model, facts_in):
    assert (open_version(None, kb).min_confidence, facts_in(kb)) == (0.7, BIRTHS)
    lenient = toy_model(threshold=0.5)
    assert extract(spark, [], kb, model=lenient).facts == 16

    defaults = load_settings()
    strict = replace(defaults, graph=replace(defaults.graph, min_confidence=0.85))
    assert extract(spark, [], kb, settings=strict).facts == 8
    assert not extract(spark, [], kb, model=lenient).published
    assert open_version(None, kb).min_confidence == 0.85


@pytest.mark.parametrize("folder", ["documents", *(f"graphs/1/{table}" for table in TABLES)])
@pytest.mark.parametrize("damage", ["is missing", "has 9 bytes"])
def test_a_version_that_lacks_a_part_is_refused(kb, folder, damage):
    part = min((kb / folder).glob("part-*"))
    part.unlink() if damage == "is missing" else part.write_bytes(part.read_bytes()[:9])
    with pytest.raises(UsageError, match=f"Version 1 of .* is damaged: {folder}/{part.name} {damage}"):
        open_version(None, kb)


def test_a_run_derives_lost_tables_again_but_builds_on_no_lost_documents(spark, kb, facts_in):
    min(kb.glob("graphs/1/entities/part-*")).unlink()
    assert extract(spark, "current", kb).published
    assert facts_in(kb) == BIRTHS
    for folder in ("evidence/_delta_log", "documents"):
        shutil.move(kb / folder, "away")
        with pytest.raises(UsageError, match=f"damaged: {folder}"):
            extract(spark, "current", kb)
        shutil.move("away", kb / folder)


def test_a_version_that_is_reclaimed_while_it_is_read_says_so(spark, kb):
    plain, with_spark = open_version(None, kb), open_version(spark, kb)
    (kb / "versions" / "1.json").unlink()
    min(kb.glob("graphs/1/facts/part-*")).unlink()
    for reader in (lambda: read(plain, "facts", ["weight"]), lambda: plain.dataset("facts"), lambda: with_spark.facts):
        with pytest.raises(UsageError, match="removed by `factmill reclaim` while it was being read"):
            reader()


@pytest.mark.parametrize("damaged", ["t", "yot"])
def test_naming_the_model_mends_its_damaged_copy(spark, kb, model, damaged):
    [weights] = kb.glob("models/*/weights.safetensors")
    weights.write_text(damaged)
    if damaged == "t":
        with pytest.raises(UsageError, match=r"weights\.safetensors is missing or cut short.*--model"):
            extract(spark, [], kb, settings=load_settings(["model.floor=0.2"]))
    assert not extract(spark, [], kb, model=model).published
    assert weights.read_text() == "toy"


def test_a_full_disk_gets_one_line(spark, kb, monkeypatch):
    def fill(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(layout.Store, "write_parquet", fill)
    with pytest.raises(FactmillError, match=r"^A disk is full.*factmill reclaim"):
        extract(spark, "current", kb)
    assert list_runs(None, kb)[-1]["status"] == "failed"


def test_an_executor_with_its_own_disk_commits_nothing(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "is_cluster", lambda _: True)
    store = layout.Store(spark, tmp_path)
    with pytest.raises(Exception, match="does not see"):  # There is no stamp yet, as on such a disk.
        store.write_delta(spark.range(3), "evidence", "append")
    assert store.delta_version("evidence") is None
    store.stamp()
    store.write_delta(spark.range(3), "evidence", "append")
    assert store.read_delta("evidence").count() == 3


def test_a_lease_that_runs_out_while_the_model_reads_commits_nothing(spark, kb, monkeypatch):
    spark._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.leased.link./data", kb.parent.as_uri())
    monkeypatch.setenv("XDG_CACHE_HOME", str(kb.with_name("cache")))
    tasks, make_task = [], evidence._model_task

    def confirm(_lease):
        if tasks and tasks[0].texts.value:
            raise BusyError("ran out")

    monkeypatch.setattr(evidence, "_model_task", lambda *given: tasks.append(make_task(*given)) or tasks[0])
    monkeypatch.setattr(lock._Lease, "confirm", confirm)
    with pytest.raises(BusyError):
        extract(spark, [], "viewfs://leased/data/kb", settings=load_settings(["model.floor=0.2"]))
    assert layout.Store(None, kb).delta_version("evidence") == 0


def test_dataframes_are_read_as_files_are(spark, project, kb, contents):
    frame = spark.createDataFrame([(d["id"], d["text"], 1) for d in DOCUMENTS], "ID string, Words string, `a.b` int")
    with pytest.raises(UsageError, match="Cannot read the DataFrame: no text column among the columns ID, Words"):
        extract(spark, frame, kb, source="table")
    summary = extract(spark, frame, kb, source=str(project / "current"), prune=True, text_column="words")
    assert (summary.unchanged, summary.extracted, summary.facts_removed) == (8, 0, 0)

    more = {"qualifiers": {"role": "heir"}, "Since": 1961, "note": "x", "title": "Ivo", "url": "https://example.org/"}
    records = [RECORD | more | {"document_date": "2020-01-02"}]
    summary = load(spark, spark.createDataFrame(records), kb, source="table", qualifier_columns=["since"])
    assert (summary.added, summary.left_out) == (1, ["note"])

    records = [RECORD | more | {"document_date": "2021-03-04T10:00:00Z"}]
    summary = load(spark, spark.createDataFrame(records), kb, source="table")
    assert (summary.changed, summary.metadata_changed, summary.extracted) == (1, 1, 0)
    assert (summary.facts_added, summary.facts_removed, summary.facts_changed) == (0, 0, 1)
    tables = contents(kb)
    [document] = (row for row in tables["documents"] if row["source"] == "table")
    [support] = (row for row in tables["support"] if row["source"] == "table")
    assert (document["title"], document["date"], document["url"]) == ("Ivo", "2021-03-04", "https://example.org/")
    assert (support["document_date"], support["qualifiers"]) == ("2021-03-04", '{"role": "heir", "since": 1961}')


@pytest.mark.parametrize("job", [extract, load])
def test_an_input_of_a_wrong_type_is_refused(spark, tmp_path, job):
    wrong = {"pandas.DataFrame": pd.DataFrame(DOCUMENTS), "type dict": DOCUMENTS, "NoneType": None}
    for message, inputs in (wrong | {"Give source=NAME": spark.range(1)}).items():
        with pytest.raises(UsageError, match=message):
            job(spark, inputs, tmp_path / "kb")
    assert not list(tmp_path.iterdir())
