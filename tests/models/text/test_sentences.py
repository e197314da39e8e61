import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.text.sentences import split_sentences


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Ada left.", "She came back!", "Why?"],
        ["Prof. B. R. Oakes moved to St. Albans in 1950."],
        ["He moved to the U.S.", "The family followed."],
        ["The U.S. Navy hired Acme Inc. in May."],
        ['"It is over."', "Nobody agreed."],
        ["It opened in 1901.[3]", "It closed in 1950."],
        ["It cost 3.5 million, i.e. too much."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_wrapped_line_goes_on_and_a_heading_or_item_does_not(newline):
    wrapped = f"After many years abroad the painter settled with Ingrid{newline}Halvorsen in{newline}Bodø."
    lines = ["Later life", wrapped, "Ada Quill", "Bo Tern"]
    assert sentences(newline.join(lines)) == lines
    assert sentences(f"one{newline}{newline}two") == ["one", "two"]


@settings(derandomize=True, max_examples=300)
@given(st.text(alphabet=st.sampled_from([*"aB1 .!?\"'\n\r\t,[]é", "\xa0", "\u2028", "🎉"]), max_size=60))
def test_sentences_hold_all_the_text_in_order(text):
    found = sentences(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in found)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("She moved to the U.K. Peter Hale stayed.", 2),
        ("It was sold to Orlo Inc. Mr Hale resigned.", 2),
        ("He met U.S. Senator Hale and the U.S. Army.", 1),
        ("He coached 1. FSV Mainz.", 1),
    ],
)
def test_an_abbreviation_ends_a_sentence_only_before_what_begins_one(text, count):
    assert len(split_sentences(text, by_names=True)) == count
