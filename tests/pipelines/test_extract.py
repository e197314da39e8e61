import io
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from deltalake import DeltaTable

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings
from factmill.models.folder import MANIFEST, find_model
from factmill.pipelines.build import evidence
from factmill.pipelines.extract import extract
from factmill.pipelines.graph import load_graph
from factmill.pipelines.progress import Progress
from factmill.pipelines.runs import list_rejects, list_runs
from factmill.pipelines.store import open_version
from factmill.udfs.parts import PART_BYTES

TEXTS = [
    "Marta Velling is an Estonian chemist. She was born in Tartu, Estonia.",
    "Henrik Solvang (12 June 1949 – 3 February 2021) was a Norwegian engineer. He was born in Bergen, Norway.",
    "Norvane Materials is a company based in Tallinn. It was founded in 1994 by Marta Velling.",
    "Liv Haugerud is a Norwegian actress. She was born in Trondheim and is married to Tomas Aldergrove.",
    "Kadri Rebane was born in Tallinn, Estonia. Rebane is the daughter of Marta Velling.",
    "It rained all day, and nobody came.",
]


def records(texts):
    return [{"id": id, "text": text} for id, text in texts.items()]


def texts_read(kb):
    """Count the times that the model has read each text."""
    rows = DeltaTable(kb / "evidence").to_pyarrow_dataset().to_table().to_pylist()
    return Counter((row["model"], row["hash"]) for row in rows if row["relation"] is None)


def births(kb, *people):
    """Return the span of the place in each stored record of where these people were born."""
    rows = DeltaTable(kb / "evidence").to_pyarrow_dataset().to_table().to_pylist()
    return [row["tail_span"] for row in rows if row["relation"] == "P19" and row["head"] in people]


@dataclass
class Built:
    kb: Path
    summary: object
    progress: str


@pytest.fixture(scope="module")
def built(spark, tmp_path_factory, write_jsonl):
    """A first build, from a dump with every kind of trouble in it."""
    folder = tmp_path_factory.mktemp("built [1]")
    good = [{"key": f"d{at}", "text": text} for at, text in enumerate(TEXTS[:3])]
    twins = [{"key": "twin", "text": TEXTS[3]}, {"key": "twin", "text": TEXTS[4]}]
    dump = write_jsonl(folder / "dump.jsonl", [*good, good[0], {"key": "copy", "text": TEXTS[0]}, *twins])
    dump.write_text('{"key": "broken", "text": \n{"key": "blank", "text": " "}\n' + dump.read_text())
    (folder / "scan.txt").write_bytes(bytes(range(256)) * 8)
    log, given = io.StringIO(), load_settings(["graph.min_confidence=0.3", "read.id_column=key"])
    summary = extract(spark, folder, folder / "kb", source="dump", settings=given, progress=Progress(log))
    return Built(folder / "kb", summary, log.getvalue())


@pytest.fixture
def kb(built, tmp_path):
    """A copy of the first build, beside a copy of its input."""
    return shutil.copytree(built.kb.parent, tmp_path / "copy") / "kb"


def test_a_first_build_accounts_for_all_of_its_input(built):
    summary = built.summary
    assert (summary.version, summary.read, summary.added, summary.documents) == (1, 6, 6, 6)
    assert (summary.rejected, summary.skipped, summary.unreadable, summary.duplicates) == (1, 1, 1, 2)
    assert summary.extracted == 5
    assert set(texts_read(built.kb).values()) == {1}
    rejects = Counter((row["outcome"], row["id"]) for row in list_rejects(None, built.kb) if row["reason"])
    assert rejects == {
        ("rejected", None): 1,
        ("skipped", "blank"): 1,
        ("unreadable", None): 1,
        ("duplicate", "twin"): 2,
    }
    assert "Extracting: 5 of 5 documents" in built.progress


def test_every_span_points_into_the_stored_text(built, contents):
    tables = contents(built.kb)
    texts = {row["id"]: row["text"] for row in tables["documents"]}
    assert sorted(text for id, text in texts.items() if id.startswith("twin#")) == sorted(TEXTS[3:5])
    assert {"d0", "d1", "copy"} <= {row["document"] for row in tables["support"]} <= set(texts)
    for row in tables["support"]:
        for end in ("head", "tail"):
            assert texts[row["document"]][slice(*row[f"{end}_span"])] == row[f"{end}_mention"]


def test_the_graph_frame_has_the_weighted_facts(spark, built):
    graph = load_graph(spark, built.kb)
    found = graph.find("(a)-[e]->(b)").selectExpr("a.name", "e.relation_label", "b.name", "e.weight", "e.documents")
    facts = {tuple(row) for row in found.collect()}
    assert ("Marta Velling", "place of birth", "Tartu", 1, 2) in facts  # One sentence, in two documents.
    assert (len(facts), graph.vertices.count()) == (built.summary.facts, built.summary.entities)


def test_the_same_run_again_changes_nothing_though_its_flags_are_forgotten(spark, built, kb):
    # The first is compared document by document, as its files are elsewhere now. The second is known by its digest.
    for folder, base in ((kb.parent, kb), (built.kb.parent, built.kb)):
        before = texts_read(base)
        summary = extract(spark, folder, base, source="dump")
        assert (summary.published, summary.version, summary.unchanged, summary.extracted) == (False, 1, 6, 0)
        assert (summary.facts, summary.rejected) == (built.summary.facts, 1)
        assert texts_read(base) == before
        assert len(list(list_rejects(None, base))) == 5


def test_a_new_threshold_needs_neither_the_model_nor_the_input(spark, built, kb, contents):
    summary = extract(spark, [], kb, settings=load_settings(["graph.min_confidence=0.9"]))
    assert (summary.version, summary.extracted, summary.documents) == (2, 0, 6)
    strong = [(fact["head_id"], fact["tail_id"]) for fact in contents(kb, 1)["facts"] if fact["confidence"] >= 0.9]
    assert [(fact["head_id"], fact["tail_id"]) for fact in contents(kb)["facts"]] == strong
    assert list_runs(None, kb)[-1]["remembered"]["min_confidence"] == 0.9
    with pytest.raises(UsageError, match=r"model\.floor=0\.01"):
        extract(spark, [], kb, settings=load_settings(["graph.min_confidence=0.01"]))


def test_another_model_reads_every_document_and_is_then_remembered(spark, kb, tmp_path, contents, write_jsonl):
    other = shutil.copytree(find_model().bundle(), tmp_path / "model")
    (other / MANIFEST).write_text((other / MANIFEST).read_text().replace("place of birth", "birthplace"))
    assert extract(spark, [], kb, model=other).extracted == 5
    assert open_version(None, kb).schema["P19"].label == "birthplace"
    assert contents(kb) == contents(kb, 1)

    shutil.rmtree(other)
    summary = extract(spark, write_jsonl(tmp_path / "more.jsonl", records({"d0": TEXTS[5]})), kb)
    assert (summary.added, summary.changed, summary.missing, summary.extracted) == (1, 0, 0, 1)
    assert sorted(Counter(model for model, _ in texts_read(kb)).values()) == [5, 6]


def test_a_document_that_fails_is_listed_and_the_rest_go_on(spark, kb, tmp_path, monkeypatch, write_jsonl):
    class Failing(evidence.ModelTask):
        def __call__(self, batches):
            from unittest.mock import patch

            from factmill.udfs import evidence as worker

            def fail(path, documents, *rest, real=worker.extract_documents):
                results = real(path, documents, *rest)
                return ["too wet" if "rained" in d.text else r for d, r in zip(documents, results, strict=True)]

            with patch.object(worker, "extract_documents", fail):
                yield from super().__call__(batches)

    monkeypatch.setattr(evidence, "ModelTask", Failing)
    # It has three parts, of which the last two fail.
    wet = f"\n{' ' * PART_BYTES}\n".join(
        ["Bo Lind was born in Umeå.", TEXTS[5], f"{TEXTS[5]} Ivo Marsh was born in Hull."]
    )
    dump = write_jsonl(tmp_path / "new.jsonl", records({"wet": wet, "dry": "Ada Quill was born in Leeds."}))
    summary = extract(spark, dump, kb)
    assert (summary.published, summary.added, summary.failed) == (True, 2, 1)
    assert [(row["id"], row["outcome"], row["reason"]) for row in list_rejects(None, kb)] == [
        ("wet", "failed", "too wet")
    ]
    assert births(kb, "Bo Lind", "Ivo Marsh") == []

    monkeypatch.undo()
    summary = extract(spark, [], kb)
    assert (summary.published, summary.extracted, summary.failed) == (True, 1, 0)
    assert sorted(wet[start:end] for start, end in births(kb, "Bo Lind", "Ivo Marsh")) == ["Hull", "Umeå"]


def test_a_run_that_can_read_nothing_fails_and_says_why(spark, kb, tmp_path, contents):
    (tmp_path / "dump.csv").write_text("name,age\nAda,36\n")
    with pytest.raises(UsageError, match=r"No document could be read.*dump\.csv.*name, age"):
        extract(
            spark, tmp_path / "dump.csv", kb, source="dump", prune=True, settings=load_settings(["read.id_column="])
        )
    assert [row["outcome"] for row in list_rejects(None, kb)] == ["unreadable"]
    assert [run["status"] for run in list_runs(None, kb)][-2:] == ["succeeded", "failed"]
    assert open_version(None, kb).number == 1
