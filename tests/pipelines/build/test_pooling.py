import json
from random import Random

import pytest
import torch

from factmill.conf.settings import load_settings
from factmill.jobs import evaluate, train
from factmill.models.extractors.bag.network import Network
from factmill.models.folder import find_model
from factmill.models.records import Document
from factmill.pipelines.build.pooling import pool
from factmill.pipelines.extract import extract
from factmill.pipelines.store import open_version

BORN, OTHERS = "was born in", ["once saw", "wrote about", "flew over"]
PEOPLE = [f"{first} {last}" for first in ("Ada", "Tom", "Eve", "Ian") for last in ("Quill", "Marsh", "Oak", "Fenn")]
TOWNS = ["Ely", "York", "Bath", "Hull", "Leeds"]


def bags(seed, count):
    """In a labelled bag only one sentence states the fact."""
    random = Random(seed)
    for number in range(count):
        head, tail = random.choice(PEOPLE), random.choice(TOWNS)
        phrases = [BORN, *random.sample(OTHERS, random.randint(0, 2))] if number % 2 else random.sample(OTHERS, 2)
        texts = [f"{head} {phrase} {tail}" for phrase in phrases]
        sentences = [
            {"text": f"{t}.", "head_span": [0, len(head)], "tail_span": [len(t) - len(tail), len(t)]} for t in texts
        ]
        relations = ["born"] * (number % 2)
        yield {"head": f"{head} {number}", "tail": tail, "relations": relations, "sentences": sentences}


@pytest.fixture(scope="module")
def model(tmp_path_factory, name_finder, write_jsonl):
    folder = tmp_path_factory.mktemp("bag model")
    with pytest.MonkeyPatch.context() as patch:
        for module in ("extractors.bag.parses", "folder"):
            patch.setattr(f"factmill.models.{module}.cache_folder", lambda: folder / "cache")
        data = write_jsonl(folder / "train.jsonl", bags(0, 220))
        settings = ["--set", f"classifier.parser={name_finder}", "--set", "classifier.simplify=false"]
        paths = ["--data", str(data), "--out", str(folder / "model")]
        assert train.main(["--arch", "bag", "--batch-size", "8", *paths, *settings]) == 0
        yield find_model(folder / "model")


def test_the_thesis_model_learns_from_noisy_bags_and_its_curve_is_drawn(model, tmp_path, write_jsonl, capsys):
    data, picture = write_jsonl(tmp_path / "test.jsonl", bags(2, 40)), tmp_path / "curve.png"
    assert evaluate.main(["--model", str(model.path), "--data", str(data), "--json", "--plot", str(picture)]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["f1"], report["area"], report["expected"]) == (100, 1, 20)
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert evaluate.main(["--model", str(model.path), "--data", str(data), "--plot", "curve.doc"]) == 2


def test_evidence_is_the_sentence_that_attention_weighted(model):
    text = "Eve Oak once saw Bath. It rained.\nEve Oak was born in Bath. Tom Fenn flew over Ely."
    found, nothing = model.load(1).extract([Document("a", text), Document("b", "")], 0.5)
    [evidence] = [each for each in found if each.head_type == "Person"]
    assert (evidence.head, evidence.relation, evidence.tail) == ("Eve Oak", "born", "Bath")
    assert evidence.sentence == text[slice(*evidence.sentence_spans[0])] == "Eve Oak was born in Bath."
    assert (text[slice(*evidence.tail_span)], nothing) == ("Bath", [])


@pytest.mark.parametrize(("encoder", "denoise"), [("path", "selector"), ("tree", "none"), ("gcn", "adversarial")])
def test_an_encoder_over_the_parse_is_trained_scored_and_run(
    encoder, denoise, model, name_finder, tmp_path, write_jsonl, capsys
):
    data, out = str(write_jsonl(tmp_path / "train.jsonl", bags(0, 220))), str(tmp_path / "model")
    design = {"parser": name_finder, "encoder": encoder, "denoise": denoise}
    settings = [f"--set=classifier.{name}={value}" for name, value in design.items()]
    assert train.main(["--arch", "bag", "--batch-size", "8", "--data", data, "--out", out, *settings]) == 0
    capsys.readouterr()
    assert evaluate.main(["--model", out, "--data", data, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["area"] > 0.95
    [found] = find_model(out).load(1).extract([Document("a", "Eve Oak was born in Bath. Tom Fenn flew over Ely.")], 0.5)
    assert [(each.head, each.tail) for each in found if each.head_type == "Person"] == [("Eve Oak", "Bath")]


def test_a_pair_is_pooled_over_the_documents_that_the_base_holds(spark, model, tmp_path, write_jsonl):
    texts = {"a": "Eve Oak was born in Bath.", "b": "Eve Oak once saw Bath. Ian Marsh was born in Hull."}

    def run(ids):
        dump = write_jsonl(tmp_path / "dump.jsonl", [{"id": id, "text": texts[id]} for id in ids])
        summary = extract(spark, dump, tmp_path / "kb", model=model.path, prune=True)
        support = open_version(None, tmp_path / "kb").dataset("support").to_table().to_pylist()
        return summary.extracted, {
            (r["document"], r["head_mention"]): r["confidence"] for r in support if " " in r["head_mention"]
        }

    def alone(text):
        found = model.load(1).extract([Document("", text)], 0.1)[0]
        return {each.head: pytest.approx(each.confidence, abs=2e-4) for each in found}

    joined = alone(" ".join(texts.values()))
    assert run("ab") == (2, {("a", "Eve Oak"): joined["Eve Oak"], ("b", "Ian Marsh"): joined["Ian Marsh"]})
    assert run("b") == (0, {("b", "Ian Marsh"): alone(texts["b"])["Ian Marsh"]})


@pytest.mark.parametrize("pooling", ["attention", "best"])
def test_spark_pools_as_the_network_does_and_counts_copies_once(spark, pooling):
    encodings = 3 * torch.randn(12, 2, 3, generator=torch.Generator().manual_seed(0))
    if pooling == "best":
        encodings[..., 0] = encodings[..., 1]
    network = Network(load_settings([f"classifier.pooling={pooling}"]).classifier, torch.zeros(1, 2), {}, 2)
    chances = network.pool(encodings, torch.arange(12).view(3, 4)).sigmoid()
    rows = [(str(n // 4), "t", str(n), "", 0.0, encodings[n].flatten().tolist()) for n in [*range(12), 0, 0, 5]]
    schema = "head string, tail string, sentence string, relation string, confidence double, encoding array<float>"
    found = pool(spark.createDataFrame(rows, schema), ["r0", "r1"], pooling, 0.0).collect()
    attention = encodings[..., 0].view(3, 4, 2)
    weighted = (attention.exp() >= attention.amax(1, keepdim=True).exp() / 2).view(12, 2)
    assert {(row.sentence, row.relation): row.confidence for row in found} == {
        (str(n), f"r{r}"): pytest.approx(chances[n // 4, r].item(), abs=1e-4) for n, r in weighted.nonzero().tolist()
    }
