"""Differing names that are one entity, and those that only look so."""

import pytest

ORG, PERSON, PLACE = "Organization", "Person", "Place"


def named(document, name, type=ORG, relation="P1344", tail=None, tail_type="Event", **more):
    ends = {"head": name, "head_type": type, "tail": tail or f"Fair {document} {name}", "tail_type": tail_type}
    return {"document": document, "relation": relation, **ends, **more}


def heads(resolve, records, overrides=()):
    return [head.label for head, _ in resolve(records, overrides)]


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("Norvane Materials™", "Norvane Materials"),
        ("Norvane Materials 🚀", "Norvane Materials"),
        ("Norvane Materials¹²", "Norvane Materials"),
        ("Norvane Materials -", "Norvane Materials"),
        ("Norvane Materials,", "Norvane Materials"),
        ("Norvane Materials (", "Norvane Materials"),
        ("Norvane Mate-\nrials", "Norvane Materials"),
        ("Rask-\nOll Shipping", "Rask-Oll Shipping"),
        ("Rask &amp; Oll", "Rask & Oll"),
    ],
)
def test_stray_marks_make_neither_an_entity_nor_a_label(resolve, written, clean):
    (one, _), (other, _) = resolve([named("a", written), named("b", clean)])
    assert one == other
    assert (one.label, one.aliases) == (clean, [clean])


@pytest.mark.parametrize(("short", "full"), [("Norvane", "Norvane Motor"), ("Tessel", "Tessel Brandis")])
def test_a_firm_that_one_document_shortens_is_short_everywhere(resolve, short, full):
    assert heads(resolve, [named("a", full), named("a", short), named("b", short)]) == [full] * 3
    assert heads(resolve, [named("a", full), named("b", short)]) == [full, short]


def test_a_firm_joins_its_full_name_by_a_shared_leader(resolve):
    def led(document, firm, leader):
        return named(document, firm, relation="P169", tail=leader, tail_type=PERSON)

    full = led("a", "Norvane Motor", "Ilse Kraav")
    assert heads(resolve, [full, led("b", "Norvane", "Ilse Kraav")]) == ["Norvane Motor"] * 2
    assert heads(resolve, [full, led("b", "Norvane", "Tom Oll")]) == ["Norvane Motor", "Norvane"]


@pytest.mark.parametrize(
    "names",
    [("Norvane", "Norvane Music"), ("Tessel", "Tessel Brandis", "Tessel Rask"), ("Chicago", "Chicago Motor")],
    ids=["a division", "two that it begins", "a city"],
)
def test_a_first_word_is_not_always_the_firm(resolve, names):
    assert heads(resolve, [named("a", name) for name in names]) == list(names)


def test_a_firm_is_not_its_own_parent(resolve):
    [(owned, owner)] = resolve([named("a", "Norvane Motor", relation="P127", tail="Norvane", tail_type=ORG)])
    assert owned.id != owner.id


@pytest.mark.parametrize(
    ("type", "names"),
    [
        (ORG, ["US Federal Reserve", "Federal Reserve", "United States Federal Reserve"]),
        (PLACE, ["Calif.", "California"]),
        (PERSON, ["Otto K. Brandis", "Otto Brandis"]),
        (PERSON, ["Otto K. Brandis", "Otto Karl Brandis"]),
    ],
)
def test_one_entity_across_documents(resolve, type, names):
    assert len(set(heads(resolve, [named(f"d{at}", name, type) for at, name in enumerate(names)]))) == 1


@pytest.mark.parametrize(
    ("type", "names"),
    [
        (ORG, ["US Supreme Court", "Supreme Court"]),
        (ORG, ["US Military Academy", "Military Academy"]),
        (ORG, ["MAN", "Man"]),
        (PERSON, ["Otto K. Brandis", "Otto M. Brandis", "Otto Brandis"]),
        (PERSON, ["John K. Smith", "John Smith"]),
        ("Work", ["The Harbinger", "Harbinger"]),
    ],
)
def test_several_entities_across_documents(resolve, type, names):
    found = resolve([named(f"d{at}", name, type) for at, name in enumerate(names)])
    assert len({head.id for head, _ in found}) == len(names)


@pytest.mark.parametrize(
    ("type", "name", "sentence", "other"),
    [
        (ORG, "Norvane", "Norvane, formerly Keel Paint Works, took part.", "Keel Paint Works"),
        (ORG, "Norvane", "Norvane (previously known as Keel Paint Works) took part.", "Keel Paint Works"),
        (PERSON, "Ilse Kraav", "Ilse Kraav, née Brandis, took part.", "Ilse Brandis"),
        (PERSON, "Ilse Kraav", "Ilse Kraav, also known as Mira Tessel, took part.", "Mira Tessel"),
    ],
)
def test_another_name_that_a_sentence_gives(resolve, type, name, sentence, other):
    records = [named("a", name, type, sentence=sentence), named("b", other, type)]
    assert heads(resolve, records) == [name, name]
    assert heads(resolve, records, [["different", name, "", other]]) == [name, other]


@pytest.mark.parametrize(
    ("type", "name", "sentence", "other"),
    [
        (PERSON, "Ilse Kraav", "Ilse Kraav, formerly Harbour Master, took part.", "Harbour Master"),
        (PLACE, "Norvale", "The Bank of Norvale, formerly Keel Savings, took part.", "Keel Savings"),
    ],
)
def test_formerly_may_give_no_name(resolve, type, name, sentence, other):
    assert heads(resolve, [named("a", name, type, sentence=sentence), named("b", other, type)]) == [name, other]


def test_different_undoes_a_merge_of_the_model(resolve):
    records = [named("a", "Norvane", head_mention="Tessel"), named("a", "Norvane", head_mention="Norvane")]
    assert [head.aliases for head, _ in resolve(records)] == [["Norvane", "Tessel"]] * 2
    apart = resolve(records, [["different", "Norvane", "", "Tessel"]])
    assert [head.aliases for head, _ in apart] == [["Tessel"], ["Norvane"]]
