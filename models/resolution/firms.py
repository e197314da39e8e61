"""The shorter names that an organization may go by. They all work on the folded words of a name."""

from collections.abc import Sequence

from .lexicon import countries, listed
from .regions import bearers

#: A town of so many thousand people is known abroad.
CITY = 100
_COUNTRIES = {"us": ["united", "states"], "uk": ["united", "kingdom"]}


def with_country_in_full(parts: list[str]) -> list[str]:
    """Return the words of "US Navy" as those of "United States Navy"."""
    return [*_COUNTRIES[parts[0]], *parts[1:]] if len(parts) > 1 and parts[0] in _COUNTRIES else parts


def stem_of(parts: list[str]) -> str:
    """Return the name without its legal form, or else without the country before it, or ""."""
    size = len(parts)
    while size > 1 and parts[size - 1] in listed("legal_forms"):
        size -= 1
    if size < len(parts):
        return " ".join(parts[: size - (size > 1 and parts[size - 1] == "and")])
    return " ".join(parts[2:]) if len(parts) > 3 and parts[:2] in _COUNTRIES.values() else ""


def lead_of(parts: Sequence[str]) -> str:
    """Return the "Nissan" of Nissan Motor or the "Pernod" of Pernod Ricard, or "". Sony Music is not Sony."""
    size = len(parts)
    while size > 1 and parts[size - 1] in listed("trade_words"):
        size -= 1
    if size == len(parts) == 2 and _is_own(parts[1]):
        size = 1
    lead = " ".join(parts[:size])
    is_whole = parts[size - 1] not in ("and", "of") and not is_office(lead)
    return lead if size < len(parts) and is_whole and _is_own(lead) else ""


def is_trade_after(lead: str, key: str) -> bool:
    """Return whether all that a name has after its lead is its trade and its legal form."""
    return all(word in listed("trade_words") or word in listed("legal_forms") for word in key[len(lead) :].split())


def is_office(key: str) -> bool:
    """Return whether many a country or state may have a body of this name, such as a Supreme Court."""
    return listed("office_words").issuperset(key.split())


def _is_own(key: str) -> bool:
    """Return whether these words can tell one organization from others, as a place or a common noun cannot."""
    is_common = any(key in listed(name) for name in ("thing_words", "common_nouns", "division_words", "office_words"))
    is_place = any(key in known for known in countries()) or max(bearers(key).values(), default=0) >= CITY
    return len(key) > 2 and not key.isdigit() and not is_common and not is_place
