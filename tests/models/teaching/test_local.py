import re
from dataclasses import replace

import pytest

from factmill.conf.errors import UsageError
from factmill.models.extractors.joint.model import JointModel
from factmill.models.folder import find_model
from factmill.models.teaching.labels import Passage
from factmill.models.teaching.local import LocalTeacher
from factmill.models.teaching.networks import Finder, Judge
from factmill.models.teaching.wanted import Sample, Wanted
from factmill.models.training.formats import from_native

EATS = Wanted("eats", ("eats",), ("animal",), ("plant", "fruit"))
TERMS = {"animal": "rabbit|goat|hare", "plant": "clover|thistle|plums"}


class Literal:
    """Both networks. It finds a passage's first known term, and believes what a passage says in so many words."""

    def answers(self, questions):
        found = (re.search(TERMS[asked.split()[1]], text) for text, asked in questions)
        return [(f"the {match[0]}", 0.9) if match else ("moon dust", 0.9) for match in found]

    def agrees(self, questions):
        return [2.0 * ('"plums" the name of a fruit' in question) for question in questions]

    def entails(self, pairs):
        def says(text, sentence):
            head, verb, tail = sentence.rstrip(".").split()
            return re.search(rf"{head} (may )?{verb[:-1]}s? [\w ]*{tail}", text)

        return [8.0 if says(*pair) else 1.0 if "nibbles" in pair[0] else -6.0 for pair in pairs]


@pytest.fixture(scope="module")
def reader():
    return JointModel.load(find_model())


@pytest.fixture
def label(reader):
    def run(relation, *texts, networks=None):
        networks = networks or (Literal(), Literal())
        labels = LocalTeacher([relation], *networks, "").label([Passage(text, relation) for text in texts], reader)
        return [each.corrected([relation]) for each in labels]

    return run


def facts(label):
    return {(claim.head, claim.tail) for claim in label.claims if claim.is_fact}


def test_terms_get_the_users_types_and_facts_their_status(label):
    texts = (
        "A rabbit eats clover and plums.",
        "A goat never eats thistle.",
        "A hare may eat clover.",
        "It rained today.",
    )
    stated, denied, hedged, empty = label(EATS, *texts)
    assert facts(stated) == {("rabbit", "clover"), ("rabbit", "plums")}
    assert [mention.own_type for mention in from_native(stated.record()).mentions] == ["animal", "plant", "fruit"]
    assert not denied.claims and [entity.names for entity in denied.entities] == [("goat",), ("thistle",)]
    assert [claim.status for claim in hedged.claims] == ["uncertain"]
    assert empty.record() == {"text": "It rained today.", "facts": [], "entities": []}


def test_only_the_stated_direction_counts(label):
    (chased,) = label(Wanted("chases", ("chases",), ("animal",), ("animal",)), "One goat chases a rabbit.")
    assert facts(chased) == {("goat", "rabbit")}


def test_further_phrases_add_facts_and_take_them_away(label):
    texts = "A goat devours thistle.", "A hare eats or rather the hare chews clover."
    assert list(map(facts, label(EATS, *texts))) == [set(), {("hare", "clover")}]
    relation = replace(EATS, phrases=("eats", "devours"), not_phrases=("chews",))
    assert list(map(facts, label(relation, *texts))) == [{("goat", "thistle")}, set()]


def test_examples_overrule_the_teacher_add_terms_and_move_its_threshold(label):
    texts = "A vole nibbles moss.", "A goat eats thistle.", "A hare nibbles moss."
    assert list(map(facts, label(EATS, *texts))) == [set(), {("goat", "thistle")}, set()]
    examples = tuple(Sample(f"A {name} nibbles moss.", name, "moss") for name in ("vole", "snail", "deer", "mole"))
    relation = replace(EATS, examples=examples, not_examples=(Sample(texts[1]),))
    assert list(map(facts, label(relation, *texts))) == [{("vole", "moss")}, set(), {("hare", "moss")}]


def test_a_number_that_stands_before_its_unit_is_an_end(label):
    (legs,) = label(Wanted("legs", ("has",), ("animal",), ("Number",)), "This goat has 4 legs, and weighs 30.5 kg.")
    assert facts(legs) == {("goat", "4")}


def test_real_networks_answer_once_and_then_from_the_cache(no_cached_answers, tmp_path):
    """The finder is the default's smallest sibling, and the judge has the default's architecture."""
    from transformers import BartConfig, BartForSequenceClassification

    finder = Finder("google/flan-t5-small")
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "vocab_size": 32128, "eos_token_id": 1}
    tiny = BartForSequenceClassification(BartConfig(**sizes, pad_token_id=0, id2label={0: "ENTAILMENT", 1: "other"}))
    tiny.classification_head.out_proj.bias.data[0] = 3.0
    tiny.save_pretrained(tmp_path)
    finder._tokenizer.save_pretrained(tmp_path)
    text = "Last spring a rabbit ate all the clover in the garden."
    asked, pairs = [(text, "Which animal ate the clover?")], [(text, "A rabbit eats."), ("So.", "No.")]

    ((answer, chance),) = finder.answers(asked)
    assert "rabbit" in answer and chance > 0.5
    logits = Judge(str(tmp_path)).entails(pairs)
    assert logits == pytest.approx([3, 3], abs=0.2)
    (agreement,) = finder.agrees([f"{text}\n\nDoes the text say that a rabbit ate clover?"])
    assert agreement > 0

    finder, judge = Finder("google/flan-t5-small"), Judge(str(tmp_path))
    finder._model = judge._model = None
    assert (finder.answers(asked), judge.entails(pairs)) == ([[answer, chance]], logits)
    with pytest.raises(UsageError, match="no entailment model"):
        Judge("google/flan-t5-small")
    with pytest.raises(UsageError, match="no T5 model"):
        Finder(str(tmp_path))
