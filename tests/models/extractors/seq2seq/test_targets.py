from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from factmill.conf.errors import UsageError
from factmill.conf.schema import Relation
from factmill.models.extractors.seq2seq.passages import MAX_TOKENS, Cutter
from factmill.models.extractors.seq2seq.phrases import with_phrases
from factmill.models.extractors.seq2seq.targets import END, Grammar, State, Writer
from factmill.models.text.sentences import split_sentences

PHRASES = {"born": "was born", "born in": "was born in", "works": "works for", "both": "was born in and works for"}
SCHEMA = {id: Relation(id, id, phrase=phrase) for id, phrase in PHRASES.items()}
PIECES = st.sampled_from(["Ada", "Quill", "and", "was born", "in", "works for", "Tarn and Sons", "Łódź", "1.", "</s>"])
NAMES = st.lists(st.lists(PIECES, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=5)
FAMILIES = st.sampled_from(["bert", "gpt2", "roberta", "t5"])
quick = settings(max_examples=100, derandomize=True, deadline=None)


def read(writer, sentence):
    state = State()
    for symbol in sentence:
        assert symbol in {writer.symbols[column] for column in writer.allowed(state)}
        state, _ = writer.advance(state, symbol)
    return state.triples


def test_a_checkpoints_saved_padding_does_not_reach_the_phrases(tokenizers):
    padding = Tokenizer.from_str(tokenizers["bert"].to_str())
    padding.enable_padding(length=128)
    padding.enable_truncation(2)
    assert Grammar(SCHEMA, padding).phrases == Grammar(SCHEMA, tokenizers["bert"]).phrases


@quick
@given(FAMILIES, NAMES, st.data())
def test_triples_are_read_back_exactly(tokenizers, family, names, data):
    ends = list(accumulate(len(name) + 1 for name in names))
    spans = st.sampled_from([(end - 1 - len(name), end - 1) for name, end in zip(names, ends, strict=True)])
    triples = data.draw(st.lists(st.tuples(spans, st.sampled_from(list(SCHEMA)), spans), max_size=4))
    writer = Writer(Grammar(SCHEMA, tokenizers[family]), " ".join(names))
    found = read(writer, writer.write(triples, 500))
    assert len(found) == len(triples)
    for (head, relation, tail), triple in zip(triples, found, strict=True):
        assert head in triple.head and relation == triple.relation and tail in triple.tail


@quick
@given(FAMILIES, st.text(min_size=1, max_size=30), st.randoms(use_true_random=False))
def test_whatever_is_written_names_spans_of_the_text(tokenizers, family, text, random):
    writer, state = Writer(Grammar(SCHEMA, tokenizers[family]), text), State()
    for _ in range(40):
        symbol = writer.symbols[random.choice(writer.allowed(state))]
        state, _ = writer.advance(state, symbol)
        if symbol == END:
            break
    for head, _, tail in state.triples:
        assert head and tail
        assert all(0 <= start < end <= len(text) for start, end in (*head, *tail))


def test_the_target_is_a_sentence(tokenizers):
    grammar = Grammar(SCHEMA, tokenizers["gpt2"])
    writer = Writer(grammar, "Ada Quill, of Leeds, joined Tarn and Sons.")
    sentence = writer.write([((0, 9), "born in", (14, 19)), ((0, 9), "works", (28, 41))], 500)
    tokens = [[*grammar.words, *writer.ids][symbol] for symbol in sentence]
    expected = "Ada Quill was born in Leeds and Ada Quill works for Tarn and Sons."
    assert tokenizers["gpt2"].decode(tokens).replace(" ", "") == expected.replace(" ", "")


def test_phrases_come_from_the_schema_or_from_names():
    names = ["birthPlace", "part_of", "was selected by", "works for", "/a/country/capital", "/a/x/city", "/a/y/city"]
    schema = with_phrases({name: Relation(name, name) for name in names} | {"born": SCHEMA["born"]})
    assert [relation.phrase for relation in schema.values()] == [
        *("has birth place", "is part of", "was selected by", "works for", "has capital"),
        *("has a x city", "has a y city", "was born"),
    ]


def test_two_relations_may_not_share_a_phrase(tokenizers):
    schema = with_phrases({name: Relation(name, name) for name in ("birthPlace", "birth_place")})
    with pytest.raises(UsageError, match="birthPlace and birth_place share the phrase 'has birth place'"):
        Grammar(schema, tokenizers["bert"])


@pytest.mark.parametrize("text", ["Ada was born. " * 300, "word " * 3000, "x-" * 3000], ids=["stops", "spaces", "none"])
def test_passages_cover_a_long_text(tokenizers, text):
    cutter = Cutter(tokenizers["bert"], Grammar(SCHEMA, tokenizers["gpt2"]), sentences=200)
    passages = list(cutter.cut(text, split_sentences(text)))
    assert "".join(passage.text for passage in passages).replace(" ", "") == text.replace(" ", "")
    assert all(text.startswith(passage.text, passage.start) for passage in passages)
    assert max(max(len(passage.ids), len(passage.writer.ids)) for passage in passages) <= MAX_TOKENS
