from types import SimpleNamespace

import numpy as np
import pytest

from factmill.conf.schema import TYPES
from factmill.conf.settings import load_settings
from factmill.models.extractors.joint.confidence import Calibration, Signals
from factmill.models.extractors.joint.entities import EntityTable, checked_links
from factmill.models.extractors.joint.labels import BEGIN_ANAPHOR, BEGIN_NAME, IN_NAME, OUTSIDE, TAGS
from factmill.models.extractors.joint.reading import find_mentions, group_mentions


def test_mentions_are_whole_words_within_one_sentence():
    tags = [OUTSIDE, BEGIN_NAME, OUTSIDE, IN_NAME, BEGIN_NAME, IN_NAME, BEGIN_ANAPHOR, IN_NAME]
    window = SimpleNamespace(begins_word=np.array([1, 1, 0, 1, 1, 1, 1, 1]) > 0, sentences=np.array([0] * 5 + [1] * 3))
    found = find_mentions(window, 9.0 * np.eye(TAGS)[tags])
    assert list(zip(found.first, found.last, found.anaphor, strict=True)) == [
        (1, 3, 0),
        (4, 4, 0),
        (5, 5, 0),
        (6, 6, 1),
    ]


def test_an_anaphor_that_fits_two_entities_or_none_gets_neither():
    links = np.full((6, 6), -9.0, np.float32)
    for one, other in [(0, 2), (0, 3), (2, 3), (0, 4), (2, 4), (1, 4)]:
        links[one, other] = links[other, one] = 9.0
    grouping = group_mentions(["Ada Quill", "Eve Tern", "Quill", 3, 4, 5], np.arange(6) > 2, links)
    assert grouping.entities == [0, 1, 0, 0, -1, -1]


@pytest.mark.parametrize(
    ("kind", "name", "other", "joined"),
    [
        ("Event", "Apollo 11", "Apollo 12", False),
        ("Person", "Henry V", "Henry VI", False),
        ("Person", "John Marsh Jr.", "John Marsh Sr.", False),
        ("Person", "Daniel Whitlock", "Susan Whitlock", False),
        ("Person", "Whitlock", "Susan Whitlock", True),
        ("Place", "Virginia", "West Virginia", False),
        ("Place", "British", "the United States", False),
        ("Place", "U.S.", "the United States", True),
        ("Organization", "University of Texas", "University of Texas at Austin", False),
        ("Organization", "Norvane", "Norvane Materials", True),
        ("Organization", "BFT", "Blue Fen Trust", True),
        ("Organization", "QTX", "QTX Research", False),
    ],
)
def test_a_link_between_names_that_are_seldom_one_thing_is_cut(kind, name, other, joined):
    types = np.eye(len(TYPES))[[TYPES.index(kind)] * 2]
    links = checked_links([name, other], types, np.zeros(2, bool), np.ones((2, 2)))
    assert (links[0, 1] > 0, links[1, 0] > 0) == (joined, joined)


def resolved(*groups):
    table = EntityTable()
    for kind, *names in groups:
        table.add(names, np.eye(len(TYPES))[TYPES.index(kind)])
    return [entity.name for entity in table.resolve()]


def test_a_short_name_takes_the_one_fuller_name_that_fits():
    assert resolved(("Person", "Quill"), ("Person", "Ada Quill")) == ["Ada Quill"] * 2
    assert resolved(("Organization", "Blue Fen Trust", "BFT"), ("Organization", "BFT")) == ["Blue Fen Trust"] * 2
    assert resolved(("Person", "Quill"), ("Person", "Ada Quill"), ("Person", "Bo Quill"))[0] == "Quill"
    assert resolved(("Place", "York"), ("Person", "Ada York"), ("Place", "New York"))[0] == "York"


def test_a_name_in_another_script_is_the_fullest_only_where_there_is_no_other():
    assert resolved(("Person", "Zoë Łęcka", "Зоя Петровна Ленцка"), ("Place", "Псков")) == ["Zoë Łęcka", "Псков"]


def test_a_guess_never_reaches_the_default_threshold():
    threshold = load_settings().graph.min_confidence
    confidence = Calibration().confidence
    assert 0.7 < confidence(Signals(3, -5, 0, 1)) < confidence(Signals(30, -5, 0, 1)) < threshold
    assert confidence(Signals(30, 30, 0, resolved=0.6)) < threshold < confidence(Signals(4, 4, 0, 1))
