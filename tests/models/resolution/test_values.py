from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.resolution.values import read_date, read_money, read_number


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


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("the 2nd day of March, 1994", "1994-03-02"),
        ("fourth of May, 1961", "1961-05-04"),
        ("this twenty-first day of June in the year 1788", "1788-06-21"),
        ("May the Thirty-First, 2001", "2001-05-31"),
    ],
)
def test_a_date_in_words_keeps_its_day(text, day):
    assert read_date(text) == ("date", day)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("£340m", ("GBP", "340000000")),
        ("$25.4bn", ("USD", "25400000000")),
        ("340 million euros", ("EUR", "340000000")),
        ("U.S.$ 1,200.50", ("USD", "1200.5")),
        ("about A$2.5 billion", ("AUD", "2500000000")),
        ("$5-million CAD", ("CAD", "5000000")),
        ("NOK 12bn", ("NOK", "12000000000")),
        ("two million five hundred thousand dollars", ("USD", "2500000")),
        ("a million pounds", ("GBP", "1000000")),
        ("eight dollars", ("USD", "8")),
        ("₹500 crore", ("INR", "5000000000")),
        ("-€3k", ("EUR", "-3000")),
        *((text, None) for text in ("40 pesos", "$5m-$6m", "more than $5m", "340m", "£5 euros", "$", "millions", "")),
    ],
)
def test_money(text, value):
    assert read_money(text) == value
