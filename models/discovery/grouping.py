"""Phrases grouped into relations, by their meaning and by the entity pairs that they share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

import numpy as np

from factmill.conf.schema import Relation, Schema

from ..resolution.lexicon import countries
from ..resolution.spelling import joined
from ..resolution.spelling import words as split_words

Pair = tuple[str, str]
#: A known relation, and whether it holds from tail to head.
Known = tuple[str, bool]
#: From texts to unit vectors.
Embed = Callable[[Sequence[str]], np.ndarray]

_AUXILIARIES = frozenset("is are was were am be been being has have had 's will would".split())
_ARTICLES = frozenset("a an the its his her their".split())
_KINDS = {"Date": "date", "Number": "number", "Quantity": "number", "Place": "place", "Building": "place"}
#: Only the commonest patterns are grouped. One joins a group if meaning and pairs add up to `_ALIKE`.
_PATTERNS, _ALIKE = 3_000, 0.86
_BY_PAIRS, _BY_KNOWN = 0.6, 0.15
#: A group fits a known relation that holds for this share of its pairs, or whose label means nearly the same.
_FITTING_SHARE, _FITTING_PAIRS, _FITTING_LABEL = 0.2, 3, 0.85
#: What a pair counts for when the graph lacks its tail, and a group's pair in the ranking when it ends in no name.
_NEW_TAIL, _COMMON_NOUN = 0.3, 0.25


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


def pattern_of(phrase: str, tail: str, tail_type: str) -> Pattern:
    """Shorten a phrase: "has won a gold medal at" becomes "won medal at", and "was a small town in" "town in"."""
    words = phrase.lower().split()
    while len(words) > 1 and words[0] in _AUXILIARIES:
        words = words[1:]
    words = [word for word in words if not word.endswith("ly")] or words
    kept = words[-2:] if words[0] in _ARTICLES else words[:1] + words[1:][-2:]
    text = " ".join(word for word in kept if word not in _ARTICLES) or phrase
    return Pattern("is" if text in ("are", "was", "were", "been") else text, _kind(tail, tail_type))


def _kind(tail: str, type: str) -> str:
    """A name finder confuses people, firms and works too often for those to be kept apart."""
    key, (names, demonyms) = " ".join(joined(split_words(tail))), countries()
    if key in names or key in demonyms:
        return "country" if key in names else "nationality"
    return _KINDS.get(type) or ("name" if type != "Other" or tail.istitle() else "thing")


def group_patterns(
    pairs: Mapping[Pattern, set[Pair]], known: Mapping[Pair, set[str]], schema: Schema, embed: Embed
) -> list[Group]:
    """Return the groups, the broadest first. `known` has the relations of the pairs that a graph holds.

    This is a universal schema: a row for each entity pair, and a column for each pattern and each known relation.
    Patterns are alike by their words, by the rows that they share, and by the relations that their rows have.
    """
    patterns = sorted(pairs, key=lambda pattern: (-len(pairs[pattern]), pattern))[:_PATTERNS]
    meanings = embed([pattern.words for pattern in patterns])
    profiles = _profiles([_known_counts(pairs[pattern], known) for pattern in patterns])
    # "Wrote" and "written by" mean the same, but the other way round.
    kinds = np.array([f"{pattern.kind} {pattern.words.endswith(' by')}" for pattern in patterns])
    groups: dict[int, Group] = {}
    groups_of: dict[Pair, set[int]] = defaultdict(set)
    for number, pattern in enumerate(patterns):
        leaders = np.fromiter(groups, int)
        shared = Counter(leader for pair in pairs[pattern] for leader in groups_of[pair])
        likeness = meanings[leaders] @ meanings[number] + _BY_KNOWN * profiles[leaders] @ profiles[number]
        for leader, count in shared.items():
            likeness[leaders.searchsorted(leader)] += _BY_PAIRS * count / (len(pairs[pattern]) + 2)
        likeness[kinds[leaders] != kinds[number]] = 0
        leader = int(leaders[likeness.argmax()]) if likeness.max(initial=0) >= _ALIKE else number
        group = groups.setdefault(leader, Group())
        group.patterns.append(pattern)
        group.pairs |= pairs[pattern]
        for pair in pairs[pattern]:
            groups_of[pair].add(leader)
    named, entities = embed([relation.label for relation in schema.values()]), {end for pair in known for end in pair}
    # Labels are nouns: "died in date" is nearer than "died in" to "date of death".
    leading = [group.patterns[0] for group in groups.values()]
    glosses = embed([" ".join(each) if each.kind in ("date", "place") else each.words for each in leading])
    for group, gloss in zip(groups.values(), glosses, strict=True):
        by_label = _by_label(named @ gloss, list(schema.values()), group.patterns[0].kind)
        group.fits = _by_pairs(group.pairs, known, entities) or by_label
    return sorted(groups.values(), key=_breadth, reverse=True)


def _breadth(group: Group) -> float:
    """Count heads and tails, so that one long list does not lead. Many a verb with a common noun relates nothing."""
    heads, tails = map(set, zip(*group.pairs, strict=True))
    return sqrt(len(heads) * len(tails)) * (_COMMON_NOUN if group.patterns[0].kind == "thing" else 1.0)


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
    comparable = sum(1 if tail in entities else _NEW_TAIL for head, tail in pairs if head in entities)
    return best if best and counts[best] >= max(_FITTING_PAIRS, _FITTING_SHARE * comparable) else None


def _by_label(likeness: np.ndarray, relations: Sequence[Relation], kind: str) -> Known | None:
    possible = [not relation.tail or ("Date" in relation.tail) == (kind == "date") for relation in relations]
    likeness = likeness * possible
    return (relations[likeness.argmax()].id, False) if likeness.max(initial=0) >= _FITTING_LABEL else None
