from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.resolution.values import read_date, read_number


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dates(date(1000, 1, 1)))
def test_spellings_of_a_day(day):
    forms = ["%Y-%m-%d", "%d %B %Y", "%B %d , %Y", "%A, %b. %d, %Y", "%d-%b-%Y", "%d.%m.%Y", "%Y年%m月%d日", "%Y/%m/%d"]
    assert {read_date(day.strftime(form)) for form in forms} == {("date", day.isoformat())}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("the 4th of July 1776", ("date", "1776-07-04")),
        ("25/12/2020", ("date", "2020-12-25")),
        ("12/25/2020", ("date", "2020-12-25")),
        ("Sept 1939", ("gYearMonth", "1939-09")),
        ("June 21", ("gMonthDay", "--06-21")),
        ("AD 79", ("gYear", "0079")),
        ("44 B.C.", ("gYear", "-0043")),
        ("٢٠٢٠", ("gYear", "2020")),
        *((text, None) for text in ("03/04/2020", "30 February 2020", "2002/03", "2002–03", "1990s", "May", "")),
        *((text, None) for text in ("31 June", "June 31", "18 Nov 23", "2020-00-10", "2020-05-00", "1914-1918")),
    ],
)
def test_dates(text, value):
    assert read_date(text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,200", ("integer", "1200")),
        ("1 200.0", ("integer", "1200")),
        ("12,34,567", ("integer", "1234567")),
        ("−0.50", ("decimal", "-0.5")),
        ("2.5 billion", ("integer", "2500000000")),
        ("Twenty - two", ("integer", "22")),
        ("a hundred and five thousand", ("integer", "105000")),
        ("1" * 40, ("integer", "1" * 40)),
        *((text, None) for text in ("007", "1,2", "nineteen eighty", "million", ".", "-", "3 km", "")),
    ],
)
def test_numbers(text, value):
    assert read_number(text) == value
