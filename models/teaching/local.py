"""The teacher that runs on this machine: it finds the possible ends of facts, and judges "head phrase tail"."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ..extractors.joint.model import JointModel
from ..extractors.joint.teach import fill_labels
from ..records import Status
from ..text.parsing.simplify import HEDGES
from ..training.examples import Example, occurrences
from .labels import Claim, Entity, Label, Passage
from .networks import Finder, Judge
from .terms import Lexicon, Thing, ends_of
from .wanted import Wanted

#: A passage with more pairs than this for one relation is a list, and costs more than it teaches.
_MOST_PAIRS = 20
#: A score is the sum of the two networks' logits. These turn it into a chance.
_EVEN_ODDS, _SPREAD = 2.0, 2.0
#: The judge, which is slower, is spared the pairs to which the finder gives a lower logit.
_HOPELESS = -0.75
#: A less likely claim counts as false, and no claim is surer.
_LEAST_CHANCE, _MOST_CHANCE = 0.2, 0.97


class _Pair(NamedTuple):
    text: str
    head: Thing
    relation: Wanted
    tail: Thing

    def saying(self, phrase: str) -> tuple[str, str]:
        return self.text, f"{self.head.name} {phrase} {self.tail.name}"


class LocalTeacher:
    batch = 40

    def __init__(self, wanted: Sequence[Wanted], finder: Finder, judge: Judge, name: str) -> None:
        self.name, self._wanted, self._finder, self._judge = name, wanted, finder, judge
        self._lexicon = Lexicon(finder, wanted)

    def answered(self, texts: Sequence[str]) -> list[str]:
        return []

    def warnings(self) -> list[str]:
        return []

    def label(self, passages: Sequence[Passage], reader: JointModel) -> list[Label]:
        self._lexicon.learn(passages)
        unread = [Example(passage.text, complete=frozenset()) for passage in passages]
        read = fill_labels(unread, reader.runner(), reader.windower(), reader.schema)
        things = {example.text: self._lexicon.things(example) for example in read}
        pairs = {text: [list(_pairs(text, own, each)) for each in self._wanted] for text, own in things.items()}
        usable = [text for text in pairs if max(map(len, pairs[text])) <= _MOST_PAIRS]
        judged: dict[str, list[tuple[_Pair, float]]] = {text: [] for text in usable}
        for number, relation in enumerate(self._wanted):
            own = [pair for text in usable for pair in pairs[text][number]]
            for pair, chance in zip(own, self._chances(own, relation), strict=True):
                judged[pair.text] += [(pair, chance)] * (chance >= _LEAST_CHANCE)
        return [_label(text, things[text], judged[text]) for text in usable]

    def _chances(self, pairs: list[_Pair], relation: Wanted) -> list[float]:
        scores = self._best(pairs, relation.phrases)
        even_odds = self._even_odds(relation)
        chances = [_chance(score - even_odds) for score in _against_rivals(pairs, scores)]
        likely = [index for index, chance in enumerate(chances) if chance >= _LEAST_CHANCE]
        for index, score in zip(
            likely, self._best([pairs[each] for each in likely], relation.not_phrases), strict=True
        ):
            chances[index] *= _sigmoid(scores[index] - score)
        return chances

    def _best(self, pairs: Sequence[_Pair], phrases: Sequence[str]) -> list[float]:
        """Return each pair's highest score with any of the phrases."""
        by_phrase = [self._scores([pair.saying(phrase) for pair in pairs]) for phrase in phrases]
        return [max((scores[index] for scores in by_phrase), default=-99.0) for index in range(len(pairs))]

    def _scores(self, sayings: Sequence[tuple[str, str]]) -> list[float]:
        """Return how surely each text says its sentence."""
        first = self._finder.agrees([f"{text}\n\nDoes the text say that {said}?" for text, said in sayings])
        hopeful = [(text, f"{said}.") for (text, said), logit in zip(sayings, first, strict=True) if logit > _HOPELESS]
        second = iter(self._judge.entails(hopeful))
        return [logit + (next(second) if logit > _HOPELESS else -5.0) for logit in first]

    def _even_odds(self, relation: Wanted) -> float:
        """Return the score that best divides the user's examples from those that must not count, near the usual one."""
        signed = [(1, each) for each in relation.examples] + [(-1, each) for each in relation.not_examples if each.head]
        pairs = [_Pair(text, Thing([], (head,)), relation, Thing([], (tail,))) for _, (text, head, tail) in signed]
        scores = self._best(pairs, relation.phrases)

        def likelihood(shift: float) -> float:
            margins = (sign * (score - _EVEN_ODDS - shift) for (sign, _), score in zip(signed, scores, strict=True))
            return sum(math.log(_sigmoid(margin / _SPREAD)) for margin in margins) - shift**2 / 4

        return _EVEN_ODDS + max((step / 4 for step in range(-16, 17)), key=likelihood)


def _pairs(text: str, things: Sequence[Thing], relation: Wanted) -> Iterator[_Pair]:
    heads, tails = ([thing for thing in things if end in thing.roles] for end in ends_of(relation))
    return (_Pair(text, head, relation, tail) for head, tail in product(heads, tails) if head.name != tail.name)


def _against_rivals(pairs: Sequence[_Pair], scores: Sequence[float]) -> Iterator[float]:
    """Lower each score by its gap to the best of its head's, and to that of its reverse.

    An entailment model half accepts any pair that stands near a true one, but it likes the true one better.
    """
    by_ends = {(pair.text, pair.head.name, pair.tail.name): score for pair, score in zip(pairs, scores, strict=True)}
    best = {ends[:2]: score for ends, score in sorted(by_ends.items(), key=lambda item: item[1])}
    for (text, head, _, tail), score in zip(pairs, scores, strict=True):
        reverse = by_ends.get((text, tail.name, head.name), score)
        yield score - (best[text, head.name] - score) / 2 - 2 * max(reverse - score, 0)


def _label(text: str, things: Sequence[Thing], judged: Sequence[tuple[_Pair, float]]) -> Label:
    types: dict[str, str | None] = {thing.name: thing.type for thing in things if thing.type}
    claims = []
    for pair, chance in sorted(judged, key=lambda each: each[1]):
        claims.append(Claim(pair.head.name, pair.relation.id, pair.tail.name, round(chance, 2), _status(pair)))
        for thing, end in zip((pair.head, pair.tail), ends_of(pair.relation), strict=True):
            types[thing.name] = (thing.roles[end] if chance >= 0.5 else None) or thing.type
    # A listed name is a mention wherever it stands, unless that is inside another listed name.
    listed = [thing for thing in things if any(occurrences(name, thing.name) for name in types)]
    entities = dict.fromkeys(Entity(thing.names, types.get(thing.name)) for thing in listed)
    return Label(text, tuple(reversed(claims)), tuple(entities))


def _status(pair: _Pair) -> Status:
    """The networks take "may" for "does", so look for such a word between the nearest mentions."""
    first, second = min(map(sorted, product(pair.head.spans, pair.tail.spans)), key=lambda two: two[1][0] - two[0][1])
    is_hedged = not HEDGES.isdisjoint(pair.text[first[1] : second[0]].split())
    return "uncertain" if is_hedged or re.search(r"\b[Ww]hether\b[^.;]*$", pair.text[: first[0]]) else "asserted"


def _chance(margin: float) -> float:
    return min(_sigmoid(margin / _SPREAD), _MOST_CHANCE)


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
