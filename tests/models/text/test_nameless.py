import pytest

from factmill.conf.schema import stated_schema
from factmill.models.extractors.joint.model import JointModel
from factmill.models.folder import find_model
from factmill.models.records import Document
from factmill.models.text.nameless import needless_sentences
from factmill.models.text.sentences import split_sentences


def skipped(text):
    sentences = split_sentences(text)
    pairs = zip(sentences, needless_sentences(text, sentences), strict=True)
    return [text[start:end] for (start, end), is_needless in pairs if is_needless]


def test_only_the_first_nameless_sentence_after_a_name_is_read():
    text = "Orlo bid for Teller. The bid failed. Most bids do.\nPrices fell, as prices will. Orlo grew."
    assert skipped(text) == ["Most bids do.", "Prices fell, as prices will."]


@pytest.mark.parametrize(
    "sentence",
    [
        "Quill is a chemist.",
        "Apple makes phones.",
        "The firm sells to eBay.",
        "The firm employs 40 people.",
        "The prize went to her.",
        "It is a village.",
        "ada quill was born in leeds.",
        "The maker is Škoda.",
    ],
)
def test_a_sentence_that_may_name_something_is_read(sentence):
    assert skipped(f"Ada gave an apple to Apple.\n{sentence}") == []


@pytest.fixture(scope="module")
def model():
    model = JointModel.load(find_model())
    model.habits = model.habits._replace(skips_nameless=True)
    return model


def test_spans_still_point_at_their_words_after_a_skipped_stretch(model):
    text = "The rain fell all day. " * 200 + "\nOdile Brancourt was born in Nantes."
    found, nothing = model.extractor().extract([Document("1", text), Document("2", "The rain fell.")], 0.5)
    assert [(text[slice(*e.head_span)], e.relation, text[slice(*e.tail_span)]) for e in found] == [
        ("Odile Brancourt", "P19", "Nantes")
    ]
    assert nothing == []


def test_a_model_that_learns_relations_from_it_reads_every_sentence(model):
    assert not model.with_schema(stated_schema()).habits.skips_nameless
