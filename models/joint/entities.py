"""A document's entities, put together from those of its windows."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ...conf.schema import TYPES

_PERSON = TYPES.index("Person")


class Entity(NamedTuple):
    #: Its fullest name in the document.
    name: str
    type: str


def name_key(name: str) -> str:
    """What two spellings of one name share within a document. Capitals matter: "US" is not "us"."""
    return " ".join(name.split())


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
    return max(counts, key=lambda name: (name.count(" "), not name.isupper(), counts[name], len(name)))
