"""Dates that depend on when they were written, such as "Saturday", "last year" and "March"."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from .spelling import fold
from .values import MONTHS, Value, date_value, read_date, read_number

_PAST, _UNKNOWN, _FUTURE = -1, 0, 1
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_STEPS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
_DAYS = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_DAYS |= {f"this {part}": 0 for part in ("morning", "afternoon", "evening")}
#: A day and month this near the document's date is the near one, whatever the tense.
_NEAR_DAYS = 45

_STEP, _WEEKDAY = "|".join(_STEPS), "|".join(_WEEKDAYS)
#: Words that narrow a date to a part of it, which its value does not tell.
_NARROWING = re.compile(
    r"^(?:(?:on|in|as of|early|earlier|mid|late|later|just|(?:the )?(?:start|beginning|middle|end) of"
    r"|(?:the )?(?:spring|summer|autumn|fall|(?:first|second|third|fourth) (?:quarter|half))(?: of)?|[qh][1-4]) )+"
    r"|(?<=day) (?:morning|afternoon|evening|night)$|(?<=tomorrow) (?:morning|afternoon|evening|night)$"
)
_RELATIVE = re.compile(
    rf"\b(?:{_WEEKDAY}|{'|'.join(MONTHS)}|yesterday|today|tonight|tomorrow|now|then|ago|recent(?:ly)?|last|this|next"
    r"|that|same|following|previous|prior|past|coming|current|present|later|earlier|after|before|weekend|morning"
    r"|afternoon|evening|night|spring|summer|autumn|fall|winter|quarter|christmas|easter|end of|year end)\b"
)
_HAS_YEAR = re.compile(r"\d{3}|\b(?:century|millennium|ad|bce?)\b")
_YEAR = re.compile(r"(?<![\d$£€,.])\b(?:1[5-9]|20)\d\d\b(?![,.]\d)")

_REPORTING = "said|told|announced|stated|reported|confirmed|added|noted|wrote|warned|revealed|declared"
_IRREGULAR = (
    "was|were|had|did|began|became|came|went|took|made|gave|got|left|won|lost|met|held|sent|led|fell|rose|sold|bought"
    "|paid|found|spoke|broke|struck|shot|saw|ran|flew|fled|drew|withdrew|brought|caught|fought|sought|stood|threw|grew"
    "|chose|built|spent|sank|swore|sworn|taken|given|seen|written|born"
)
_INTENDING = "expected|scheduled|set|due|slated|planned|going|likely|poised|postponed|rescheduled|delayed|extended"
_TENSE = re.compile(
    rf"(?P<future>(?:\b(?:will|shall|won't)|'ll)\b(?: \w+ly| not| also| then)*(?: be| have)?(?: \w+ed\b)?"
    rf"|\b(?:is|are)(?: \w+)? (?:{_INTENDING})\b(?: to be \w+)?|\b(?:is|are|plans?|intends?|expects?) to\b(?: be \w+)?)"
    rf"|(?P<unclear>\b(?:would|could|should|must|might|can|(?:was|were) to|to be|{_INTENDING})\b(?: be)?(?: \w+ed\b)?"
    r"|\b(?:is|are)\b(?: \w+ed\b)?|\b(?:upcoming|deadline|expires?|begins?|starts?|ends|opens|takes)\b)"
    rf"|(?P<reporting>\b(?:{_REPORTING})\b)"
    rf"|(?P<past>\b(?:{_IRREGULAR})\b|(?<!\bthe )(?<!\ban )(?<!\ba )(?<!-)"
    r"\b[a-z]{2,}(?<!e)ed\b(?<!hundred)|\bagreed\b)"
)
#: Before a date, these words put it after the sentence's own time, which need not be the document's.
_LOOKING_AHEAD = re.compile(
    r"\b(?:until|till|by|through|before|ahead of|for|to|effective|starting|beginning)(?: the)? $"
)
_NOT_ONE_DATE = re.compile(r"\b(?:every|each|that|following|previous|prior|same|first|second|third|final|the last) $")


class _Context(NamedTuple):
    """A sentence's words on either side of a date."""

    before: str
    after: str

    @property
    def tense(self) -> int:
        """Return the tense of the verb that the date goes with: the last before it, or else the first after it."""
        if re.search(r"\bsince $", self.before, re.IGNORECASE):
            return _PAST
        earlier = list(_TENSE.finditer(self.before))
        verb = earlier[-1] if earlier else _TENSE.search(self.after)
        if not verb or verb.lastgroup == "unclear":
            return _UNKNOWN
        if verb.lastgroup == "future":
            return _FUTURE
        # In "said the shop opens on Monday" and "will visit towns flooded on Monday" the verb may be another.
        is_reported = bool(earlier) and verb.lastgroup == "reporting" and len(self.before[verb.end() :].split()) > 4
        follows_future = any(each.lastgroup == "future" for each in earlier)
        return _UNKNOWN if is_reported or follows_future or _LOOKING_AHEAD.search(self.before) else _PAST

    def names_other_year(self, year: int) -> bool:
        """Return whether the sentence is about another year, to which a bare month may then belong."""
        around = f"{self.before} {self.after}"
        has_year = any(int(found) != year for found in _YEAR.findall(around))
        return has_year or bool(re.search(r"\b(?:that|same|following|previous) year|\byears? (?:ago|later)", around))


def is_relative(text: str) -> bool:
    """Return whether a date means another time in another document: "Saturday" and "21 June", but not "the 1990s"."""
    text = _plain(text)
    return not _HAS_YEAR.search(text) and bool(_RELATIVE.search(text))


def resolve_date(text: str, document_date: str | None, sentence: str | None) -> Value | None:
    """Return the day, month or year that `text` means in a sentence of a document with this ISO date.

    It is None where the date and the tense do not settle it. A week gives the month or the year that holds it, and
    "early 2016" its year.
    """
    words = _NARROWING.sub("", _plain(text))
    if not is_relative(text):
        return read_date(text) or read_date(words)
    context = _context(text, sentence or "")
    if not document_date or _NOT_ONE_DATE.search(context.before.lower()):
        return None
    try:
        first, last = _days_of(document_date)
        value = _resolve(words, first, context)
        # A document that is dated only by its month or year settles what all of its days agree on.
        return value if first == last or value == _resolve(words, last, context) else None
    except (ValueError, OverflowError):  # Outside the years 1 to 9999.
        return None


@lru_cache(1 << 16)
def _plain(text: str) -> str:
    return " ".join(re.sub(r"[-,.]|'s$", " ", fold(text)).split())


def _context(text: str, sentence: str) -> _Context:
    sentence = " ".join(sentence.replace("’", "'").split())
    found = re.search(rf"(?<!\w){re.escape(' '.join(text.split()))}(?!\w)", sentence)
    return _Context(sentence[: found.start()], sentence[found.end() :]) if found else _Context("", sentence)


def _days_of(iso: str) -> tuple[date, date]:
    """Return the first and the last day of a year, a month or a day."""
    first = date.fromisoformat(f"{iso}-01-01"[:10])
    if len(iso) == 4:
        return first, first.replace(month=12, day=31)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1) if len(iso) == 7 else first


def _resolve(words: str, today: date, context: _Context) -> Value | None:
    if words in _DAYS:
        return _span(today + timedelta(_DAYS[words]))
    if match := re.fullmatch(rf"({_STEP}) (weekend|week|month|year)", words):
        is_duration = re.search(r"\b(?:the|his|her|its|their|my|our) $", context.before.lower())
        return None if is_duration else _moved(today, match[2], _STEPS[match[1]])
    if re.fullmatch("this (?:spring|summer|autumn|fall|quarter)", words):
        return date_value(today.year)
    if match := re.fullmatch(r"(.+) (day|week|month|year)s? ago", words):
        count = read_number("1" if match[1] == "a" else match[1])
        is_rough = re.search(r"\b(?:than|over|nearly|almost|about|around|some|least|or|to) $", context.before.lower())
        return (
            _moved(today, match[2], -int(count.lexical)) if count and count.lexical.isdigit() and not is_rough else None
        )
    if match := re.fullmatch(rf"(?:({_STEP}) )?({_WEEKDAY})", words):
        return _weekday(today, _WEEKDAYS.index(match[2]), match[1], context)
    if match := re.fullmatch(rf"(?:({_STEP}) )?(.+?)(?: (?:of )?({_STEP}) year)?", words):
        value = _in_some_year(today, match[2], match[1], match[3], context)
        return None if value and _is_other_weekday(value, words, context) else value
    return None


def _is_other_weekday(value: Value, words: str, context: _Context) -> bool:
    """Return whether the "Wednesday" of "Wednesday, March 13" shows the year to be wrong."""
    named = re.match(f"({_WEEKDAY}) ", words) or re.search(f"({_WEEKDAY}),? $", context.before.lower())
    return bool(
        named and value.datatype == "date" and named[1] != _WEEKDAYS[date.fromisoformat(value.lexical).weekday()]
    )


def _span(first: date, last: date | None = None) -> Value | None:
    """Return the day, month or year that holds all of these days."""
    if last in (None, first):
        return date_value(first.year, first.month, first.day)
    assert last is not None
    return (
        date_value(first.year, first.month if first.month == last.month else None) if first.year == last.year else None
    )


def _moved(today: date, unit: str, steps: int) -> Value | None:
    if unit == "year":
        return date_value(today.year + steps) if today.year + steps > 0 else None
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
        return date_value(year, month + 1)
    if unit == "day":
        return _span(today + timedelta(steps))
    monday = today + timedelta(7 * steps - today.weekday())
    if unit == "week":
        return _span(monday, monday + timedelta(6))
    # "This weekend" may be the one before or the one after.
    return _span(monday + timedelta(5 if steps else -2), monday + timedelta(6))


def _weekday(today: date, weekday: int, step: str | None, context: _Context) -> Value | None:
    behind, ahead = (today.weekday() - weekday) % 7, (weekday - today.weekday()) % 7
    if step == "last":  # On a Tuesday, "last Monday" may be yesterday or eight days ago.
        return None if behind == 1 else _span(today - timedelta(behind or 7))
    if step == "next":  # On a Monday, "next Friday" may be in four days or in eleven.
        return None if weekday > today.weekday() else _span(today + timedelta(ahead or 7))
    # In "Monday, 3 May" and "Monday last week", other words say which Monday it is.
    day = r"\W{1,4}(?:the )?(?:\d+(?:st|nd|rd|th)? )?"
    is_dated = re.match(rf"{day}(?:{'|'.join(MONTHS)})\b", context.after.lower())
    in_other_week = re.search(r"\b(?:last|next) week", f"{context.before[-20:]} {context.after[:20]}".lower())
    tense = _STEPS.get(step or "") or context.tense
    if is_dated or in_other_week or not tense or context.names_other_year(today.year):
        return None
    return _span(today + timedelta(ahead if tense == _FUTURE else -behind))


def _in_some_year(today: date, words: str, step: str | None, year_step: str | None, context: _Context) -> Value | None:
    """Resolve a month, or a day of a month, which "last" may precede or "last year" follow."""
    if words in MONTHS:
        month, day = MONTHS[words], None
    elif (value := read_date(words)) and value.datatype == "gMonthDay":
        month, day = map(int, value.lexical[2:].split("-"))
    else:
        return None
    if beside := re.match(rf",? (?:of )?({_STEP}) year", context.after):
        year_step = year_step or beside[1]
    if year_step:
        return date_value(today.year + _STEPS[year_step], month, day)
    if not step and (beside := re.search(rf"\b({_STEP}) $", context.before.lower())):
        step = beside[1]
    if not step and context.names_other_year(today.year):
        return None
    is_behind, is_ahead = (
        (month, day or today.day) < (today.month, today.day),
        (month, day or 0) > (today.month, today.day),
    )
    if direction := _STEPS.get(step or ""):
        is_this_year = is_behind if direction == _PAST else is_ahead
        return date_value(today.year + direction * (not is_this_year), month, day)
    if day:
        for year in (today.year, today.year - 1, today.year + 1):
            if date_value(year, month, day) and abs((date(year, month, day) - today).days) <= _NEAR_DAYS:
                is_long_past = date(year, month, day) > today and context.tense == _PAST
                return None if is_long_past else date_value(year, month, day)
    if not (tense := context.tense):
        return None
    is_this_year = not is_ahead if tense == _PAST else not is_behind
    return date_value(today.year + tense * (not is_this_year), month, day)
