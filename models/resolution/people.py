"""People's names: titles, initials, and when a short one fits a fuller one."""

import re
from typing import NamedTuple

from .lexicon import is_given_name, listed, people

_SUFFIX = re.compile(r"jr|sr|(?=.)x{0,3}(ix|iv|v?i{0,3})|\d+(st|nd|rd|th)?")
_INVERTED = re.compile(r"[^\W\d][\w'’]*, \w[\w.]*( [A-Z][\w.]*)?")
_SPELLED = {"junior": "jr", "senior": "sr", "jnr": "jr", "snr": "sr"}
#: Han and Hangul, where the surname comes first and no space follows it.
_UNSPACED = re.compile(r"[\u3400-\u9fff\uac00-\ud7a3]")
_TITLES = {word: sex for sex in ("male", "female", "any") for word in listed(f"{sex}_titles")}


class Person(NamedTuple):
    words: tuple[str, ...]
    #: Jr, Sr or a numeral.
    suffix: str = ""
    #: "male" or "female" after Mr or Mrs, "any" after another title, and "" without one.
    title: str = ""


def read_person(text: str, parts: list[str]) -> Person:
    """Return the parts of a name, whose folded words are `parts`."""
    suffix = title = ""
    last = _SPELLED.get(parts[-1], parts[-1]) if len(parts) > 2 else parts[-1]
    if len(parts) > 1 and _SUFFIX.fullmatch(last):
        suffix, parts = last, parts[:-1]
        if len(parts) > 1 and parts[0] in listed("regnal_titles") and suffix not in ("jr", "sr"):
            parts = parts[1:]
    elif "," in text and parts[1:] and _INVERTED.fullmatch(text) and (is_given_name(parts[1]) or text.endswith(".")):
        parts = [*parts[1:], parts[0]]
    while len(parts) > 1 and (found := _TITLES.get(parts[0])) and parts[1] not in listed("thing_words"):
        if parts[0] == "mrs" and len(parts) > 2 and parts[1] not in people("female"):
            break  # Mrs John Marsh is not John Marsh.
        title, parts = title if found == "any" and title else found, parts[1:]
    return Person(tuple(parts), suffix, title)


def looks_personal(text: str, parts: list[str]) -> bool:
    """Return whether a name of no known type has the shape of a person's."""
    if len(parts) == 1:
        return parts[0] in listed("plain_surnames")
    first = parts[0]
    if len(parts) > 5 or not (is_given_name(first) or _TITLES.get(first) in ("male", "female")):
        return False
    is_rare = first.isascii() and first not in people("common") and first not in _TITLES
    if is_rare and parts[-1] not in people("surnames"):
        return False  # Winter is a given name, but the Winter Olympics are nobody.
    is_thing = not (listed("thing_words").isdisjoint(parts) and listed("legal_forms").isdisjoint(parts))
    return not is_thing and "".join(parts).isalpha() and not text.rpartition(" ")[2].islower()


def is_partial(person: Person) -> bool:
    """Return whether a name is too little to find its bearer in another document: Smith, Dr Okoro, Alan S."""
    first, last = person.words[0], person.words[-1]
    if person.suffix:
        return len(person.words) == 1 and person.suffix in ("jr", "sr")
    if len(person.words) == 1:
        if first in listed("mononyms"):
            return bool(person.title)
        return bool(person.title) or _is_initial(first) or first in people("surnames") or is_given_name(first)
    if listed("particles").issuperset(person.words[:-1]) and not is_given_name(first):
        return True
    return len(person.words) == 2 and (_is_initial(first) or (_is_initial(last) and is_given_name(first)))


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word.upper() != word


def handles(person: Person) -> tuple[str, ...]:
    """Return the words under which a shorter name may look for this one."""
    first = person.words[0]
    if first.isascii() or not _UNSPACED.match(first):
        return person.words
    return *person.words, *{first[:size] for size in (1, 2, 3)} & people("surnames")


def fits(short: Person, full: Person) -> bool:
    """Return whether `short` could be a shorter way to write `full`."""
    one_word = len(short.words) == 1
    if short.suffix != full.suffix and (short.suffix or not one_word):
        return False
    if (short.words, short.suffix) == (full.words, full.suffix) or _other_sex(short, full):
        return False
    if full.words[0] == "mrs" and not one_word:
        return False
    if one_word:
        word = short.words[0]
        return word in handles(full) and not _is_initial(word) and word not in listed("particles")
    size = len(short.words)
    # Alan Shepard or A. B. Shepard; García Márquez; Juan Carlos. George W. Bush is not George H. W. Bush.
    ways = (*full.words[: size - 1], full.words[-1]), full.words[-size:]
    if size <= len(full.words) and any(all(map(_stands_for, short.words, way)) for way in ways):
        return True
    return (
        short.words == full.words[:size] and not _is_initial(short.words[-1]) and full.words[-1] in people("surnames")
    )


def is_given_only(short: Person, full: Person) -> bool:
    """Return whether `short` is just the given name of `full`, which too many people share to be sure of."""
    first = full.words[0]
    is_surname_first = first in people("surnames") and not (is_given_name(first) or first in listed("mononyms"))
    return short.words == (first,) and len(full.words) > 1 and not is_surname_first


def drops_middle_names(short: Person, full: Person) -> bool:
    """Return whether `short` is `full` with its middle names left out or cut to initials."""
    ends = [(person.words[0], person.words[-1]) for person in (short, full)]
    return len(short.words) > 1 and ends[0] == ends[1] and fits(short, full)


def _stands_for(word: str, other: str) -> bool:
    return word == other or (_is_initial(word) and other[0] == word)


def _other_sex(short: Person, full: Person) -> bool:
    if short.title not in ("male", "female"):
        return False
    other = "male" if short.title == "female" else "female"
    given = full.words[0]
    return full.title == other or (given in people(other) and given not in people(short.title))
