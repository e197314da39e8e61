import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.teaching.labels import Claim, Entity
from factmill.models.teaching.prompt import instructions, read_answer
from factmill.models.teaching.wanted import Sample, Wanted
from factmill.models.training.formats import from_native

WANTED = [Wanted("eats", ("eats",), ("animal",), ("plant",), ("smells",), "Only as food.", (Sample("a b", "a", "b"),))]
TEXT = "Goats eat clover, as all goats do, but no moss."
FACT = {"head": "goats", "relation": "eats", "tail": "Clover"}


def test_the_instructions_hold_all_that_the_schema_says():
    assert all(part in instructions(WANTED) for part in ("HEAD (animal) eats TAIL (plant)", "smells", "food", '"a b"'))


@pytest.mark.parametrize("wrapping", ["%s", "```json\n%s\n```", "<think>{no}</think> Here: %s."])
def test_only_the_relations_asked_for_between_names_of_the_passage_are_kept(wrapping):
    wrong = [FACT | {"tail": "hay"}, FACT | {"tail": "love"}, FACT | {"relation": "owns"}, FACT | {"status": "sure"}]
    entities = [{"name": "moss", "type": "Plant"}, {"name": "hay", "type": "plant"}]
    answer = {"entities": entities, "facts": [FACT, *wrong, FACT | {"tail": "moss", "status": "negated"}]}
    label, dropped = read_answer(wrapping % json.dumps(answer), TEXT, WANTED)
    assert label.claims == (Claim("Goats", "eats", "clover", 0.95), Claim("Goats", "eats", "moss", 0.95, "negated"))
    assert set(label.entities) == {
        Entity(("moss",), "plant"),
        Entity(("Goats", "goats"), "animal"),
        Entity(("clover",), "plant"),
    }
    assert dropped == 4


@pytest.mark.parametrize("answer", ["", "PWNED", '{"facts": 3}', '{"facts": [{"head": "Goats"', '{"other": []}'])
def test_an_answer_of_another_form_is_no_label(answer):
    assert read_answer(answer, TEXT, WANTED) == (None, 0)


VALUES = st.sampled_from(["goats", "moss", "eats", "plant", "negated", "", " ", ",", None, 3, [], {}, True])
ITEMS = st.lists(st.fixed_dictionaries(dict.fromkeys([*FACT, "status", "name", "type"], VALUES)), max_size=4)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(ITEMS, ITEMS)
def test_any_answer_gives_sound_training_data(entities, facts):
    label, _ = read_answer(json.dumps({"entities": entities, "facts": facts}), TEXT, WANTED)
    example = from_native(label.record())
    assert all(fact.relation == "eats" and {fact.head, fact.tail} <= example.names().keys() for fact in example.facts)
