"""What the records of one fact say of its periods and deeds, as values, with those that agree merged."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from itertools import combinations
from typing import Any

from .dates import is_relative, resolve_date
from .spelling import words
from .values import read_money, read_number

#: One period or deed. Its dates are ISO, its `amount` is a number, and words that have no value are under KEY_text.
Entry = dict[str, Any]
#: In the order that they must have. `ended_by` is the date of the first document that says `former`.
DATES = ("start", "date", "end", "ended_by")
#: The keys that have a meaning, with the type of each. Any other passes through.
KEYS = {"role": str, **dict.fromkeys(DATES, str), "former": bool, "amount": float, "currency": str}
#: What can be true of each of a fact's periods at once.
_GENERAL = {"role", "former", "ended_by"}
_ROLES = {"ceo": "chief executive", "cfo": "chief financial", "coo": "chief operating", "cto": "chief technology"}
_ROLES |= {"chairman": "chair", "chairwoman": "chair", "chairperson": "chair", "vp": "vice president"}
_TIME_OF_DAY = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[T ]\d\d:\d\d.*")


def normalise(qualifiers: dict[str, Any], document_date: str | None, sentence: str | None) -> Entry:
    """Return one record's qualifiers as an entry."""
    entry: Entry = {}
    for key, given in qualifiers.items():
        if key in DATES:
            value = resolve_date(_TIME_OF_DAY.sub("", str(given)), document_date, sentence)
            entry |= {key: value.lexical} if value and value.datatype != "gMonthDay" else {f"{key}_text": str(given)}
        elif key == "former":
            entry |= {key: True} if given is True or given == 1 else {"former_text": str(given)} if given else {}
        elif key != "amount":
            entry[key] = " ".join(str(given).split()) if key in KEYS else given
    if "currency" in entry:
        entry["currency"] = entry["currency"].upper()
    if "amount" in qualifiers:
        entry |= _amount(qualifiers["amount"], entry.get("currency"))
    if entry.get("former") and document_date:
        entry.setdefault("ended_by", document_date)
    return _without_needless(entry)


def _amount(given: Any, currency: str | None) -> Entry:
    if type(given) in (int, float):
        return {"amount": given}
    money = read_money(f"{given} {currency or ''}") or read_money(str(given))
    if not (value := money or read_number(str(given))):
        return {"amount_text": str(given)}
    return {"amount": json.loads(value.lexical)} | ({"currency": money.datatype} if money else {})


def _without_needless(entry: Entry) -> Entry:
    needless = {f"{key}_text" for key in entry if key in KEYS} | ({"ended_by"} if "end" in entry else set())
    return {key: value for key, value in entry.items() if key not in needless}


def merge(entries: Iterable[Entry]) -> list[Entry]:
    """Return an entry for each distinct period or deed, the earliest first, whatever the order of `entries`."""
    distinct = {as_json(entry): entry for entry in entries if entry}
    if len(distinct) < 2:
        return list(distinct.values())
    merged = _Merged()
    for text in sorted(distinct, key=lambda text: (*_precedence(distinct[text]), text)):
        merged.add(distinct[text])
    finished = {as_json(entry): entry for entry in map(_without_needless, merged.entries)}
    return [finished[text] for text in sorted(finished, key=lambda text: (_times(finished[text]), text))]


def _precedence(entry: Entry) -> tuple:
    """Order entries so that the fuller and the more exact come first, and a start before the end that closes it."""
    dates = [entry[key] for key in DATES[:-1] if key in entry]
    return entry.keys() <= _GENERAL, -len(dates), "start" not in entry, -len("".join(dates)), _times(entry), -len(entry)


def _times(entry: Entry) -> list[tuple[int, ...]]:
    return [_parts(entry[key]) for key in DATES if key in entry]


@lru_cache(1 << 14)
def _parts(iso: str) -> tuple[int, ...]:
    return tuple(map(int, re.split(r"(?<=\d)-", iso)))


class _Merged:
    """The entries so far, with an index, since one fact can have many thousands."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._having: dict[tuple[str, Any], set[int]] = defaultdict(set)
        self._lacking: dict[str, set[int]] = {}

    def add(self, entry: Entry) -> None:
        agreeing = [number for number in self._candidates(entry) if _agree(self.entries[number], entry)]
        if len(agreeing) > 1 and not entry.keys() <= _GENERAL:
            if any(_joined(self.entries[number], entry) == self.entries[number] for number in agreeing):
                return  # "2016" adds nothing to deals of March and of June 2016.
            begun = [number for number in agreeing if "start" in self.entries[number] and "end" in entry]
            agreeing = [max(begun, key=lambda number: _parts(self.entries[number]["start"]))] if begun else []
        if not agreeing:
            agreeing = [len(self.entries)]
            self.entries.append({})
            for lacking in self._lacking.values():
                lacking.update(agreeing)
        for number in agreeing:
            self.entries[number] = _joined(self.entries[number], entry)
            for key, value in entry.items():
                self._having[key, _shared(key, value)].add(number)
                self._lacking[key].discard(number)

    def _candidates(self, entry: Entry) -> list[int]:
        """Return the entries that do not differ in whichever of this one's keys rules out the most."""
        for key in entry.keys() - self._lacking.keys():
            self._lacking[key] = set(range(len(self.entries)))
        choices = [(self._having[key, _shared(key, value)], self._lacking[key]) for key, value in entry.items()]
        having, lacking = min(choices, key=lambda choice: sum(map(len, choice)))
        return sorted(having | lacking)


def _shared(key: str, value: Any) -> Any:
    """Return what all values of a key that agree with this one have in common."""
    if key == "role":
        return " ".join(_ROLES.get(word, word) for word in words(value) if word != "the").removesuffix(" officer")
    return None if key == "ended_by" else _parts(value)[0] if key in DATES else value


def _agree(first: Entry, second: Entry) -> bool:
    for key in first.keys() & second.keys():
        if _shared(key, first[key]) != _shared(key, second[key]):
            return False
        if key in DATES[:-1] and (_is_before(first[key], second[key]) or _is_before(second[key], first[key])):
            return False
    return _fit(first, second) and _fit(second, first)


def _fit(first: Entry, second: Entry) -> bool:
    """Return whether the dates of two entries can be those of one period."""
    for earlier, later in combinations(DATES, 2):
        if earlier in first and later in second and _is_before(second[later], first[earlier]):
            return False
    # An unresolved "Saturday" may be any date, and "the 1990s" may not.
    return all(is_relative(str(second[f"{key}_text"])) for key in DATES if key in first and f"{key}_text" in second)


def _is_before(first: str, second: str) -> bool:
    """Return whether all of one day, month or year lies before all of another."""
    size = min(len(_parts(first)), len(_parts(second)))
    return _parts(first)[:size] < _parts(second)[:size]


def _joined(first: Entry, second: Entry) -> Entry:
    joined = second | first
    for key in first.keys() & second.keys() & {"role", *DATES}:
        both = first[key], second[key]
        joined[key] = min(both) if key == "ended_by" else max(both, key=lambda text: (len(text), text))
    return _without_needless(joined)


def holds(entry: Entry, day: date) -> bool:
    """Return False if the period or deed had certainly not begun, or had ended, by the end of this day."""
    begins, ends = entry.get("start") or entry.get("date"), entry.get("end") or entry.get("ended_by")
    if begins and _is_before(day.isoformat(), begins):
        return False
    if ends:
        return not (day == date.max or _is_before(ends, (day + timedelta(1)).isoformat()))
    return not entry.get("former")


def held_on(day: date, qualifiers: str) -> str | None:
    """Return the JSON of those of a fact's entries that hold on a day, or None if none does."""
    held = [entry for entry in json.loads(qualifiers) if holds(entry, day)]
    return as_json(held) if held else None


def as_json(value: Entry | list[Entry]) -> str:
    """Return JSON that is the same for equal entries, and that has no spaces between its parts."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def in_words(entry: Entry) -> str:
    """Return an entry for people, such as "chief executive, 2009 to 2016-03"."""
    rest = dict(entry)
    role, start, day, end, ended_by, former, amount, currency = (
        rest.pop(key) if key in rest else rest.pop(f"{key}_text", None) for key in KEYS
    )
    period = f"{start} to {end}" if start and end else f"from {start}" if start else end and f"until {end}"
    ended = f"ended by {ended_by}" if ended_by else former and not end and "former"
    figure = f"{amount:,}" if isinstance(amount, int | float) else amount
    money = " ".join(str(part) for part in (currency, figure) if part)
    others = (f"{key}: {value}" for key, value in rest.items())
    return ", ".join(str(part) for part in (role, day, period, ended, money, *others) if part)
