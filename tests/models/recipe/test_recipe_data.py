from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from factmill.conf.schema import wikidata_schema
from factmill.models.extractors.joint.model import JointModel
from factmill.models.extractors.joint.teach import fill_labels
from factmill.models.folder import find_model
from factmill.models.recipe import steps as recipe
from factmill.models.recipe.markup import parse_passage, written_examples
from factmill.models.records import Document
from factmill.models.training.augment import NameSwapper, joined
from factmill.models.training.examples import Example, Fact, Mention

TRAINING = Path(__file__).parents[4] / "shared" / "data" / "training"
COUPLE = "[Ada Quill|1per] and [her|1] husband [Bo Quill|2per] never lived in [Ely|3loc].\n= 1 P26 2, 1 !P551 3"


def named(example):
    names = example.names()
    return {(names[f.head][0], f.relation, names[f.tail][0], f.status) for f in example.facts if f.holds > 0.7}


def test_markup_gives_text_mentions_statuses_and_inverses():
    example = parse_passage(COUPLE)
    assert example.text == "Ada Quill and her husband Bo Quill never lived in Ely."
    assert example.mentions[1] == Mention(14, 17, 1, ("Person",), anaphor=True)
    assert set(example.facts) == {Fact(1, "P26", 2), Fact(2, "P26", 1), Fact(1, "P551", 3, "negated")}


def test_swapped_names_keep_their_spans_and_relatives_their_one_surname():
    swapper = NameSwapper(written_examples(), wikidata_schema())
    swapped = swapper.swap(parse_passage(COUPLE), Random(0))
    [wife], [husband], [town] = swapped.names().values()
    assert swapped.text == f"{wife} and her husband {husband} never lived in {town}."
    assert wife.split()[1] == husband.split()[1] != "Quill"


def test_joined_examples_keep_their_own_facts_only():
    first, second = parse_passage(COUPLE), parse_passage("[Cy Rook|1per] died in [Oslo|2loc].\n= 1 P20 2")
    assert named(joined(first, second)) == named(first) | named(second)
    assert joined(first, first) == first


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


@pytest.mark.skipif(not TRAINING.is_dir(), reason="needs the public data in ../shared/data")
def test_no_tuning_text_is_trained_on_and_few_names_may_be_buildings():
    sets, tuning = recipe.labelled_sets(TRAINING)
    trained_on = {example.text for examples in sets.values() for example in examples}
    assert (len(sets["re-docred"]), len(tuning["re-docred"])) == (450, 50)
    buildings = {e.text[m.start : m.end] for e in sets["re-docred"] for m in e.mentions if "Building" in m.types}
    assert buildings
    assert not buildings & {"American", "English", "United States"}
    assert not any(example.text in trained_on for examples in tuning.values() for example in examples)


def test_the_recipe_runs_from_teachers_to_a_calibrated_folder(tmp_path, monkeypatch):
    def brief(stage):
        return [(replace(schedule, steps=1, batch_tokens=64), shares) for schedule, shares in stage[-1:]]

    few = written_examples()[:2]
    names = {name for stage in (recipe.FIRST_ROUND, recipe.SECOND_ROUND) for _, shares in stage for name in shares}
    monkeypatch.setattr(recipe, "labelled_sets", lambda _: (dict.fromkeys(names, few), {"re-docred": few}))
    monkeypatch.setattr(recipe, "TEACHER", recipe.DEFAULT_BASE)
    monkeypatch.setattr(recipe, "TEACHERS", 1)
    for stage in ("FIRST_ROUND", "SECOND_ROUND", "STUDENT"):
        monkeypatch.setattr(recipe, stage, brief(getattr(recipe, stage)))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    corpora = {name: [Document("", "Ada Quill was born in Ely.", "Quill")] for name in recipe.CORPORA}
    folder = recipe.rebuild(tmp_path, corpora, tmp_path / "model")
    assert folder.manifest["files"] == find_model().manifest["files"]
    assert (folder.schema, folder.id != find_model().id) == (wikidata_schema(), True)
    assert not (tmp_path / "model" / ".recipe").exists()
