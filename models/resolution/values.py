"""Dates, numbers and sums of money as values, so that equal ones in different spellings are one."""

import calendar
import re
from decimal import Decimal
from typing import NamedTuple

from .spelling import fold


class Value(NamedTuple):
    #: An XSD type, such as "gYear". A sum of money has its ISO 4217 currency here, such as "GBP", and is a decimal.
    datatype: str
    lexical: str


_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:size]: number for number, name in enumerate(_NAMES.split(), 1) for size in (3, 9)} | {"sept": 9}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_UNITS = {word: value for value, word in enumerate(_SMALL.split())}
_UNITS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_DAYS = {word: day for day, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30, "thirty first": 31}
_DAYS |= {f"twenty {word}": day for day, word in enumerate(_ORDINALS.split()[:9], 21)}
_DAY_IN_WORDS = re.compile(rf"\b(?:{'|'.join(_DAYS)})\b")

_MONTH, _DAY = f"(?P<month>{'|'.join(MONTHS)})", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
#: Two digits are a year only beside an era: 18 Nov 23 does not say its century.
_YEAR = r"(?:ad |(?=\d{3}|\d+ ?(?:ad|ce|bc)))(?P<year>[1-9]\d{0,3})(?: ?(?:ad|ce|(?P<before>bce?)))?"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)? )?(?:the |this )?"
_IN_WORDS = [
    re.compile(pattern)
    for pattern in (
        f"{_WEEKDAY}{_DAY} ?(?:day )?(?:of )?{_MONTH}(?: ?(?:in the year |of )?{_YEAR})?",
        f"{_WEEKDAY}{_MONTH} (?:the )?{_DAY}(?: {_YEAR})?",
        f"(?P<year>\\d{{4}}) {_MONTH}(?: {_DAY})?",
        f"{_MONTH} (?:of )?{_YEAR}",
        f"(?:the year )?{_YEAR}",
    )
]
_YEAR_FIRST = re.compile(
    r"\+?(\d{4}) ?[-/.年년] ?(\d\d?)(?: ?[-/.月월] ?(\d\d?)[日일]?|[月월])?"
    r"(?:[t ]00:00(?::00(?:\.0+)?)?(?:z|\+00:00)?)?"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_DIGITS = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[, ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d*|0|(?=\.))(?:\.\d+)?")
_LONGEST = 60

#: Each currency's signs and names, beside its code. A bare $ or "dollars" is American, and a bare £ British.
_CURRENCY_NAMES = {
    "USD": "$, us$, $us, us $, dollar, us dollar, american dollar",
    "EUR": "€, euro",
    "GBP": "£, gb£, pound, british pound, pound sterling, pounds sterling, sterling",
    "JPY": "¥, jp¥, yen, japanese yen",
    "CNY": "cn¥, rmb, yuan, chinese yuan, renminbi",
    "INR": "₹, indian rupee",
    "PKR": "pakistani rupee",
    "AUD": "a$, au$, aus$, $a, australian dollar",
    "CAD": "c$, ca$, can$, cdn$, canadian dollar",
    "NZD": "nz$, $nz, new zealand dollar",
    "HKD": "hk$, hong kong dollar",
    "SGD": "s$, sg$, singapore dollar",
    "TWD": "nt$, taiwan dollar",
    "BRL": "r$, reais, brazilian real",
    "MXN": "mx$, mexican peso",
    "PHP": "₱, philippine peso",
    "CHF": "sfr, swiss franc",
    "SEK": "skr, kronor, swedish krona, swedish kronor, swedish crown",
    "NOK": "nkr, norwegian krone, norwegian kroner, norwegian crown",
    "DKK": "dkr, danish krone, danish kroner, danish crown",
    "RUB": "₽, rouble, ruble",
    "UAH": "₴, hryvnia",
    "KRW": "₩, won, korean won, south korean won",
    "TRY": "₺, turkish lira",
    "ILS": "₪, nis, shekel",
    "NGN": "₦, naira",
    "ZAR": "rand, south african rand",
    "PLN": "zl, zloty",
    "CZK": "koruna, czech crown",
    "HUF": "forint",
    "THB": "฿, baht",
    "IDR": "rp, rupiah",
    "MYR": "rm, ringgit",
    "VND": "₫, dong",
    "AED": "uae dirham",
    "SAR": "saudi riyal",
    "EGP": "e£, egyptian pound",
    "KES": "ksh, kenyan shilling",
    "ARS": "argentine peso",
    "CLP": "chilean peso",
    "COP": "colombian peso",
}
_CURRENCIES = {name: code for code, names in _CURRENCY_NAMES.items() for name in (code.lower(), *names.split(", "))}
_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_POWERS = {"k": 3, "lakh": 5, "crore": 7} | {word: len(str(scale)) - 1 for word, scale in _SCALES.items()}
_POWERS |= dict.fromkeys(("m", "mm", "mn", "mln", "mil"), 6) | dict.fromkeys(("b", "bn", "bln", "bil"), 9)
_POWERS |= dict.fromkeys(("t", "tn", "trn"), 12)
_MONEY = re.compile(
    r"(?:(?:about|around|approximately|roughly|some|an estimated) )?(?P<minus>-)?"
    rf"(?:(?P<before>{_CURRENCY}) ?)?(?P<number>.+?)"
    rf"(?:(?:(?<=\d) ?| )(?P<scale>{'|'.join(_POWERS)})s?)?(?: ?(?P<after>{_CURRENCY})s?)?"
)


def read_date(text: str) -> Value | None:
    """Return the value of a day, a month or a year. 03/04/2020 has none, since it could be March or April."""
    dashed = "–" in text
    text = fold(text).strip()
    if len(text) > _LONGEST:
        return None
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(part) if part else None for part in match.groups())
        is_season = day is None and month == (int(match[1]) + 1) % 100 and (dashed or "/" in text)  # 2002/03
        return None if is_season else date_value(year, month, day)
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if match[2] == "." or first > 12 or first == second:
            return date_value(year, second, first)
        return date_value(year, first, second) if second > 12 else None
    text = re.sub(r"\b([ab]) ?\. ?([cd])\b(?:\. ?(e)\b)?", r"\1\2\3", text)
    text = " ".join(re.sub(r"[,.]|(?<=\w)[-/](?=\w)", " ", text).split())
    text = _DAY_IN_WORDS.sub(lambda word: f"{_DAYS[word[0]]}th", text)
    for pattern in _IN_WORDS:
        if match := pattern.fullmatch(text):
            parts = match.groupdict()
            year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
            if year and parts.get("before"):
                year = 1 - year  # XSD has a year 0, which is 1 BC.
            if value := date_value(year, MONTHS.get(parts.get("month", "")), day):
                return value
    return None


def date_value(year: int | None, month: int | None = None, day: int | None = None) -> Value | None:
    """Return the value of a year, a month or a day, or None if the calendar lacks it."""
    if month is not None and not 1 <= month <= 12:
        return None
    if month and day is not None and not 1 <= day <= calendar.monthrange(2000 + (year or 0) % 400, month)[1]:
        return None
    if year is None:
        return Value("gMonthDay", f"--{month:02}-{day:02}")
    parts = [f"{year:04}" if year >= 0 else f"{year:05}", *(f"{part:02}" for part in (month, day) if part)]
    return Value(("gYear", "gYearMonth", "date")[len(parts) - 1], "-".join(parts))


def read_number(text: str) -> Value | None:
    """Return the value of 1,200, 1.4 million or twenty-two. A code such as 007 has none."""
    text = " ".join(fold(text).split())
    if not 0 < len(text) <= _LONGEST:
        return None
    digits, _, scale = text.rpartition(" ")
    if scale not in _SCALES:
        digits, scale = text, ""
    if _DIGITS.fullmatch(digits):
        number = Decimal(f"{re.sub('[, ]', '', digits)}e{len(str(_SCALES.get(scale, 1))) - 1}")
    elif (spelled := _spelled(text.replace("-", " ").split())) is not None:
        number = Decimal(spelled)
    else:
        return None
    return _number_value(number)


def _number_value(number: Decimal) -> Value:
    whole, _, fraction = f"{number:f}".partition(".")
    fraction = fraction.rstrip("0")
    return Value("decimal", f"{whole}.{fraction}") if fraction else Value("integer", str(int(whole)))


def read_money(text: str) -> Value | None:
    """Return the currency and the number of £340m, $25.4bn or 340 million euros.

    "40 pesos" has none, since many countries have a peso, and neither has a range or "more than $5m".
    """
    text = re.sub(r"(?<=[a-z])\.|(?<=\w)-(?=[a-z])", lambda mark: " " * (mark[0] == "-"), fold(text))
    text = " ".join(text.split())
    if len(text) > _LONGEST or not (match := _MONEY.fullmatch(text)):
        return None
    named = {_CURRENCIES[name] for name in (match["before"], match["after"]) if name}
    if len(named) > 1:  # In "$5m CAD" and "A$5m dollars", one of the two says no more than "dollar".
        named = {_CURRENCIES[name] for name in (match["before"], match["after"]) if name not in ("$", "dollar", "¥")}
    is_spelled = match["number"][0].isalpha()
    scale = match["scale"] or ""
    if is_spelled and scale in _SCALES:
        number, power = read_number(f"{match['number']} {scale}"), 0
    else:
        number, power = read_number(match["number"]), _POWERS.get(scale, 0)
    if len(named) != 1 or not number or (match["minus"] and number.lexical.startswith("-")):
        return None
    return Value(named.pop(), _number_value(Decimal(f"{match['minus'] or ''}{number.lexical}e{power}")).lexical)


def _spelled(parts: list[str]) -> int | None:
    total = group = 0
    room = 100  # The next word must be less: "twenty two" is a number, and "nineteen eighty" is not.
    for position, part in enumerate(parts):
        if part in _UNITS and _UNITS[part] < room:
            group, room = group + _UNITS[part], 10 if _UNITS[part] >= 20 else 0
        elif part == "hundred" and 0 < group < 100:
            group, room = group * 100, 100
        elif part in _SCALES and group:
            total, group, room = total + group * _SCALES[part], 0, 100
        elif part == "a" and not position and parts[1:] and parts[1] in _SCALES:
            group = 1
        elif not (part == "and" and room == 100 and 0 < position < len(parts) - 1):
            return None
    return total + group if parts else None


def measure_key(text: str) -> str:
    """Return what the spellings of a quantity share. Letter case stays, since mW is not MW."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", re.sub(r"\bper ?cent\b", "%", text))
    return " ".join(re.findall(r"\d+(?:\.\d+)?|[^\W\d]+|\S", text))


def coarser(value: Value) -> list[Value]:
    """Return the values that a date implies: its month and its year."""
    if not (datatype := {"date": "gYearMonth", "gYearMonth": "gYear"}.get(value.datatype)):
        return []
    wider = Value(datatype, value.lexical[:-3])
    return [wider, *coarser(wider)]
