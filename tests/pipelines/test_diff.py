import json
import shutil
import subprocess
import sys
from itertools import combinations_with_replacement
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from factmill.conf.errors import UsageError
from factmill.jobs import diff as job
from factmill.pipelines import tables
from factmill.pipelines.diff import diff
from factmill.pipelines.explore import changes
from factmill.pipelines.export import export
from factmill.pipelines.graph.labels import key_of
from factmill.pipelines.store.arrow import arrow_schema


def write_versions(kb, versions):
    """Add versions, each given as its entities, facts and support, to a knowledge base of the first release."""
    shutil.unpack_archive(Path(__file__).with_name("store") / "format-1.zip", kb)
    manifest = json.loads((kb / "versions/1.json").read_text())
    schemas = {"entities": tables.ENTITIES, "facts": tables.FACTS, "support": tables.SUPPORT}
    for number, contents in enumerate(versions, 2):
        folders = {table: f"graphs/{number}/{table}" for table in schemas}
        for (table, schema), rows in zip(schemas.items(), contents, strict=True):
            (kb / folders[table]).mkdir(parents=True)
            pq.write_table(pa.Table.from_pylist(rows, arrow_schema(schema)), kb / folders[table] / "part-0.parquet")
        summary = manifest["summary"] | {"facts": len(contents[1])}
        manifest |= {"version": number, "folders": folders, "summary": summary}
        manifest["remembered"]["schema"]["P20"]["label"] += "!"
        (kb / f"versions/{number}.json").write_text(json.dumps(manifest))
    return kb


def entity(id, *aliases, **more):
    return {"id": id, "name": aliases[0], "type": "Other", "aliases": list(aliases), **more}


def fact(head, relation, tail, **more):
    return {
        "head_id": head,
        "relation": relation,
        "tail_id": tail,
        "weight": 1,
        "documents": 1,
        "confidence": 1.0,
    } | more


def said(fact, sentence, document="d1", **more):
    return fact | {"source": "people", "document": document, "sentence": sentence, "status": "asserted"} | more


def random_version(random):
    def seldom(*values):
        return random.choice(values) if random.random() < 0.1 else None

    entities = [
        entity(f"e{n}", seldom('Zoë "Z"\n', "\0") or f"Name {n}", seed_iri=seldom(f"http://example.org/{n}"))
        for n in range(12)
    ]
    entities += [entity("sum", "£5", value=seldom("6") or "5", datatype="GBP")]
    facts = [
        fact(head["id"], relation, tail["id"], weight=seldom(2, 3) or 1, confidence=seldom(0.9, 0.1 + 0.8) or 1.0)
        | {"new": seldom(True, False), "last_seen": seldom("2020"), "qualifiers": seldom('[{"amount":5.5}]')}
        for head in entities
        for relation in ("P19", "P20", "urn:x:knows")
        for tail in entities
        if random.random() < 0.8
    ]
    return entities, facts, [said(each, f"Said {each['weight']} times.") for each in facts]


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_the_old_export_plus_the_diff_is_the_new_export(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(changes, "_BATCH", 150)
    kb = write_versions(tmp_path / "kb", [random_version(Random(seed)) for seed in range(3)])
    exports = {0: {}}
    for version in range(1, 5):
        export(spark, kb, tmp_path / "facts.jsonl", version=version)
        exports[version] = {key_of(line): line for line in read_lines(tmp_path / "facts.jsonl")}
    for since, version in [*combinations_with_replacement(exports, 2)][1:]:
        found = diff(None, kb, since=since, version=version, to=tmp_path / "changes.jsonl")
        facts, lines = dict(exports[since]), read_lines(tmp_path / "changes.jsonl")
        assert len(lines) == found.added + found.removed + found.changed + found.renamed
        for line in lines:
            if (change := line.pop("change")) == "renamed":
                continue
            old, before, evidence = facts.pop(key_of(line), None), line.pop("before", None), line.pop("evidence")
            if change == "changed":
                assert before and old == {name: value for name, value in (line | before).items() if value is not None}
            else:
                assert evidence and old == (line if change == "removed" else None)
            if change != "removed":
                facts[key_of(line)] = line
        assert facts == exports[version]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    """Quill turns out to be Ada Quill, one Smith goes and another comes, and a birthplace is stated again."""
    places = [entity("leeds", "Leeds"), entity("york", "York")]
    born, died = fact("ada", "P19", "leeds"), fact("quill", "P108", "york")
    first, second = fact("smith1", "P19", "york"), fact("smith2", "P19", "york")
    old = (
        [*places, entity("ada", "Ada Quill"), entity("quill", "Quill"), entity("smith1", "Smith")],
        [born, died, first],
        [said(born, "Born in Leeds."), said(died, "Quill works for York."), said(first, "Smith.", "d2")],
    )
    again, merged = born | {"weight": 2, "qualifiers": '[{"date":"1961"}]'}, died | {"head_id": "ada"}
    support = [said(born, "Born in Leeds."), said(born, "A native of \x1b[2JLeeds.", "d3", document_date="2020-02-03")]
    support += [said(born, "A guess.", confidence=0.1), said(born, "Not so.", status="negated")]
    new = (
        [*places, entity("ada", "Ada Quill", "Quill"), entity("smith2", "Smith")],
        [again, merged, second],
        [*support, said(merged, "Quill works for York."), said(second, "Smith.", "d4")],
    )
    return write_versions(tmp_path_factory.mktemp("diff") / "kb", [old, new])


def test_a_change_has_what_it_was_and_only_the_sentences_behind_it(kb):
    *_, changed, renamed = diff(None, kb).changes
    assert changed["before"] == {"weight": 1, "qualifiers": None}
    (piece,) = changed["evidence"]
    assert (piece["change"], piece["document"], piece["document_date"]) == ("added", "d3", "2020-02-03")
    assert renamed == {"change": "renamed", "name": "Quill", "old_id": "quill", "new_ids": ["ada"]}


@pytest.mark.parametrize(
    ("limits", "counts"),
    [
        ({}, (2, 2, 1, 1)),
        ({"entities": "ada quill"}, (1, 1, 1, 1)),
        ({"entities": ["smith1"]}, (0, 1, 0, 0)),
        ({"relations": "place of birth"}, (1, 1, 1, 0)),
        ({"relations": ["P108"], "entities": "York"}, (1, 1, 0, 0)),
        ({"relations": ["P26"]}, (0, 0, 0, 0)),
    ],
)
def test_limits(kb, limits, counts):
    found = diff(None, kb, **limits)
    assert (found.added, found.removed, found.changed, found.renamed) == counts


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"since": 4}, "Give 3 or less"),
        ({"since": -1}, "has no version -1"),
        ({"entities": "Ada Quil"}, "Did you mean"),
        ({"relations": "boss"}, "Give its id or its label"),
        ({"facts": -1}, "give 0 or more"),
        ({"to": "changes.csv"}, "ends in .jsonl"),
    ],
)
def test_bad_arguments_are_refused(kb, arguments, advice):
    with pytest.raises(UsageError, match=advice):
        diff(None, kb, **arguments)


def test_the_command_prints_for_people(kb, capsys):
    assert job.main(["--kb", str(kb), "--facts", "1"]) == 0
    printed = capsys.readouterr().out
    assert "~ Ada Quill | place of birth | Leeds" in printed and "Before: weight 1; no qualifiers" in printed
    assert "+ A native of \\x1b[2JLeeds.\n        in d3, 2020-02-03" in printed
    assert "2 more." in printed and printed.endswith("2 facts added, 2 removed, 1 changed; 1 id renamed.\n")


def test_the_command_imports_neither_spark_nor_pandas(kb):
    script = "import sys; from factmill.jobs.cli import main; main(); assert not {'pyspark', 'pandas'} & {*sys.modules}"
    printed = subprocess.check_output([sys.executable, "-c", script, "diff", "--kb", kb, "--json"])
    assert json.loads(printed) == vars(diff(None, kb))
