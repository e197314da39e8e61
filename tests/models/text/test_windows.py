import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from factmill.models.folder import find_model
from factmill.models.nn.base import TOKENIZER
from factmill.models.text.sentences import split_sentences
from factmill.models.text.windows import MAX_TOKENS, Windower


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_file(str(find_model().bundle() / TOKENIZER))


def windows(tokenizer, text, title_end=0):
    return list(Windower(tokenizer).windows(text, split_sentences(text), title_end))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["word ", "Zoë Qx. ", "🎉", "\n\n", ",", "xq" * 40 + " "]), st.integers(1, 400)))
)
def test_every_token_is_fresh_in_exactly_one_window(tokenizer, runs):
    text = "A Title\n\n" + "".join(piece * count for piece, count in runs[:6])
    found = windows(tokenizer, text, title_end=7)
    fresh = [tuple(span) for window in found for span in window.offsets[window.fresh : -1].tolist()]
    assert fresh == tokenizer.encode(text, add_special_tokens=False).offsets
    assert all(len(window.ids) <= MAX_TOKENS + 2 for window in found)
    assert all(window.offsets[1:3].tolist() == [[0, 1], [2, 7]] for window in found)


@pytest.mark.parametrize(("opening", "repeats"), [("Ada sang.", False), ("Then she sang.", True)])
def test_a_paragraph_is_read_with_the_sentence_before_it_only_if_it_opens_with_a_pronoun(tokenizer, opening, repeats):
    _, *later = windows(tokenizer, f"{opening}{' The rain fell.' * 20}\n" * 12)
    assert {window.fresh > 1 for window in later} == {repeats}


def test_a_text_longer_than_one_chunk_keeps_its_offsets(tokenizer):
    text = "The rain fell. " * 8000 + "Tartu"
    start, end = windows(tokenizer, text)[-1].offsets[-2]
    assert end == len(text)
    assert "Tartu".endswith(text[start:end])


def test_marker_tokens_in_a_document_are_text(tokenizer):
    [window] = windows(tokenizer, "a [SEP] b")
    assert window.ids[-1] not in window.ids[:-1]
