import re

import pytest

from factmill.models.resolution.dates import is_relative, resolve_date

WEDNESDAY = "2021-05-12"


def resolved(marked, document_date=WEDNESDAY):
    value = resolve_date(re.search(r"\[(.*)\]", marked)[1], document_date, re.sub(r"[][]", "", marked))
    return value and value.lexical


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("He died on [Saturday].", "2021-05-08"),
        ("On [Saturday night], police arrested him.", "2021-05-08"),
        ("It will be opened on [Saturday].", "2021-05-15"),
        ("She said on [Monday] that it will close.", "2021-05-10"),
        ("She said that it will close on [Monday].", "2021-05-17"),
        ("She resigned on [Wednesday].", WEDNESDAY),
        ("She said the new shop in Tartu reopens on [Monday].", None),
        ("The vote was postponed until [Friday].", None),
        ("It met every [Friday].", None),
        ("A party on [Friday].", None),
        ("It closed [last Friday].", "2021-05-07"),
        ("It opens [next Monday].", "2021-05-17"),
        ("It opens [next Friday].", None),
        ("[Yesterday] it rained.", "2021-05-11"),
        ("She left [late last year].", "2020"),
        ("It grew over the [last year].", None),
        ("She left [last month].", "2021-04"),
        ("She left [last week].", "2021-05"),
        ("She left [three years ago].", "2018"),
        ("She left more than [three years ago].", None),
        ("She left [two years later].", None),
        ("She left in [March].", "2021-03"),
        ("She left in [October].", "2020-10"),
        ("She is expected to leave in [March].", "2022-03"),
        ("She left in [March] last year.", "2020-03"),
        ("She left [last May].", "2020-05"),
        ("She joined in 1994 and left in [March].", None),
        ("The [May 20] vote.", "2021-05-20"),
        ("It sank on [24 December].", "2020-12-24"),
        ("It met on [Monday, March 1].", "2021-03-01"),
        ("It met on Friday, [March 1].", None),
        ("It met on [Monday], 1 March.", None),
        ("It was sold 7 or [8 years ago].", None),
        ("It sank on [29 February].", None),
        ("It sank in [early 2016].", "2016"),
        ("It sank on [2016-03-04].", "2016-03-04"),
    ],
)
def test_the_date_and_the_tense_settle_it_or_nothing_does(sentence, expected):
    assert resolved(sentence) == expected


def test_a_vague_document_date_settles_only_what_all_its_days_agree_on():
    assert [resolved("She left [last year].", date) for date in ("2021", "2021-05", None)] == ["2020", "2020", None]
    assert [resolved("She left [last month].", date) for date in ("2021", "2021-01")] == [None, "2020-12"]
    assert resolved("She left [yesterday].", "2021-05") is resolved("She left [yesterday].", "0001-01-01") is None


def test_what_is_relative():
    assert all(map(is_relative, ["Saturday", "last year", "March", "21 June", "that day", "two years later"]))
    assert not any(map(is_relative, ["March 2016", "the 1990s", "Saturday, 8 May 2021", "the 5th century", "44 BC"]))
