"""A document's date, from the ways in which exports write one."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ,Z+-].*)?)?)?")
_COMPACT = re.compile(r"((?:1[5-9]|20)\d\d)(\d\d)(\d\d)(?:T\d{4,6}.*|\d{6})?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})(?:[T ,].*)?")
_EPOCH = re.compile(r"-?(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)


@lru_cache(maxsize=1024)
def iso_date(text: str, order: str = "") -> str | None:
    """Return YYYY, YYYY-MM or YYYY-MM-DD, or None if the text is no date or could be two.

    `order` is "dmy" or "mdy" where the user has said how to read 03/04/2020.
    """
    with suppress(ValueError, OverflowError):
        if parts := _parts(text.strip(), order):
            day = date(*[*parts, 1, 1][:3])
            return day.isoformat()[: 1 + 3 * len(parts)] if day.year >= 1000 else None
    return None


def _parts(text: str, order: str) -> list[int] | None:
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return [int(part) for part in found.groups() if part]
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        if not order and first != second and max(first, second) <= 12:
            return None
        is_day_first = order == "dmy" if order else first > 12
        return [year, second, first] if is_day_first else [year, first, second]
    if found := _EPOCH.fullmatch(text):  # Seconds since 1970, or thousandths of them and so on.
        day = date(1970, 1, 1) + timedelta(seconds=int(text[: found.end(1)]))
        return [day.year, day.month, day.day]
    if len(text) < 80 and _MONTH.search(text) and re.search(r"(?<![\d+:])\d{4}(?!\d)", text):
        return _in_words(text)
    return None


def _in_words(text: str) -> list[int] | None:
    """What the text does not say is filled in from a default, and so differs between two defaults."""
    from dateutil.parser import parse

    one, other = (parse(text, default=datetime(2000 + n, n, n), ignoretz=True) for n in (1, 3))
    if (one.year, one.month) != (other.year, other.month):
        return None
    return [one.year, one.month, one.day] if one.day == other.day else [one.year, one.month]
