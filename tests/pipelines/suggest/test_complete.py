import json
import shutil

import pyoxigraph
import pytest

from factmill.conf.errors import UsageError
from factmill.jobs import complete as job
from factmill.models.completion import training
from factmill.pipelines.store import open_version
from factmill.pipelines.suggest.complete import complete
from factmill.pipelines.suggest.numbering import number_graph


@pytest.fixture(autouse=True)
def few_epochs(monkeypatch):
    monkeypatch.setattr(training, "_EPOCHS", 16)


def test_the_missing_facts_are_suggested_and_kept_apart(kb, contents, tmp_path):
    before = contents(kb)
    done = complete(None, kb, to=tmp_path / "likely.ttl")
    found = [(each["head"], each["relation"], each["tail"]) for each in done.suggestions]
    assert {("Ada Quill", "P27", "Estonia"), ("Ben Quill", "P27", "Norway")} <= set(found[:4])
    assert not {("Cora Quill", "P27", "Portugal"), ("Dan Quill", "P27", "Austria")} & set(found)
    assert not [tail for _, relation, tail in found if relation == "P27" and tail.endswith(("Lyceum", "Quill"))]
    assert done.seed_facts == 1 and done.scores.mrr > done.baseline.mrr
    assert contents(kb) == before
    assert list(map(json.loads, (kb / "suggestions" / "1.jsonl").read_text().splitlines())) == done.suggestions
    triples = list(pyoxigraph.parse(path=tmp_path / "likely.ttl"))
    assert len(triples) == 5 * len(found)
    assert all(isinstance(triple.subject, pyoxigraph.BlankNode) for triple in triples)
    assert f"urn:factmill:entity/{done.suggestions[0]['head_id']}" in {triple.object.value for triple in triples}


def test_the_command_says_how_far_to_believe_it_and_replaces_its_own_file(kb, tmp_path, capsys):
    arguments = ["--kb", str(kb), "--model", "DistMult", "--top", "2", "--to", str(tmp_path / "likely.jsonl")]
    assert job.main(arguments) == 0
    assert "Too few facts were held out" in capsys.readouterr().out
    assert job.main([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["suggestions"] == 2


def test_mistakes_and_sizes_are_refused_before_training(kb, tmp_path):
    (facts := tmp_path / "facts.jsonl").write_text('{"head":"Ada Quill"}\n')
    for options, message in (
        ({"model": "rotate"}, "give one of"),
        ({"to": facts}, "did not write"),
        ({"top": 0}, "above 0"),
    ):
        with pytest.raises(UsageError, match=message):
            complete(None, kb, **options)
    with pytest.raises(UsageError, match="76 entities, and this model takes 10"):
        number_graph(open_version(None, kb), most_entities=10)


def test_a_base_that_cannot_be_written_is_refused_before_training(kb, tmp_path, monkeypatch):
    copy = shutil.copytree(kb, tmp_path / "kb", ignore=shutil.ignore_patterns("suggestions"))
    (copy / "suggestions").touch()  # Permissions would not stop root.
    monkeypatch.setattr(training, "train", lambda *_: pytest.fail("It began to train."))
    with pytest.raises(UsageError, match="not a folder that you may write to"):
        complete(None, copy)
