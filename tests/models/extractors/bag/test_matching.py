import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.extractors.bag.matching import Sieve, candidates, name_keys


def matches(names, texts, size=64):
    """Return (text, start, end, name) as the pipeline's join would."""
    owners, keys, prefixes = name_keys(names)
    sieve = Sieve.empty(size)
    sieve.add(keys)
    sieve.add(prefixes)
    known = dict(zip(keys.tolist(), owners.tolist(), strict=True))
    found = zip(*(column.tolist() for column in candidates(texts, sieve)), strict=True)
    return {(text, start, end, names[known[key]]) for text, start, end, key in found if key in known}


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("Ely", "Elysium, Ely's fen and Neely", ["Ely"]),
        ("New York", "in New\r\n  York.", ["New\r\n  York"]),
        ("Zoë O’Neil", "Zoe O'Neil met Zoe\u0308 O’Neil", ["Zoe O'Neil", "Zoe\u0308 O’Neil"]),
        ("Saint - Malo", "😀 Saint–Malo", ["Saint–Malo"]),
        ("Apple", "an apple from Apple", ["Apple"]),
        ("aspirin", "Aspirin, or aspirin", ["Aspirin", "aspirin"]),
        ("ACME WORKS", "Acme Works is where Acme works", ["Acme Works"]),
        ("WHO", "Who runs the WHO? Those who can.", ["WHO"]),
        ("It", "It rained.", []),
        ("C++", "C, C+ and C++", ["C++"]),
        ("", "anything", []),
    ],
)
def test_names_match_as_people_write_them(name, text, found):
    assert [text[start:end] for _, start, end, _ in sorted(matches([name], [text]))] == found


phrases = st.lists(st.sampled_from(["Ab", "Ba", "Abb", "Cd", "7", "77", "-"]), max_size=6).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(phrases, max_size=8, unique=True), st.lists(phrases, max_size=5), st.sampled_from([1, 64]))
def test_every_whole_word_occurrence_is_found_even_with_a_full_sieve(names, texts, size):
    expected = {
        (number, match.start(), match.start() + len(name), name)
        for number, text in enumerate(texts)
        for name in names
        if len(name) > 1
        for match in re.finditer(rf"(?<!\S)(?={re.escape(name)}(?!\S))", text)
    }
    assert matches(names, texts, size) == expected
