"""Dates that mean another day in each document: Saturday, last year, two weeks ago."""

import re

_POINTING = re.compile(r"\b(last|next|this|that|past|coming|previous|following|same|ago|earlier|later|recent(ly)?)\b")
_ABSOLUTE = re.compile(
    r"\d{3}|\d0s\b|\d[-/.]\d+[-/.]\d|\b(century|centuries|millennium|ages?|era|dynasty|bce?|ad|ce)\b"
)
_DAYS = r"(mon|tues|wednes|thurs|fri|satur|sun|yester|to)day|tomorrow|tonight"
_TIME = re.compile(
    rf"\b({_DAYS}|(day|night|week|weekend|month|quarter|year|decade|spring|summer|autumn|fall|winter)s?)\b"
)


def is_relative(key: str, is_date: bool) -> bool:
    """Return whether these folded words, which have no value, need their document to say what time they mean.

    Unless the name `is_date` for sure, its words must show it: a place of birth may be Sunday Island.
    """
    if is_date:
        return bool(_POINTING.search(key) and not re.search(r"\d{4}", key)) or not _ABSOLUTE.search(key)
    return bool(re.fullmatch(_DAYS, key) or (_POINTING.search(key) and _TIME.search(key)))
