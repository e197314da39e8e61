import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.extractors.open.extractor import OpenExtractor
from factmill.models.records import Document
from factmill.models.text.parsing import Word


class Written:
    """A parser that is told the trees, as word/tag/governor's number/relation[/type], so the rules are tested alone."""

    def __init__(self, *sentences):
        self.trees = {}
        for sentence in sentences:
            tree, start = [], 0
            for text, tag, head, relation, *type in (word.split("/") for word in sentence.split()):
                lemma = {"did": "do", "does": "do", "is": "be", "was": "be"}.get(text, text.removesuffix("ed"))
                entity = "".join(type) if "-" in "".join(type) or not type else f"B-{type[0]}"
                tree.append(Word(text, start, start + len(text), lemma, tag, int(head) - 1, relation, entity))
                start += len(text) + 1
            self.trees[" ".join(word.text for word in tree)] = tree

    def parse(self, texts, least_names=0):
        return [self.trees[text] for text in texts]


def extract(*sentences):
    parser = Written(*sentences)
    text = "\n\n".join(parser.trees)
    (found,) = OpenExtractor(parser).extract([Document("d", text)], 0)
    for each in found:
        assert (text[slice(*each.head_span)], text[slice(*each.tail_span)]) == (each.head_mention, each.tail_mention)
        assert text[slice(*each.sentence_spans[0])] == each.sentence
    return found


ADA = "Ada/PROPN/4/nsubj/Person is/AUX/4/cop a/DET/4/det chemist/NOUN/0/root"
SHE = "She/PRON/2/nsubj left/VERB/0/root Leeds/PROPN/2/obj/Place"
CASES = {
    "Ada/PROPN/2/nsubj/Person won/VERB/0/root medals/NOUN/2/obj and/CCONJ/5/cc cups/NOUN/3/conj "
    "in/ADP/7/case Oslo/PROPN/2/obl/Place": ["Ada|won|medals", "Ada|won|cups", "Ada|won medals in|Oslo"],
    "Ada/PROPN/3/nsubj:pass/Person was/AUX/3/aux:pass born/VERB/0/root in/ADP/5/case Leeds/PROPN/3/obl/Place "
    "and/CCONJ/7/cc raised/VERB/3/conj in/ADP/9/case York/PROPN/7/obl/Place": [
        "Ada|was born in|Leeds",
        "Ada|was raised in|York",
    ],
    f"{ADA} trained/VERB/4/acl in/ADP/7/case Leeds/PROPN/5/obl/Place": ["Ada|is|chemist", "Ada|is trained in|Leeds"],
    f"{ADA} from/ADP/6/case Leeds/PROPN/4/nmod/Place ,/PUNCT/8/punct England/PROPN/6/appos/Place": [
        "Ada|is|chemist from Leeds",
        "Ada|is a chemist from|Leeds",
        "Leeds|is in|England",
    ],
    "Cells/NOUN/5/nsubj that/PRON/3/nsubj lack/VERB/1/acl:relcl iron/NOUN/3/obj need/VERB/0/root "
    "to/PART/7/mark store/VERB/5/xcomp zinc/NOUN/7/obj": ["Cells|lack|iron", "Cells that lack iron|need to store|zinc"],
    "Salt/NOUN/4/nsubj does/AUX/4/aux not/PART/4/advmod cause/VERB/0/root rust/NOUN/4/obj": ["Salt|cause|rust|negated"],
    "No/DET/2/det acid/NOUN/3/nsubj melts/VERB/0/root gold/NOUN/3/obj": ["No acid|melts|gold|negated"],
    "Salt/NOUN/3/nsubj may/AUX/3/aux cause/VERB/0/root rust/NOUN/3/obj": ["Salt|may cause|rust|uncertain"],
    "Plans/NOUN/5/nsubj to/PART/3/mark sell/VERB/1/acl Leeds/PROPN/3/obj/Place failed/VERB/0/root": [],
}


@pytest.mark.parametrize("sentence", CASES, ids=lambda sentence: re.sub(r"/\S+", "", sentence))
def test_a_sentence_gives_its_triples(sentence):
    found = ["|".join([e.head, e.relation, e.tail, e.status]).removesuffix("|asserted") for e in extract(sentence)]
    assert found == CASES[sentence]


def test_a_pronoun_gets_its_name_or_stays_under_the_threshold():
    named, (alone,) = extract(ADA, SHE)[1], extract(SHE)
    assert (named.head, named.head_type, named.head_mention) == ("Ada", "Person", "She")
    assert alone.confidence < 0.8 < named.confidence


RELATIONS = (
    "nsubj obj obl nmod conj cop aux case acl acl:relcl advcl ccomp xcomp appos amod punct mark nmod:poss".split()
)


@st.composite
def trees(draw):
    """Any tree, however little sense it makes."""
    order = draw(st.permutations(range(1, draw(st.integers(2, 11)))))
    heads = {word: draw(st.sampled_from(order[:at] or [0])) for at, word in enumerate(order)}
    pieces = {
        "text": st.sampled_from(["that", "it", "the", "Ada", "(", "between", "not"]),
        "tag": st.sampled_from(["VERB", "NOUN", "PROPN", "PRON", "PUNCT"]),
        "type": st.sampled_from(["", "", "/Person", "/I-Place", "/Date"]),
    }
    return " ".join(
        "{text}/{tag}/{0}/{1}{type}".format(
            head, draw(st.sampled_from(RELATIONS)) if head else "root", **draw(st.fixed_dictionaries(pieces))
        )
        for _, head in sorted(heads.items())
    )


@given(trees())
@settings(derandomize=True, database=None, deadline=None, max_examples=300)
def test_any_tree_gives_whole_records(tree):
    assert all(each.head and each.relation and each.tail and 0 < each.confidence <= 1 for each in extract(tree))
