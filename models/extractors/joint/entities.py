"""A document's entities, put together from those of its windows."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from factmill.conf.schema import COMMON_TYPES, TYPES

NO_LINK = -20.0
_PERSON, _ORGANIZATION = TYPES.index("Person"), TYPES.index("Organization")
_COMMON = {TYPES.index(type) for type in COMMON_TYPES}
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+|\b(?:[IVX]+\b(?!\.)|Jr|Sr)")
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u036f\u1e00-\u1eff]")


class Entity(NamedTuple):
    #: Its fullest name in the document.
    name: str
    type: str


def name_key(name: str) -> str:
    """What two spellings of one name share within a document. Capitals matter: "US" is not "us"."""
    return " ".join(name.split())


def checked_links(names: list[str], types: np.ndarray, anaphor: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Cut the links between names that look alike but are seldom one thing, which the network is too ready to join."""
    kinds, links = types.argmax(-1).tolist(), links.copy()
    for one, other in np.argwhere(np.triu(links > -1, 1) & ~anaphor & ~anaphor[:, None]).tolist():
        if names[one] != names[other] and _are_apart(names[one], names[other], {kinds[one], kinds[other]}):
            links[one, other] = links[other, one] = NO_LINK
    return links


def _are_apart(name: str, other: str, kinds: set[int]) -> bool:
    if not kinds.isdisjoint(_COMMON):
        return name.lower() != other.lower()
    numbers = _NUMBER.findall(name), _NUMBER.findall(other)
    if all(numbers) and numbers[0] != numbers[1]:
        return True
    short, long = sorted((_WORD.findall(each.lower().removeprefix("the ")) for each in (name, other)), key=len)
    if kinds == {_PERSON}:
        # Relatives: one surname after two different given names.
        return len(short) == len(long) == 2 and short[1] == long[1] and short[0][0] != long[0][0]
    if short == long:
        return False
    if not set(short) < set(long):
        acronym = min(name, other, key=len).removeprefix("the ")
        return _PERSON in kinds or not (acronym.isupper() and bool(long) and acronym[0].lower() == long[0][0])
    # A firm goes by its first word, but York is not New York, nor IBM its part, IBM Research.
    return not (kinds == {_ORGANIZATION} and short == long[:1] and not min(name, other, key=len).isupper())


class EntityTable:
    """Collects each window's groups of names. A name that is the fullest of a group stands for that group."""

    def __init__(self) -> None:
        self._groups: list[tuple[str, list[str], np.ndarray]] = []

    def add(self, names: list[str], types: np.ndarray) -> int:
        """Add a window's entity, with the summed probability of each type over its names, and return its number."""
        self._groups.append((_fullest(names), names, types))
        return len(self._groups) - 1

    def resolve(self) -> list[Entity]:
        """Return the entity for each number.

        A group takes the fuller name that its own has elsewhere in the document, where there is only one: one that
        another window grouped it with, or a person's name that ends in it.
        """
        fuller: dict[str, set[str]] = defaultdict(set)
        for fullest, names, types in self._groups:
            surname = fullest.rpartition(" ")[2] if types.argmax() == _PERSON else fullest
            for name in {*names, surname} - {fullest}:
                fuller[name].add(fullest)
        own_types: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(TYPES)))
        for fullest, _, types in self._groups:
            own_types[fullest] += types
        chosen = []
        totals: dict[tuple[str, bool], np.ndarray] = defaultdict(lambda: np.zeros(len(TYPES)))
        for name, _, types in self._groups:
            person = bool(types.argmax() == _PERSON)
            options = [other for other in fuller.get(name, ()) if (own_types[other].argmax() == _PERSON) == person]
            options = [other for other in options if len(other) > len(name)]
            longest = max(options, key=lambda other: (len(other), other), default=name)
            if all(set(other.split()) <= set(longest.split()) for other in options):
                name = longest
            chosen.append((name, person))
            totals[name, person] += types
        entities = {key: Entity(key[0], TYPES[types.argmax()]) for key, types in totals.items()}
        return [entities[key] for key in chosen]


def _fullest(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    counts = Counter(names)
    in_latin = [name for name in counts if not _OTHER_SCRIPT.search(name)]
    return max(in_latin or counts, key=lambda name: (name.count(" "), not name.isupper(), counts[name], len(name)))
