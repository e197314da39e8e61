from datetime import date
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.resolution.qualifiers import holds, in_words, merge, normalise


@pytest.mark.parametrize(
    ("given", "entry"),
    [
        ({"date": "Monday", "amount": "£340m"}, {"date": "2021-05-03", "amount": 340000000, "currency": "GBP"}),
        ({"start": 2009, "end": "last month", "former": True}, {"start": "2009", "end": "2021-04", "former": True}),
        ({"former": True}, {"former": True, "ended_by": "2021-05-04"}),
        ({"former": False}, {}),
        ({"date": "2020-01-02T10:30:00Z"}, {"date": "2020-01-02"}),
        ({"start": "the 1990s", "amount": "a fortune"}, {"start_text": "the 1990s", "amount_text": "a fortune"}),
        ({"amount": "$2.5m", "currency": "cad"}, {"amount": 2500000, "currency": "CAD"}),
        ({"amount": 12.5, "stake": 0.4, "desk": " M&A"}, {"amount": 12.5, "stake": 0.4, "desk": " M&A"}),
    ],
)
def test_words_become_values(given, entry):
    assert normalise(given, "2021-05-04", "It was sold on Monday.") == entry


FIRST_TERM, FORMER = {"start": "2001", "end": "2005"}, {"former": True, "ended_by": "2020-01-01"}


@pytest.mark.parametrize(
    ("entries", "merged"),
    [
        ([{"date": "2016", "amount": 5}, {"date": "2016-03"}], [{"date": "2016-03", "amount": 5}]),
        ([{"date": "2016"}, {"date": "2016-03"}, {"date": "2016-06"}], [{"date": "2016-03"}, {"date": "2016-06"}]),
        ([FIRST_TERM, {"start": "2009"}], [FIRST_TERM, {"start": "2009"}]),
        ([{"end": "2005"}, {"start": "2009"}], [{"end": "2005"}, {"start": "2009"}]),
        (
            [{"start": "2001"}, {"start": "2009"}, {"end": "2005"}, {"end": "2012-03"}],
            [FIRST_TERM, {"start": "2009", "end": "2012-03"}],
        ),
        (
            [{"role": "CEO"}, {"role": "chief executive", "start": "2009"}],
            [{"role": "chief executive", "start": "2009"}],
        ),
        ([{"role": "chairman"}, {"role": "president"}], [{"role": "chairman"}, {"role": "president"}]),
        ([FIRST_TERM, {"start": "2009"}, FORMER], [FIRST_TERM | {"former": True}, {"start": "2009"} | FORMER]),
        ([FORMER, {"start": "2021"}, FORMER | {"ended_by": "2020-06-01"}], [FORMER, {"start": "2021"}]),
        ([{"date_text": "Saturday"}, {"date": "2016"}], [{"date": "2016"}]),
        ([{"date_text": "the 1990s"}, {"date": "2016"}], [{"date_text": "the 1990s"}, {"date": "2016"}]),
        ([{"start": "-0043"}, {"end": "-0030"}], [{"start": "-0043", "end": "-0030"}]),
    ],
)
def test_those_that_agree_merge_in_any_order(entries, merged):
    assert all(merge(order) == merged for order in permutations(entries))


days = st.sampled_from(["2015", "2016", "2016-03", "2016-03-04", "2016-06", "2020"])
entries = st.fixed_dictionaries({}, optional={"start": days, "end": days, "date": days, "lot": st.integers(1, 2)})


@given(st.lists(entries, max_size=6), st.randoms())
@settings(derandomize=True, database=None, deadline=None)
def test_merging_loses_nothing_and_ignores_order_and_copies(said, random):
    merged = merge(said)
    assert merge(random.sample(said * 2, 2 * len(said))) == merged
    for entry in filter(None, said):
        assert any(all(str(kept.get(key)).startswith(str(entry[key])) for key in entry) for kept in merged)


def test_a_key_that_differs_in_every_record_keeps_them_apart():
    assert len(merge({"date": "2016", "ticket": number} for number in range(5000))) == 5000


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"role": "chair"}, True),
        ({"start": "2016"}, True),
        ({"date": "2016-06-30"}, True),
        ({"date": "2016-07"}, False),
        ({"end": "2016"}, True),
        ({"end": "2016-06"}, False),
        ({"end": "2016-06-30"}, False),
        ({"former": True, "ended_by": "2016-07-01"}, True),
        ({"former": True, "ended_by": "2016-06-30"}, False),
        ({"former": True}, False),
    ],
)
def test_what_holds_on_a_day(entry, expected):
    assert holds(entry, date(2016, 6, 30)) is expected


def test_an_entry_in_words():
    assert in_words({"role": "chair", "start": "2009", "end": "2016", "former": True}) == "chair, 2009 to 2016"
    assert in_words({"date_text": "Monday", "amount": 1200, "currency": "GBP", "lot": 2}) == "Monday, GBP 1,200, lot: 2"
