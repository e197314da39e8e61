from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from factmill.conf.schema import QUALIFIER_TYPES, stated_schema
from factmill.models.extractors.joint.model import JointModel
from factmill.models.extractors.joint.teach import fill_labels
from factmill.models.folder import find_model
from factmill.models.recipe import steps
from factmill.models.recipe.corpora import CorpusDocument
from factmill.models.recipe.markup import LABELS, corpus_passages, parse_labels, written_passages
from factmill.models.recipe.mentions import to_example
from factmill.models.training.augment import NameSwapper, joined
from factmill.models.training.examples import Example, Fact, Mention
from factmill.models.training.loop import Schedule

DATA = Path(__file__).parents[4] / "shared" / "data"


def example(text, labels, found=()):
    return to_example(parse_labels("test", text, labels.split("; "), str), found)


COUPLE = example(
    "Ada Quill and her husband Bo Quill never lived in Ely.",
    "1 per Ada Quill = she; 2 per Bo Quill; 3 loc Ely; 1 spouse 2; ! 1 livesIn 3",
)
CHAIR = example(
    "Cy Rook was chairman of Orlo until 2004.",
    "1 per Cy Rook; 2 rol chairman; 3 org Orlo; 4 dat 2004; 3 ledBy 1 role=2 end=4 former; ? 1 worksFor 3",
)


def named(example):
    names = example.names()
    return {(names[f.head][0], f.relation, names[f.tail][0], f.status) for f in example.facts if f.holds > 0.7}


def spelt(example):
    return [(example.text[mention.start : mention.end], mention.entity) for mention in example.mentions]


def test_labels_give_mentions_statuses_and_both_directions_of_a_symmetric_fact():
    assert COUPLE.mentions[1] == Mention(14, 17, 1, ("Person",), anaphor=True)
    assert set(COUPLE.facts) == {Fact(1, "P26", 2), Fact(2, "P26", 1), Fact(1, "P551", 3, "negated")}


def test_labels_give_qualifiers_and_doubts():
    led = Fact(3, "P488", 1, former=True, values=(("role", 2), ("end", 4)))
    assert CHAIR.facts == (led, Fact(1, "P108", 3, holds=0.5, stated=0.5))


def test_a_kind_before_its_name_is_no_anaphor():
    text = "The retailer Orlo grew. The retailer hired."
    found = example(text, "1 org Orlo = the retailer; 2 con retailer; 1 isA 2")
    assert spelt(found) == [("retailer", 2), ("Orlo", 1), ("The retailer", 1)]


def test_a_model_supplies_the_names_and_anaphors_that_labels_omit():
    text = "Ely, England, is where Cy Rook left the Bank of England. He sang."
    model = [
        Mention(23, 30, 0, ("Person",)),
        Mention(40, 55, 1, ("Organization",)),
        Mention(57, 59, 0, ("Person",), anaphor=True),
    ]
    found = example(text, "1 loc Ely; 2 loc England; 3 per Cy Rook; 1 locatedIn 2", model)
    assert spelt(found) == [("Ely", 1), ("England", 2), ("Cy Rook", 3), ("Bank of England", 5), ("He", 3)]


def test_swapped_names_keep_their_spans_their_titles_and_relatives_their_one_surname():
    swapper = NameSwapper([to_example(passage, ()) for passage in list(written_passages())[:300]], stated_schema())
    swapped = swapper.swap(COUPLE, Random(0))
    [wife], [husband], [town] = swapped.names().values()
    assert swapped.text == f"{wife} and her husband {husband} never lived in {town}."
    assert wife.split()[1] == husband.split()[1] != "Quill"
    assert " was chairman of " in swapper.swap(CHAIR, Random(0)).text


def test_joined_examples_keep_their_own_facts_and_qualifiers():
    both = joined(COUPLE, CHAIR)
    assert named(both) == named(COUPLE) | named(CHAIR)
    [led] = [fact for fact in both.facts if fact.values]
    assert {key: both.names()[entity] for key, entity in led.values} == {"role": ["chairman"], "end": ["2004"]}
    assert joined(COUPLE, COUPLE) == COUPLE


def test_a_teacher_fills_in_only_what_an_example_does_not_cover():
    model = JointModel.load(find_model())
    text = "Odile Brancourt was born in Nantes. She married Tariq Osei."
    partial = Example(text, (Mention(0, 15, 0), Mention(28, 34, 1)), (Fact(0, "P20", 1),), frozenset({"holds"}))
    examples = [replace(partial, relations=("P19", "P20")), partial, Example(text, complete=frozenset())]
    some, every, none = map(named, fill_labels(examples, model.runner(), model.windower(), model.schema))
    died, born = (("Odile Brancourt", relation, "Nantes", "asserted") for relation in ("P20", "P19"))
    married = ("Odile Brancourt", "P26", "Tariq Osei", "asserted")
    assert every == {died}
    assert (some & {died, born, married}, none & {died, born, married}) == ({died, married}, {born, married})


def test_every_label_fits_the_schema():
    headings = (line for path in LABELS.glob("corpora/*") for line in path.read_text().split("\n") if line[:1] == "#")
    blank = CorpusDocument("blank", "", "")
    passages = [*corpus_passages({heading.split()[1]: blank for heading in headings}), *written_passages()]
    for passage in passages:
        for fact in passage.facts:
            relation = stated_schema()[fact.relation]
            assert passage.entities[fact.head].type in relation.head
            assert passage.entities[fact.tail].type in relation.tail
            assert all(passage.entities[entity].type == QUALIFIER_TYPES[key] for key, entity in fact.values)
    assert Counter(fact.relation for passage in passages for fact in passage.facts).keys() == stated_schema().keys()


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data in ../shared/data")
def test_every_labelled_passage_is_in_the_corpora():
    headings = sum(path.read_text().count("#") for path in LABELS.glob("corpora/*"))
    passages = list(corpus_passages(steps.read_corpora(DATA)))
    assert len(passages) == headings
    assert all(name == name.strip() != "" for each in passages for e in each.entities.values() for name in e.names)


def test_the_recipe_runs_from_labels_to_a_calibrated_folder(tmp_path, monkeypatch):
    few = list(written_passages())[:4]
    monkeypatch.setattr(steps, "labelled_passages", lambda _: few)
    monkeypatch.setattr(steps, "is_for_tuning", few[0].__eq__)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = steps.rebuild(tmp_path, find_model(), tmp_path / "model", [Schedule(2, 256, 1e-4, checks=1)] * 2)
    assert (folder.schema, folder.id != find_model().id) == (stated_schema(), True)
    assert not folder.manifest["calibration"]["guesses"]
    assert not (tmp_path / "model" / ".recipe").exists()


def test_a_resumed_run_finds_the_same_mentions(tmp_path):
    few, folder, cache = list(written_passages())[:3], find_model(), tmp_path / "mentions.jsonl"
    model = steps.JointModel.load(folder)
    found = steps._found_mentions(few, folder, model, cache)
    assert any(found.values())
    cache.write_text(cache.read_text()[:-20])
    assert steps._found_mentions(few, folder, model, cache) == found
