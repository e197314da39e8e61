import pytest

from factmill.models.text.parsing import Word
from factmill.models.text.parsing.simplify import simplify, status
from factmill.models.text.parsing.tree import MAX_CHARACTERS, parts
from factmill.models.text.parsing.universal import to_universal


def tree(notation):
    """Read "text/head/relation[/tag[/lemma]]" for each word, with heads counted from 1."""
    words, start = [], 0
    for item in notation.split():
        text, head, relation, tag, lemma = [*item.split("/"), "", ""][:5]
        words.append(Word(text, start, start + len(text), lemma or text, tag, int(head) - 1, relation))
        start += len(text) + 1
    return words


def span(words, text):
    return next((word.start, word.end) for word in words if word.text == text)


def simplified(notation, head, tail):
    words = tree(notation)
    return " ".join(words[index].text for index in simplify(words, span(words, head), span(words, tail)))


def test_the_thesis_example():
    notation = """But/5/cc now/5/advmod Spanish/4/amod entrepreneurs/5/nsubj want/0/root to/7/mark join/5/xcomp
        Europe/10/nmod:poss 's/8/case boom/7/obj in/14/case large/14/amod wind/14/compound farms/15/obl
        offshore/7/advmod ./5/punct"""
    assert simplified(notation, "Spanish", "Europe") == "Spanish entrepreneurs want to join Europe 's boom offshore"


def test_a_negation_on_the_root_is_kept_and_its_other_children_are_not():
    notation = "Sadly/5/advmod Ada/5/nsubj:pass was/5/aux:pass not/5/advmod born/0/root in/7/case Ely/5/obl"
    assert simplified(notation, "Ada", "Ely") == "Ada not born in Ely"


def test_core_arguments_off_the_paths_are_kept_with_their_governors():
    notation = """Ada/2/nsubj left/0/root Ely/2/obj and/7/cc Bo/7/nsubj then/7/advmod sold/2/conj old/9/amod
        maps/7/obj"""
    assert simplified(notation, "Ada", "Ely") == "Ada left Ely Bo sold maps"


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("Ada/2/nsubj left/0/root Ely/2/obj", "asserted"),
        ("Ada/3/nsubj never/3/advmod left/0/root Ely/3/obj", "negated"),
        ("Ada/3/nsubj may/3/aux leave/0/root Ely/3/obj", "uncertain"),
        ("Ada/2/nsubj hopes/0/root/VERB/hope to/4/mark leave/2/xcomp Ely/4/obj", "uncertain"),
        ("Bo/2/nsubj denied/0/root/VERB/deny Ada/4/nsubj left/2/ccomp Ely/4/obj", "negated"),
        ("Did/3/aux Ada/3/nsubj leave/0/root Ely/3/obj ?/3/punct", "uncertain"),
        ("Ada/4/nsubj not/4/advmod only/4/advmod left/0/root Ely/4/obj", "asserted"),
        ("Ada/2/nsubj left/0/root Ely/2/obj in/5/case May/2/obl/PROPN", "asserted"),
        ("Ada/6/nsubj of/3/case Ely/1/nmod did/6/aux not/6/advmod sing/0/root", "asserted"),
    ],
)
def test_status_goes_by_the_words_between_the_mentions(notation, expected):
    words = tree(notation)
    assert status(words, span(words, "Ada"), span(words, "Ely")) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            "Ada/2/nsubj is/0/ROOT/AUX/be a/4/det painter/2/attr/NOUN from/4/prep/ADP Ely/5/pobj",
            "Ada/4/nsubj is/4/cop a/4/det painter/0/root from/6/case Ely/4/nmod",
        ),
        (
            "Ely/3/nsubjpass was/3/auxpass drawn/0/ROOT by/3/agent/ADP Ada/4/pobj Bo/5/conj and/6/cc Cy/6/conj",
            "Ely/3/nsubj:pass was/3/aux:pass drawn/0/root by/5/case Ada/3/obl:agent Bo/5/conj and/8/cc Cy/5/conj",
        ),
        (
            "Ada/2/nsubj ran/0/ROOT out/2/prep/ADP of/3/prep/ADP Ely/4/pobj on/2/prep/ADP waking/6/pcomp/VERB",
            "Ada/2/nsubj ran/0/root out/5/case of/5/case Ely/2/obl on/7/mark waking/2/advcl",
        ),
        ("Ada/2/nsubj is/0/ROOT/AUX/be in/2/prep/ADP Ely/3/pobj", "Ada/4/nsubj is/4/cop in/4/case Ely/0/root"),
        ("There/2/expl is/0/ROOT/VERB/be rain/2/attr", "There/2/expl is/0/root rain/2/nsubj"),
    ],
)
def test_spacy_trees_become_universal(given, expected):
    assert " ".join(f"{w.text}/{w.head + 1}/{w.relation}" for w in to_universal(tree(given))) == expected


def test_a_run_on_sentence_is_parsed_in_parts_that_cover_it():
    text = "and so\non " * 300 + "x" * 2500
    found = list(parts(text))
    assert max(len(part) for _, part in found) <= MAX_CHARACTERS
    assert "".join(part for _, part in found) == text.replace("\n", " ")
    assert all(text[offset] == part[0] or part[0] == " " for offset, part in found)
