"""Phrases grouped into relations, by their meaning and by the entity pairs that they share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

import numpy as np

Pair = tuple[str, str]
#: A known relation, and whether it holds from tail to head.
Known = tuple[str, bool]
#: From texts to unit vectors.
Embed = Callable[[Sequence[str]], np.ndarray]

_AUXILIARIES = frozenset("is are was were am be been being has have had 's will would".split())
_ARTICLES = frozenset("a an the its his her their".split())
_KINDS = {"Date": "date", "Number": "number", "Quantity": "number", "Place": "place", "Building": "place"}
#: Only the commonest patterns are grouped. One joins a group if meaning and pairs add up to `_ALIKE`.
_PATTERNS, _ALIKE = 5_000, 0.8
_BY_PAIRS, _BY_KNOWN = 0.6, 0.2
#: A group fits a known relation that holds for this share of its pairs, or whose label means nearly the same.
_FITTING_SHARE, _FITTING_PAIRS, _FITTING_LABEL = 0.25, 3, 0.85


class Pattern(NamedTuple):
    #: A phrase without its tense and its details, and the kind of thing that follows it.
    words: str
    kind: str


@dataclass
class Group:
    patterns: list[Pattern] = field(default_factory=list)
    pairs: set[Pair] = field(default_factory=set)
    #: The known relation that it fits, if any.
    fits: Known | None = None


def pattern_of(phrase: str, tail_type: str, is_name: bool) -> Pattern:
    """Shorten a phrase: "has won a gold medal at" becomes "won medal at", and "was a small town in" "town in"."""
    words = phrase.lower().split()
    while len(words) > 1 and words[0] in _AUXILIARIES:
        words = words[1:]
    words = [word for word in words if not word.endswith("ly")] or words
    kept = words[-2:] if words[0] in _ARTICLES else words[:1] + words[1:][-2:]
    text = " ".join(word for word in kept if word not in _ARTICLES) or phrase
    kind = _KINDS.get(tail_type) or ("name" if is_name else "thing")
    return Pattern("is" if text in ("are", "was", "were", "been") else text, kind)


def group_patterns(
    pairs: Mapping[Pattern, set[Pair]], known: Mapping[Pair, set[str]], labels: Mapping[str, str], embed: Embed
) -> list[Group]:
    """Return the groups, the one with most pairs first. `known` has the relations of the pairs that a graph holds.

    This is a universal schema: a row for each entity pair, and a column for each pattern and each known relation.
    Patterns are alike by their words, by the rows that they share, and by the relations that their rows have.
    """
    patterns = sorted(pairs, key=lambda pattern: (-len(pairs[pattern]), pattern))[:_PATTERNS]
    meanings = embed([pattern.words for pattern in patterns])
    profiles = _profiles([_known_counts(pairs[pattern], known) for pattern in patterns])
    kinds = np.array([pattern.kind for pattern in patterns])
    groups: dict[int, Group] = {}
    groups_of: dict[Pair, set[int]] = defaultdict(set)
    for number, pattern in enumerate(patterns):
        leaders = np.fromiter(groups, int)
        shared = Counter(leader for pair in pairs[pattern] for leader in groups_of[pair])
        likeness = meanings[leaders] @ meanings[number] + _BY_KNOWN * profiles[leaders] @ profiles[number]
        for leader, count in shared.items():
            likeness[leaders.searchsorted(leader)] += _BY_PAIRS * count / (len(pairs[pattern]) + 2)
        likeness[kinds[leaders] != pattern.kind] = 0
        leader = int(leaders[likeness.argmax()]) if likeness.max(initial=0) >= _ALIKE else number
        group = groups.setdefault(leader, Group())
        group.patterns.append(pattern)
        group.pairs |= pairs[pattern]
        for pair in pairs[pattern]:
            groups_of[pair].add(leader)
    named, entities = embed(list(labels.values())), {end for pair in known for end in pair}
    for leader, group in groups.items():
        group.fits = _by_pairs(group.pairs, known, entities) or _by_label(named @ meanings[leader], list(labels))
    return sorted(groups.values(), key=lambda group: -len(group.pairs))


def _known_counts(pairs: set[Pair], known: Mapping[Pair, set[str]]) -> Counter[Known]:
    return Counter(
        (relation, turned)
        for head, tail in pairs
        for turned, pair in ((False, (head, tail)), (True, (tail, head)))
        for relation in known.get(pair, ())
    )


def _profiles(counts: Sequence[Counter[Known]]) -> np.ndarray:
    """Return vectors over the known relations, of nearly unit length where there are many pairs to go by."""
    columns = {key: number for number, key in enumerate(sorted({key for count in counts for key in count}))}
    profiles = np.zeros((len(counts), len(columns)), np.float32)
    for row, count in zip(profiles, counts, strict=True):
        row[[columns[key] for key in count]] = list(count.values())
        row /= sqrt(row @ row) + 1
    return profiles


def _by_pairs(pairs: set[Pair], known: Mapping[Pair, set[str]], entities: set[str]) -> Known | None:
    counts = _known_counts(pairs, known)
    best = max(sorted(counts), key=lambda key: (counts[key], not key[1]), default=None)
    comparable = sum(head in entities and tail in entities for head, tail in pairs)
    return best if best and counts[best] >= max(_FITTING_PAIRS, _FITTING_SHARE * comparable) else None


def _by_label(likeness: np.ndarray, relations: Sequence[str]) -> Known | None:
    return (relations[likeness.argmax()], False) if likeness.max(initial=0) >= _FITTING_LABEL else None
