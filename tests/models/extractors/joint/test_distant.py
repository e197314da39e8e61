from factmill.models.extractors.bag.labelled import from_passage
from factmill.models.extractors.joint.distant import with_found_names, with_guessed_names
from factmill.models.extractors.joint.replay import akin_relations
from factmill.models.training.examples import Example, Fact, Mention, occurrences


def passage(text, names, facts):
    mentions = sorted((span, name) for name in names for span in occurrences(name, text))
    known = [dict(zip(("head", "relation", "tail"), fact, strict=True)) for fact in facts]
    return from_passage(
        {"text": text, "mentions": [{"span": s, "entity": n} for s, n in mentions], "known_facts": known}
    )


def named_facts(example):
    names = example.names()
    return {(names[fact.head][0], fact.relation, names[fact.tail][0], fact.status) for fact in example.facts}


def test_rules_add_the_names_that_the_base_lacks_and_join_short_forms():
    text = "Mary Quill (4 May 1912) was born in Ely. In York Minster, Quill met 300 Danes. Later I left."
    example = with_guessed_names(passage(text, ["Mary Quill", "Ely", "York"], [("Mary Quill", "born", "Ely")]))
    names = [["Mary Quill", "Quill"], ["4 May 1912"], ["Ely"], ["York Minster"], ["300"], ["Danes"]]
    assert [*example.names().values()] == names
    assert [mention.types[0] for mention in example.mentions[:3]] == ["Other", "Date", "Other"]
    assert named_facts(example) == {("Mary Quill", "born", "Ely", "asserted")}


def test_a_models_names_and_denials_are_kept_with_the_bases_facts():
    text = "Ada Quill takes aspirin. She never saw Ely, or York Minster."
    facts = [("Ada Quill", "takes", "aspirin"), ("Ada Quill", "visited", "Ely"), ("Ada Quill", "visited", "York")]
    mentions = (Mention(0, 9, 0), Mention(25, 28, 0, anaphor=True), Mention(39, 42, 1), Mention(47, 59, 2))
    read = Example(text, mentions, (Fact(0, "P551", 1, "negated", 0.9, 0.9), Fact(2, "P131", 1)))
    example = with_found_names(passage(text, ["Ada Quill", "aspirin", "Ely", "York"], facts), read)
    assert named_facts(example) == {
        ("Ada Quill", "takes", "aspirin", "asserted"),
        ("Ada Quill", "visited", "Ely", "negated"),
    }
    assert set(mentions) < set(example.mentions)
    assert akin_relations([example], [read]) == {"visited": "P551"}
