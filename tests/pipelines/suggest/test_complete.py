import json
import shutil

import pyoxigraph
import pytest

from factmill.conf.errors import UsageError
from factmill.jobs import complete as job
from factmill.models.completion import embedding, training
from factmill.pipelines.store import open_version
from factmill.pipelines.suggest.complete import complete
from factmill.pipelines.suggest.hints import find_hints
from factmill.pipelines.suggest.numbering import number_graph


@pytest.fixture(autouse=True)
def few_epochs(monkeypatch):
    monkeypatch.setattr(embedding, "_EPOCHS", 16)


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
    assert len(triples) == sum(5 + len(each["because"]) for each in done.suggestions)
    assert all(isinstance(triple.subject, pyoxigraph.BlankNode) for triple in triples)
    assert f"urn:factmill:entity/{done.suggestions[0]['head_id']}" in {triple.object.value for triple in triples}


@pytest.mark.parametrize("model", ["paths", "transe"])
def test_a_suggestion_gives_its_chains_with_their_sentences(kb, model):
    found = {(each["head"], each["tail"]): each for each in complete(None, kb, model=model).suggestions}
    first, second, third = found["Ada Quill", "Estonia"]["because"][0]
    assert (first["head"], first["tail"]) == ("Ada Quill", second["tail"])
    assert first["sentence"] in ("Ada Quill was born in Tartu.", "Ada Quill studied at Tartu Lyceum.")
    assert (third["head"], third["relation"], third["tail"]) == (second["head"], "P27", "Estonia")
    assert (third["relation_label"], third["sentence"]) == ("country of citizenship", None)


def test_sentences_and_names_become_edges(kb):
    graph = number_graph(version := open_version(None, kb))
    hints = find_hints(version, graph)
    names = [*(entity["name"] for entity in graph.entities), *graph.subjects, *hints.words]
    found = {(names[a], hints.labels[kind - len(graph.relations)], names[b]) for a, kind, b in hints.edges.tolist()}
    assert {edge[1:] for edge in found if edge[0] == "Ada Quill"} == {
        ('"… was born in …"', "Tartu"),
        ('"… studied at …"', "Tartu Lyceum"),
        ("has a name with", "ada"),
        ("has a name that ends in", "quill"),
    }
    assert complete(None, kb, model="paths", text=True).text_edges == len(found)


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
