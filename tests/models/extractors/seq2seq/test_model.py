from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from transformers import DynamicCache, EncoderDecoderCache

from factmill.conf.errors import UsageError
from factmill.conf.schema import Relation
from factmill.conf.settings import load_settings
from factmill.models.evaluation.scoring import evaluate
from factmill.models.extractors.seq2seq.custom import train
from factmill.models.extractors.seq2seq.int8 import Int8Linear
from factmill.models.extractors.seq2seq.model import Seq2seqModel
from factmill.models.records import Document
from factmill.models.training.formats import from_casrel
from factmill.models.training.job import Job

FACTS = {
    "Ada was born in Leeds.": [("Ada", "birthPlace", "Leeds")],
    "Bo, of Oslo, works for Tarn and Sons.": [("Bo", "birthPlace", "Oslo"), ("Bo", "employer", "Tarn and Sons")],
    "Leeds has place.": [],
}
EXAMPLES = [from_casrel({"text": text, "triple_list": list(map(list, facts))}) for text, facts in FACTS.items()]
SCHEMA = {"birthPlace": Relation("birthPlace", "birthPlace", tail=("Place",)), "employer": Relation("employer", "boss")}
THESIS = [
    *(("random", decoder) for decoder in ("random", "bert", "gpt2")),
    *(("bert", decoder) for decoder in ("random", "bert", "gpt2")),
    ("roberta", "gpt2"),
    ("bert", "shared"),
    ("roberta", "shared"),
]


def job(checkpoints, out, encoder, decoder="", epochs=70):
    choice = "seq2seq.shared=true" if decoder == "shared" else f"seq2seq.decoder={checkpoints.get(decoder, '')}"
    settings = load_settings([choice, "seq2seq.width=32", "seq2seq.layers=1"])
    return Job(EXAMPLES, [], SCHEMA, out, None, checkpoints[encoder], epochs, 3, 8e-3, settings=settings)


@pytest.fixture(scope="module")
def folder(checkpoints, tmp_path_factory):
    return train(job(checkpoints, tmp_path_factory.mktemp("model"), "bert"))


@pytest.mark.parametrize(("encoder", "decoder"), [*THESIS, ("gpt2", "roberta"), ("t5", ""), ("bart", "")])
def test_each_pairing_learns_saves_loads_and_decodes(checkpoints, tmp_path, encoder, decoder):
    saved = train(job(checkpoints, tmp_path, encoder, decoder))
    assert evaluate(saved.load(1), EXAMPLES).at(0.8)["f1"] == 100
    network = Seq2seqModel.load(saved).network
    inputs, memory, mask = torch.randn(1, 3, network.width), torch.randn(1, 4, network.width), torch.ones(1, 4)
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    steps = [network.decode(step, memory, mask, cache) for step in inputs.split(1, 1)]
    assert torch.allclose(torch.cat(steps, 1), network.decode(inputs, memory, mask), atol=1e-4)
    own = set(network.encoder.parameters()) - set(network.decoder.parameters())
    assert (not own) == (decoder == "shared")
    assert load_file(tmp_path / "weights.safetensors").keys() == dict(network.named_parameters()).keys()


def test_both_parts_start_from_their_checkpoints(checkpoints, tmp_path):
    saved = train(replace(job(checkpoints, tmp_path, "roberta", "gpt2", epochs=1), learning_rate=1e-9))
    weights = load_file(saved.path / "weights.safetensors")
    for part, family in (("encoder", "roberta"), ("decoder", "gpt2")):
        for name, start in load_file(f"{checkpoints[family]}/model.safetensors").items():
            assert name.startswith("pooler") or torch.allclose(weights[f"{part}.{name}"].float(), start, atol=1e-3)


def test_evidence_points_into_its_document(folder):
    text = "\r\nLeeds has place.\r\n\r\nAda was born in Leeds. "
    [[evidence], nothing] = folder.load(1).extract([Document("a", text), Document("b", " ")], 0.8)
    assert evidence._replace(confidence=1) == (
        *("Ada was born in Leeds.", [(22, 44)], "birthPlace"),
        *("Ada", "Other", "Ada", (22, 25), "Leeds", "Place", "Leeds", (38, 43), 1, "asserted", None),
    )
    assert nothing == []


def test_evidence_does_not_depend_on_the_batch(folder):
    texts = [*FACTS, "Bo was born in Oslo.", "Tarn works for Ada, of Leeds, and Sons. Oslo was born.", "Quill " * 70]
    documents, extractor = [Document("", text) for text in texts], folder.load(1)
    assert extractor.extract(documents, 0) == [extractor.extract([document], 0)[0] for document in documents]


def test_training_goes_on_from_a_seq2seq_model(folder, checkpoints, tmp_path):
    schema = {"area": Relation("area", "area")} | SCHEMA
    again = replace(job(checkpoints, tmp_path, "bert", epochs=1), base=str(folder.path), learning_rate=1e-9)
    assert evaluate(train(replace(again, schema=schema)).load(1), EXAMPLES).best_f1()[0] == 100


@pytest.mark.parametrize(("encoder", "decoder"), [("t5", "bert"), ("bert", "bart"), ("t5", "shared")])
def test_impossible_pairings_are_refused(checkpoints, tmp_path, encoder, decoder):
    with pytest.raises(UsageError, match="share"):
        train(job(checkpoints, tmp_path, encoder, decoder))


def test_int8_is_close_and_the_same_on_every_processor(monkeypatch):
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(48, 384), torch.randn(48), torch.randn(2, 5, 384)
    outputs = []
    for vnni in (True, False):
        monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda vnni=vnni: vnni)
        outputs.append(Int8Linear(weight, bias)(inputs))
    exact = inputs @ weight.T + bias
    assert torch.equal(*outputs)
    assert (outputs[0] - exact).norm() < 0.02 * exact.norm()
