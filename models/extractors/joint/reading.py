"""One window's logits to its mentions, entities and candidate facts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from factmill.models.text.windows import Window

from .labels import BEGIN_ANAPHOR, BEGIN_NAME, IN_ANAPHOR, IN_NAME, OUTSIDE, Scores


class Habits(NamedTuple):
    """How a model reads, as its folder says. The defaults are those of format 1."""

    #: A word is part of a mention from this probability.
    least_mention: float = 0.5
    #: See `split_sentences`.
    sentences_by_names: bool = False
    #: See `agreeing_links`.
    checks_pronouns: bool = False
    #: See `needless_sentences`. Only for relations whose head is a name.
    skips_nameless: bool = False


class Mentions(NamedTuple):
    """Arrays with one entry per mention, in the order of the text."""

    first: np.ndarray
    last: np.ndarray
    anaphor: np.ndarray
    probability: np.ndarray


#: Chooses a window's mentions from its tag logits.
Finder = Callable[[Window, np.ndarray], Mentions]


class Runner(Protocol):
    """The network on some hardware."""

    def run(self, windows: Iterable[Window], find: Finder) -> Iterator[tuple[Window, Mentions, Scores | None]]:
        """Yield the windows in their order, with no scores where there is no mention."""
        ...


class Candidate(NamedTuple):
    """A relation at one pair of mentions, with the logits that it holds and that it is stated there."""

    head: int
    relation: int
    tail: int
    holds: float
    stated: float


@dataclass
class Grouping:
    #: Per mention: its entity, or -1 for an anaphor that clearly refers to none.
    entities: list[int]
    #: Per mention: how sure its link is. 1 for a name.
    certainty: list[float]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def find_mentions(window: Window, tags: np.ndarray, least: float = 0.5) -> Mentions:
    """Read mentions off the tag of each word's first token."""
    words = np.flatnonzero(window.begins_word)
    chances = softmax(tags[words])
    inside = chances[:, OUTSIDE] < 1 - least
    inside[[0, -1]] = False
    anaphor = chances[:, BEGIN_ANAPHOR] + chances[:, IN_ANAPHOR] > chances[:, BEGIN_NAME] + chances[:, IN_NAME]
    opening, continuing = (
        chances[:, BEGIN_NAME] + chances[:, BEGIN_ANAPHOR],
        chances[:, IN_NAME] + chances[:, IN_ANAPHOR],
    )
    sentences = window.sentences[words]
    joins = np.zeros(len(words) + 1, bool)
    joins[1:-1] = inside[1:] & inside[:-1] & (continuing > opening)[1:]
    joins[1:-1] &= (anaphor[1:] == anaphor[:-1]) & (sentences[1:] == sentences[:-1])
    starts, ends = np.flatnonzero(inside & ~joins[:-1]), np.flatnonzero(inside & ~joins[1:]) + 1
    # A mention is as likely as its own tags, and as the next word's not continuing it.
    totals = np.cumsum(np.log(np.where(joins[:-1], continuing, opening) + 1e-6))
    probability = np.exp(totals[ends - 1] - totals[starts - 1]) * (1 - continuing[ends])
    return Mentions(words[starts], words[ends] - 1, anaphor[starts], probability)


def mention_rows(window: Window, mentions: Mentions) -> np.ndarray:
    """Return the relator's `spans`."""
    return np.stack([mentions.first, mentions.last, window.sentences[mentions.first]], -1)


def character_spans(window: Window, mentions: Mentions) -> list[tuple[int, int]]:
    return list(zip(window.offsets[mentions.first, 0].tolist(), window.offsets[mentions.last, 1].tolist(), strict=True))


def group_mentions(keys: list[object], anaphor: np.ndarray, links: np.ndarray) -> Grouping:
    """Group names by their mean link, then attach the anaphors. Mentions with equal keys are one entity."""
    chances = sigmoid(links)
    grouping = Grouping([-1] * len(keys), [1.0] * len(keys))
    totals, sizes = np.zeros_like(chances), np.full(len(keys), 1e-6, np.float32)
    by_key: dict[object, int] = {}
    for name in np.flatnonzero(~anaphor).tolist():
        entity = by_key.get(keys[name])
        if entity is None:
            means = totals[:, name] / sizes
            best = int(means.argmax())
            entity = by_key[keys[name]] = best if means[best] > 0.5 else name
        grouping.entities[name] = entity
        totals[entity] += chances[name]
        sizes[entity] += 1
    for mention in np.flatnonzero(anaphor).tolist():
        if keys[mention] in by_key:
            grouping.entities[mention] = by_key[keys[mention]]
            continue
        means = totals[:, mention] / sizes
        best = int(means.argmax())
        certainty = float(means[best] * (1 - np.partition(means, -2)[-2])) if len(keys) > 1 else 0.0
        if certainty > 0.5:
            grouping.entities[mention], grouping.certainty[mention] = best, certainty
    return grouping


def find_candidates(
    scores: Scores, entities: list[int], sentences: list[int], least: float, loops: bool = False
) -> Iterator[list[Candidate]]:
    """Yield each relation between two entities whose logit is above `least`, best statement first.

    An entity pair takes its best mention pair's logit. Its statements are its nearest mention pairs: one per sentence
    where they share any.
    """
    count, relations = len(entities), scores.holds.shape[-1]
    found = np.flatnonzero(scores.holds > least)
    best: dict[tuple[int, int], dict[int, float]] = {}
    for index, logit in zip(found.tolist(), scores.holds.ravel()[found].tolist(), strict=True):
        pair, relation = divmod(index, relations)
        head, tail = entities[pair // count], entities[pair % count]
        if (loops or head != tail) and head >= 0 and tail >= 0:
            logits = best.setdefault((head, tail), {})
            if logit > logits.get(relation, least):
                logits[relation] = logit
    members: dict[int, list[int]] = {}
    for mention, entity in enumerate(entities):
        members.setdefault(entity, []).append(mention)
    for (head, tail), logits in best.items():
        pairs = [(abs(sentences[h] - sentences[t]), h, t) for h in members[head] for t in members[tail]]
        nearest = min(pairs)[0]
        pairs = [pair for pair in pairs if pair[0] == nearest]
        for relation, logit in logits.items():
            statements: dict[int, Candidate] = {}
            for stated, h, t in sorted(((scores.stated.item(h, t, relation), h, t) for _, h, t in pairs), reverse=True):
                place = -1 if nearest else sentences[h]
                if place not in statements:
                    statements[place] = Candidate(h, relation, t, logit, stated)
            yield list(statements.values())
