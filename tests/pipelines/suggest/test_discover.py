import json
import tomllib

import pytest

from factmill.jobs import discover as job
from factmill.models.teaching.wanted import wanted_relations
from factmill.models.training.formats import read_examples
from factmill.models.training.schemas import parse_descriptions
from factmill.pipelines.explore.entity import show
from factmill.pipelines.extract import extract

pytest.importorskip("en_core_web_sm")

RIVERS = {"Danube": "Black Sea", "Vistula": "Baltic Sea", "Rhine": "North Sea", "Volga": "Caspian Sea"}
BORN = {"Ada Rook": "Tartu", "Ben Rook": "Bergen", "Cora Rook": "Porto", "Dan Rook": "Graz", "Eva Rook": "Tartu"}


@pytest.fixture
def documents(write_jsonl, tmp_path):
    texts = [f"The {river} is a river. It flows into the {sea}." for river, sea in RIVERS.items()]
    texts += [f"{person} grew up in {town}." for person, town in BORN.items()]
    texts += [f"{person} was educated at {town} University." for person, town in BORN.items()]
    return write_jsonl(tmp_path / "documents.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)])


def test_without_a_knowledge_base_the_new_groups_become_a_schema_file(documents, tmp_path, capsys):
    def written(path):
        return {each.id: each.phrases for each in wanted_relations(parse_descriptions(path.read_text(), path), path)}

    out, every, named = ["--out", str(tmp_path / "found")], tmp_path / "every.toml", tmp_path / "named.toml"
    assert job.main([str(documents), *out, "--schema", str(every)]) == 0
    assert "= educated at" in capsys.readouterr().out
    assert written(every)["flows into"] == ("flows into",) and "was educated at" not in written(every)
    number = list(tomllib.loads(every.read_text())).index("flows into") + 1
    assert job.main([*out, "--name", f'{number}=the "mouth"', "--schema", str(named)]) == 0
    assert written(named) == {'the "mouth"': ("flows into",)}
    assert job.main([*out, "--name", "1=other", "--schema", str(named)]) == 2


def test_a_new_relation_is_found_named_and_turned_into_training_data(kb, documents, tmp_path, capsys):
    out = ["--out", str(tmp_path / "found")]
    assert job.main([str(documents), "--kb", str(kb), *out]) == 0
    printed = capsys.readouterr().out
    assert "grew up in = place of birth" in " ".join(printed.split())
    assert "1. flows into  (4 pairs" in printed

    assert job.main([*out, "--name", "9=mouth"]) == job.main([*out, "--name", "mouth"]) == 2
    assert job.main([*out, "--name", "1=mouth"]) == job.main([*out, "--name", "1=flows into"]) == 0
    records = list(map(json.loads, (tmp_path / "found" / "train.jsonl").read_text().splitlines()))
    assert {record["text"] for record in records if record["facts"]} == {
        f"{a} flows into the {b}." for a, b in RIVERS.items()
    }
    examples = read_examples(records, "train.jsonl")
    assert [[fact.relation for fact in example.facts] for example in examples] == [["flows into"]] * 4 + [[]] * 4
    assert all(len(example.mentions) == 2 for example in examples)


def test_extract_builds_a_graph_of_phrases_that_show_can_read(spark, write_jsonl, tmp_path):
    document = {"id": "d1", "title": "Painkillers", "text": "The poppy produces morphine."}
    extract(spark, write_jsonl(tmp_path / "documents.jsonl", [document]), tmp_path / "kb", model="open")
    ((fact,),) = (entity["facts"] for entity in show(None, tmp_path / "kb", "poppy"))
    assert (fact["relation"], fact["tail"]) == ("produces", "morphine")
    assert fact["evidence"][0]["documents"][0]["title"] == "Painkillers"
