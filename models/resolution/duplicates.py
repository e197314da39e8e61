"""Pairs of entities that are likely one, although no rule could be sure of it.

Only entities that share a *handle* are compared, such as a surname or their words in any order.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, permutations

from rapidfuzz.distance import DamerauLevenshtein

from .acronyms import initials
from .firms import is_office, is_trade_after
from .lexicon import NICKNAMES, listed, people
from .name import Name, Shape, read_name
from .people import drops_middle_names
from .roles import Role
from .votes import akin

#: A handle that more entities than this share says nothing of any two.
_CROWD = 40
#: Shorter names that differ by a letter are mostly different names.
_LONG = 12
_MINOR = {"of", "the", "for", "and", "on"}
_NUMBERING = re.compile(r"\d+|\b[ivx]+\b|\b[js]r\b")


@dataclass(frozen=True, eq=False)
class Candidate:
    id: str
    name: Name

    @classmethod
    def read(cls, id: str, text: str, type: str) -> "Candidate":
        return cls(id, read_name(text, type, Role()))


@dataclass(frozen=True)
class Likeness:
    """`name` is the lesser form of `other`."""

    name: Candidate
    other: Candidate
    reason: str
    #: A rough chance that they are one, by their names alone.
    chance: float


def alike_pairs(candidates: Iterable[Candidate]) -> Iterator[Likeness]:
    """Yield each pair whose names are alike, with the best reason. A name that is like several is the less likely."""
    by_handle: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        for handle in _handles(candidate.name) if candidate.name.shape == Shape.FULL else ():
            by_handle[handle].append(candidate)
    groups = (sorted(group, key=lambda each: each.id) for group in by_handle.values() if len(group) <= _CROWD)
    likenesses: dict[Candidate, list[Likeness]] = defaultdict(list)
    for pair in dict.fromkeys(pair for group in groups for pair in combinations(group, 2)):
        if found := max(_likenesses(*pair), key=lambda each: each.chance, default=None):
            likenesses[found.name].append(found)
    for rivals in likenesses.values():
        yield from (Likeness(each.name, each.other, each.reason, each.chance / len(rivals)) for each in rivals)


def _handles(name: Name) -> set[str]:
    parts = name.core.split()
    if name.person:
        first, last = name.person.words[0], name.person.words[-1]
        handles = {f"{first[0]} {last}", f"{first} {last[:2]}", *(f"{full[0]} {last}" for full in _full_forms(first))}
        return handles | {_squeezed(name)}
    handles = {_squeezed(name), _main_words(name), " ".join(parts[:2]), name.lead, name.acronym, *_acronyms(name)}
    return handles.union([_squeezed(name)[: _LONG // 2], _squeezed(name)[-_LONG // 2 :]]) - {""}


def _likenesses(one: Candidate, two: Candidate) -> Iterator[Likeness]:
    kinds = one.name.kind, two.name.kind
    if (all(kinds) and not akin(*kinds)) or _NUMBERING.findall(one.name.key) != _NUMBERING.findall(two.name.key):
        return
    rules = _OF_PEOPLE if one.name.person and two.name.person else _OF_THINGS
    # Many people have a common surname, and many works and places a name like another's.
    is_common = "Work" in kinds or "Place" in kinds or one.name.key.split()[-1] in listed("plain_surnames")
    weight = 0.55 if is_common else 1
    for short, full in permutations((one, two)):
        yield from (
            Likeness(short, full, reason, weight * chance)
            for test, reason, chance in rules
            if test(short.name, full.name)
        )


def _squeezed(name: Name) -> str:
    return name.core.replace(" ", "")


def _main_words(name: Name) -> str:
    return " ".join(sorted(word.removesuffix("s") for word in name.core.split() if word not in _MINOR))


def _acronyms(name: Name) -> set[str]:
    is_body = name.kind in ("Organization", "") and not name.acronym
    return {letters for letters in initials(name.text) if len(letters) > 2} if is_body else set()


def _full_forms(given: str) -> list[str]:
    return NICKNAMES.get(given, "").split()


def _is_respaced(short: Name, full: Name) -> bool:
    return short.core != full.core and _squeezed(short) == _squeezed(full)


def _is_misspelt(short: Name, full: Name) -> bool:
    """Two words that are both known, as Daniel and Daniela are, are no slip."""
    if len(short.core) < _LONG or DamerauLevenshtein.distance(short.core, full.core, score_cutoff=1) != 1:
        return False
    words = set(short.core.split()) ^ set(full.core.split())
    are_known = all(any(word in people(kind) for kind in ("surnames", "male", "female")) for word in words)
    return not are_known and min(map(len, words)) > 4


def _drops_middle_name(short: Name, full: Name) -> bool:
    return bool(short.person and full.person and drops_middle_names(short.person, full.person))


def _has_pet_name(short: Name, full: Name) -> bool:
    assert short.person and full.person
    ours, theirs = short.person.words, full.person.words
    has_same_middle = len(ours) == 2 or [word[0] for word in ours[1:]] == [word[0] for word in theirs[1:]]
    return ours[-1] == theirs[-1] and has_same_middle and theirs[0] in _full_forms(ours[0])


def _is_reordered(short: Name, full: Name) -> bool:
    is_body = short.kind == full.kind == "Organization" and "university" not in short.key
    return is_body and short.core != full.core and _main_words(short) == _main_words(full)


def _has_other_form(short: Name, full: Name) -> bool:
    return short.core == full.core and short.key != full.key and short.kind == full.kind and not is_office(short.core)


def _lacks_trade(short: Name, full: Name) -> bool:
    return short.core == full.lead and short.kind == full.kind and is_trade_after(full.lead, full.key)


def _is_first_word(short: Name, full: Name) -> bool:
    return short.key == full.lead and short.kind == full.kind and not short.acronym


def _is_acronym(short: Name, full: Name) -> bool:
    return short.kind == full.kind and short.acronym in _acronyms(full)


def _lacks_common_noun(short: Name, full: Name) -> bool:
    start, _, last = full.key.rpartition(" ")
    return (
        short.kind == full.kind == "Organization"
        and short.key == start
        and " " in start
        and last in listed("common_nouns")
    )


_Rule = tuple[Callable[[Name, Name], bool], str, float]
_OF_ANY: tuple[_Rule, ...] = ((_is_respaced, "only the spaces differ", 0.9), (_is_misspelt, "one letter differs", 0.6))
_OF_PEOPLE: tuple[_Rule, ...] = (
    *_OF_ANY,
    (_drops_middle_name, "a middle name is left out", 0.7),
    (_has_pet_name, "a short form of the given name", 0.8),
)
_OF_THINGS: tuple[_Rule, ...] = (
    *_OF_ANY,
    (_is_reordered, "the same main words", 0.7),
    (_has_other_form, "only the legal form differs", 0.7),
    (_lacks_trade, "the name without its trade", 0.8),
    (_is_first_word, "the first word of the name", 0.3),
    (_is_acronym, "the initials of the name", 0.6),
    (_lacks_common_noun, "the name without its last word", 0.5),
)
