import json
from dataclasses import replace
from itertools import product

import pytest
from filelock import FileLock

from factmill.jobs import evaluate, train
from factmill.models.training import loop
from factmill.pipelines.train import read_job, with_preset
from factmill.udfs.prediction import predict

PEOPLE, BOATS = ["Ada Quill", "Bo Lind", "Cy Marsh", "Dina Roe"], ["Petrel", "Osprey", "Marlin"]
WORDINGS = {"{} is the skipper of the {}.": True, "{} captains the {}.": True, "{} painted the {}.": False}
RECORDS = [
    {"text": wording.format(person, boat), "facts": [{"head": person, "relation": "skipper", "tail": boat}] * holds}
    for person, boat, (wording, holds) in product(PEOPLE, BOATS, WORDINGS.items())
]
TINY = ["--arch", "seq2seq", "--base", "random", "--set", "seq2seq.width=32", "--set", "seq2seq.layers=1"]


@pytest.fixture
def run(capsys):
    def call(job, *arguments):
        code = job.main([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out) | {"code": code}

    return call


@pytest.fixture
def data(write_jsonl, tmp_path):
    write_jsonl(tmp_path / "data" / "train.jsonl", RECORDS[:27])
    write_jsonl(tmp_path / "data" / "dev.jsonl", RECORDS[27:33])
    write_jsonl(tmp_path / "data" / "test.jsonl", RECORDS[33:] + RECORDS[:1])
    schema = '[skipper]\nlabel = "skipper | of"\niri = "urn:x:skipper"\nhead = "person"\ntail = ["boat"]\n'
    (tmp_path / "data" / "schema.toml").write_text(schema)
    return tmp_path / "data"


def found(text, model):
    return {(record["head"], record["relation"], record["tail"]) for record in predict(text, model, 0.5)}


def test_a_relation_is_added_to_the_default_model(run, data, tmp_path, capsys):
    out = tmp_path / "model"
    summary = run(train, "--data", data, "--out", out, "--epochs", 2, "--batch-size", 6)
    assert (summary["examples"], summary["relations"], summary["kept_relations"]) == (27, {"skipper": 18}, 82)
    assert summary["validation"]["f1"] >= 75
    assert f"| skipper | skipper \\| of | 18 | {summary['validation']['f1']} |" in (out / "README.md").read_text()
    assert json.loads((out / "factmill.json").read_text())["relations"]["skipper"]["iri"] == "urn:x:skipper"
    facts = found("Eli Stone captains the Heron.", out) | found("Eli Stone was born in Leeds.", out)
    assert facts >= {("Eli Stone", "skipper", "Heron"), ("Eli Stone", "P19", "Leeds")}
    (record,) = (each for each in predict("Eli Stone captains the Heron.", out, 0.5) if each["relation"] == "skipper")
    assert (record["head_type"], record["tail_type"]) == ("Person", "boat")

    report = run(evaluate, "--model", out, "--data", data)
    assert report["f1"] >= 75 and report["expected"] == 3
    assert [report["by_training"][group]["expected"] for group in ("seen", "unseen")] == [1, 2]
    assert evaluate.main(["--model", str(out), "--data", str(data)]) == 0
    assert "precision {precision}, recall {recall}, F1 {f1}".format(**report) in capsys.readouterr().out
    assert "are not the model's" in run(evaluate, "--data", data)["error"]


def test_a_bare_encoder_learns_names_as_they_are_given(run, write_jsonl, tmp_path):
    from transformers import BertConfig, BertModel, set_seed

    from factmill.models.folder import find_model

    base, out = tmp_path / "base", tmp_path / "model"
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
    set_seed(0)
    BertModel(BertConfig(**sizes)).save_pretrained(base)
    (base / "tokenizer.json").write_bytes((find_model().bundle() / "tokenizer.json").read_bytes())
    triples = {"Ada Quill left Leeds.": ["Quill", "P19", "Leeds"], "Oslo is in Oslo.": ["Oslo", "part", "Oslo"]}
    data = write_jsonl(tmp_path / "data.jsonl", [{"text": t, "triple_list": [fact]} for t, fact in triples.items()])
    summary = run(train, "--data", data, "--out", out, "--base", base, "--epochs", 600, "--learning-rate", 3e-3)
    assert (summary["kept_relations"], summary["validation"]) == (0, None)
    assert found(list(triples), out) == set(map(tuple, triples.values()))


def test_an_interrupted_run_resumes_only_with_the_same_data(run, data, tmp_path, monkeypatch, caplog, write_jsonl):
    def interrupt(*_):
        raise KeyboardInterrupt

    out = tmp_path / "model"
    arguments = [*TINY, "--data", data, "--out", out, "--epochs", 2]
    with monkeypatch.context() as patch:
        patch.setattr(loop.log, "info", interrupt)
        assert train.main(list(map(str, arguments))) == 130
    other = write_jsonl(tmp_path / "other.jsonl", RECORDS)
    assert "an interrupted run with other data" in run(train, *arguments, "--data", other)["error"]
    with FileLock(out / ".training" / "lock"):
        assert run(train, *arguments)["code"] == 3

    first = run(train, *arguments)
    assert first["trained"] and "Resuming at step 1 of 4." in caplog.text
    assert not (out / ".training").exists()
    assert run(train, *arguments) == first | {"trained": False}
    assert "a model trained with other --seed" in run(train, *arguments, "--seed", 1)["error"]
    (out / "notes.txt").write_text("mine")
    assert run(train, *arguments, "--seed", 1, "--overwrite")["id"] != first["id"]
    assert (out / "notes.txt").read_text() == "mine"


def test_other_files_are_never_overwritten(run, data, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for out, message in ((tmp_path, "which `train` did not write"), (tmp_path / "README.md", "is a file")):
        assert message in run(train, *TINY, "--data", data, "--out", out, "--overwrite")["error"]
    assert (tmp_path / "README.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--epochs", "0"], "--epochs is 0; give a number above 0"),
        (["--data", "nowhere.jsonl"], "There is no file or folder nowhere.jsonl"),
        (["--base", "./no/such/model"], "There is no model folder"),
        (["--preset", "thesis-nyt", "--arch", "joint"], "is for --arch seq2seq"),
    ],
)
def test_a_mistake_is_refused_and_leaves_nothing(run, data, tmp_path, arguments, message):
    result = run(train, "--data", data, "--out", tmp_path / "model", *arguments)
    assert result["code"] == 2 and message in result["error"]
    assert not (tmp_path / "model").exists()


def test_a_type_that_the_schema_lacks_is_refused(run, data, write_jsonl):
    write_jsonl(data / "train.jsonl", [RECORDS[0] | {"entities": [{"names": ["Petrel"], "type": "ship"}]}])
    assert "record 1: the type 'ship' is not one of" in run(train, "--data", data, "--check")["error"]


def test_check_reads_the_data_and_trains_nothing(data, capsys):
    assert train.main(["--data", str(data), "--check"]) == 0
    assert capsys.readouterr().out == "Examples   27 to train on, 6 for validation\nRelations  1 with 18 facts\n"


def test_a_preset_gives_way_to_arguments(data):
    job, _ = read_job(data, "seq2seq")
    job = with_preset(replace(job, epochs=3), "thesis-webnlg")
    assert (job.epochs, job.batch_size, job.learning_rate, job.plain) == (3, 8, 5e-5, True)
    assert (job.base, job.settings.seq2seq.shared, job.settings.seq2seq.beams) == ("FacebookAI/roberta-base", True, 4)
