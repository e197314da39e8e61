import numpy as np
import pytest

from factmill.conf.schema import Relation
from factmill.models.discovery.grouping import Pattern, group_patterns, pattern_of

MEANINGS = {"born in": [1, 0, 0], "native of": [0.9, 0.3, 0], "flows into": [0, 1, 0], "empties into": [0, 0.6, 0.8]}
MEANINGS |= {"mouth": [0, 0, -1], "birthplace": [-1, 0, 0], "flows to": [0, 1, 0]}


def embed(texts):
    vectors = np.array([MEANINGS[text.removesuffix(" place").removesuffix(" date")] for text in texts], float).reshape(
        -1, 3
    )
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def pairs(name, count):
    return {(f"{name}{number}", f"place{number}") for number in range(count)}


@pytest.mark.parametrize(
    ("phrase", "words"),
    [("has won a gold medal at", "won medal at"), ("was a small village in", "village in"), ("were", "is")],
)
def test_a_pattern_drops_tense_and_detail(phrase, words):
    assert pattern_of(phrase, "Tartu Town Hall", "Building") == Pattern(words, "place")


def test_patterns_join_by_meaning_or_by_shared_pairs_but_not_across_kinds():
    said = {
        Pattern("born in", "place"): pairs("person", 9),
        Pattern("native of", "place"): pairs("other", 2),
        Pattern("born in", "date"): pairs("third", 3),
        Pattern("flows into", "place"): pairs("river", 6),
        Pattern("empties into", "place"): pairs("river", 4),
    }
    known = {(tail, head): {"B"} for head, tail in pairs("person", 4)}
    groups = group_patterns(said, known, {"B": Relation("B", "birthplace"), "M": Relation("M", "mouth")}, embed)
    assert [([pattern.words for pattern in group.patterns], group.fits) for group in groups] == [
        (["born in", "native of"], ("B", True)),
        (["flows into", "empties into"], None),
        (["born in"], None),
    ]
    assert group_patterns(said, {}, {"F": Relation("F", "flows to")}, embed)[1].fits == ("F", False)
    assert group_patterns(said, {}, {"F": Relation("F", "flows to", tail=("Date",))}, embed)[1].fits is None
    assert group_patterns({}, {}, {}, embed) == []
