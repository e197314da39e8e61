"""Bags of sentences, from labelled examples of any format."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log
from typing import NamedTuple

from factmill.models.records import Span
from factmill.models.text.parsing import Word
from factmill.models.text.sentences import split_sentences
from factmill.models.training.examples import Example, Mention

#: A sentence is evidence if it has at least half the weight of its bag's weightiest.
EVIDENCE_MARGIN = log(2)
#: In a list of names, each is paired only with this many on either side.
_NEIGHBOURS = 16


class Instance(NamedTuple):
    """A sentence, with the spans of a head and a tail."""

    text: str
    head: Span
    tail: Span
    #: From its parse, if it has one: the two entity types, and the spans that simplification keeps.
    types: tuple[str, str] | None = None
    kept: tuple[Span, ...] | None = None
    #: The parse itself, only for an encoder that reads it.
    tree: tuple[Word, ...] | None = None


class Bag(NamedTuple):
    #: What tells its head and its tail from those of other bags.
    pair: tuple[object, object]
    #: Empty for NA.
    relations: tuple[str, ...]
    sentences: tuple[Instance, ...]


def bags_of(examples: Sequence[Example], whole: bool = False) -> list[Bag]:
    """Return the examples as bags. Those that `factmill bags` has split stay so, unless `whole` is set."""
    both_ways = runs_both_ways(examples)
    bags: dict[tuple, tuple[set[str], dict[Instance, None]]] = {}
    made: list[Bag] = []
    for number, example in enumerate(examples):
        if is_bag(example) and not whole:
            made += _bags(example, number, both_ways)
            continue
        for bag in _bags(example, number, both_ways):
            relations, sentences = bags.setdefault(bag.pair, (set(), {}))
            relations.update(bag.relations)
            sentences.update(dict.fromkeys(bag.sentences))
    return made + [Bag(pair, tuple(sorted(labels)), tuple(sentences)) for pair, (labels, sentences) in bags.items()]


def runs_both_ways(examples: Sequence[Example]) -> bool:
    """In SemEval a pair's relation may run either way, so the other direction is known not to hold."""
    return any(example.pair and fact.head == 1 for example in examples for fact in example.facts)


def nearest_pairs(mentions: Sequence[Mention]) -> dict[tuple[int, int], tuple[Mention, Mention]]:
    """Return, for each ordered pair of entities, their two mentions that are closest."""
    near = (
        (one, other)
        for at, one in enumerate(mentions)
        for other in mentions[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
    )
    pairs = sorted(near, key=lambda pair: -abs(pair[0].start - pair[1].start))
    return {(head.entity, tail.entity): (head, tail) for head, tail in pairs if head.entity != tail.entity}


def _bags(example: Example, number: int, both_ways: bool) -> Iterator[Bag]:
    def labels(*ends: int) -> tuple[str, ...]:
        return tuple(f.relation for f in example.facts if (f.head, f.tail) == ends and f.status == "asserted")

    if example.pair and example.record and is_bag(example):
        yield Bag(example.pair, labels(0, 1), tuple(map(_stored, example.record["sentences"])))
        return
    if example.pair:
        # Of two mentions that overlap, the example holds only the longer.
        at = {mention.entity: (mention.start, mention.end) for mention in example.mentions}
        spans = [at.get(end) or at[1 - end] for end in (0, 1)]
        for head, tail in [(0, 1), (1, 0)][: 1 + both_ways]:
            pair = ((number, head), (number, tail)) if both_ways else example.pair
            yield Bag(pair, labels(head, tail), (Instance(example.text, spans[head], spans[tail]),))
        return
    spans = split_sentences(example.text)
    starts = [start for start, _ in spans]
    for place, mentions in groupby(example.mentions, lambda mention: bisect_right(starts, mention.start) - 1):
        start, end = spans[place]
        for ends, found in nearest_pairs([mention for mention in mentions if mention.end <= end]).items():
            at_head, at_tail = ((mention.start - start, mention.end - start) for mention in found)
            instance = Instance(example.text[start:end], at_head, at_tail)
            yield Bag(((number, ends[0]), (number, ends[1])), labels(*ends), (instance,))


def is_bag(example: Example) -> bool:
    return "sentences" in (example.record or ())


def _stored(sentence: dict) -> Instance:
    head, tail, types, kept = sentence["head_span"], sentence["tail_span"], sentence.get("types"), sentence.get("kept")
    return Instance(
        sentence["text"], tuple(head), tuple(tail), types and tuple(types), kept and tuple(map(tuple, kept))
    )
