"""The shipped model, on text that it was not trained on."""

import onnx
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.extractors.joint.model import JointModel
from factmill.models.folder import find_model
from factmill.models.records import Document

TEXTS = [
    "Odile Brancourt is a French sculptor. She was born in Nantes in 1954.",
    "Halcyon Mills, which is based in Bradford, was founded by Tariq Osei.",
    "Renzo Palladini never worked for Corvo Aerospace.",
    "Nothing happened.",
    "",
]


@pytest.fixture(scope="module")
def extractor():
    return find_model().load(threads=1)


def documents(texts):
    return [Document(str(number), text) for number, text in enumerate(texts)]


def facts(evidence, status="asserted"):
    return {(e.head, e.relation, e.tail) for e in evidence if e.confidence >= 0.8 and e.status == status}


def test_it_finds_stated_facts_and_marks_denied_ones(extractor):
    person, company, denial, *others = extractor.extract(documents(TEXTS), 0.1)
    assert {("Odile Brancourt", "P19", "Nantes"), ("Odile Brancourt", "P569", "1954")} <= facts(person)
    assert {("Halcyon Mills", "P159", "Bradford"), ("Halcyon Mills", "P112", "Tariq Osei")} <= facts(company)
    assert facts(denial) == set()
    assert [e.status for e in denial if e.relation == "P108"] == ["negated"]
    assert others == [[], []]
    [birth] = [e for e in person if e.relation == "P19" and e.tail == "Nantes"]
    assert (birth.head_mention, birth.sentence) == ("She", "She was born in Nantes in 1954.")
    assert (birth.head_type, birth.tail_type) == ("Person", "Place")
    assert {e.tail_type for e in person if e.tail == "French"} == {"Place"}


@pytest.mark.parametrize(
    ("text", "fact", "status", "qualifiers"),
    [
        (
            "Corvo Aerospace bought Halcyon Mills for $40m in 2019.",
            "acquired",
            "asserted",
            {"amount": "$40m", "date": "2019"},
        ),
        ("Corvo Aerospace plans to buy Halcyon Mills.", "acquired", "uncertain", None),
        ("Corvo Aerospace failed to buy Halcyon Mills.", "acquired", "negated", None),
        (
            "Tariq Osei was the chairman of Halcyon Mills from 1998 to 2004.",
            "P488",
            "asserted",
            {"role": "chairman", "start": "1998", "end": "2004", "former": True},
        ),
    ],
)
def test_a_fact_has_its_status_and_qualifiers(extractor, text, fact, status, qualifiers):
    [evidence] = extractor.extract(documents([text]), find_model().threshold)
    assert [(e.status, e.qualifiers) for e in evidence if e.relation == fact] == [(status, qualifiers)]


def test_a_marriage_is_one_fact_whichever_is_named_first(extractor):
    texts = ["Tariq Osei married Odile Brancourt.", "Odile Brancourt married Tariq Osei."]
    assert [*map(facts, extractor.extract(documents(texts), 0.1))] == [{("Odile Brancourt", "P26", "Tariq Osei")}] * 2


def test_a_pronoun_does_not_go_to_a_name_of_the_other_sex(extractor):
    [evidence] = extractor.extract(documents(["Edgar Brancourt met Astrid Osei in 1987. She was born in Hull."]), 0.1)
    assert ("Edgar Brancourt", "P19", "Hull") not in {(e.head, e.relation, e.tail) for e in evidence}


def test_a_documents_facts_do_not_depend_on_its_neighbours_or_the_threads(extractor):
    alone = [extractor.extract([document], 0.1)[0] for document in documents(TEXTS)]
    assert find_model().load(threads=2).extract(documents(TEXTS[::-1]), 0.1)[::-1] == alone


@pytest.mark.parametrize("floor", [0.1, 0.5, 0.8, 1.0])
def test_a_higher_floor_only_leaves_out_what_is_under_it(extractor, floor):
    [everything] = extractor.extract(documents([" ".join(TEXTS)]), 0.0)
    assert extractor.extract(documents([" ".join(TEXTS)]), floor) == [[e for e in everything if e.confidence >= floor]]


def test_the_compiled_encoder_has_one_attention_operator_a_layer():
    operators = [node.op_type for node in onnx.load(find_model().bundle() / "encoder.int8.onnx").graph.node]
    assert (operators.count("Attention"), operators.count("Softmax")) == (6, 0)


def test_a_long_document_is_read_to_its_end(extractor):
    [evidence] = extractor.extract(documents(["The tide went out again. " * 400 + TEXTS[1]]), 0.1)
    assert ("Halcyon Mills", "P112", "Tariq Osei") in facts(evidence)


def test_a_title_gives_a_fuller_name_but_no_span(extractor):
    text = "Brancourt was born in Nantes."
    [evidence] = extractor.extract([Document("", text, "Odile Brancourt")], 0.1)
    assert ("Odile Brancourt", "P19", "Nantes") in facts(evidence)
    assert {e.sentence for e in evidence} == {text}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=12) | st.sampled_from(["\r\n", "𝓐 ", "e\u0301"]), max_size=6))
def test_every_span_slices_back_and_every_name_is_in_the_text(extractor, parts):
    text = " ".join(parts)
    for e in extractor.extract([Document("", text)], 0.1)[0]:
        assert (text[slice(*e.head_span)], text[slice(*e.tail_span)]) == (e.head_mention, e.tail_mention)
        assert " ".join(text[start:end] for start, end in e.sentence_spans) == e.sentence
        assert all(name in " ".join(text.split()) for name in (e.head, e.tail))


def test_pytorch_in_batches_agrees_with_int8_and_halves_a_batch_that_does_not_fit(extractor, monkeypatch):
    model = JointModel.load(find_model())
    encode = model.network.encode

    def small_card(ids, shapes):
        if len(ids) > 1 and ids.numel() > 512:
            raise torch.OutOfMemoryError
        return encode(ids, shapes)

    monkeypatch.setattr(model.network, "encode", small_card)
    batched = model.extractor().extract(documents(TEXTS * 12), 0.1)
    for found, expected in zip(batched, extractor.extract(documents(TEXTS), 0.1) * 12, strict=True):
        assert facts(e for e in expected if e.confidence > 0.9) <= facts(found)
        assert facts(e for e in found if e.confidence > 0.9) <= facts(expected)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_processor(extractor):
    on_card = find_model().load(1, "0", 4096).extract(documents(TEXTS), 0.1)
    for found, expected in zip(on_card, extractor.extract(documents(TEXTS), 0.1), strict=True):
        assert facts(e for e in expected if e.confidence > 0.9) <= facts(found)
