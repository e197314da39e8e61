"""Bags of sentences, from labelled examples of any format."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, permutations
from typing import NamedTuple

from ..records import Span
from ..sentences import split_sentences
from ..training.examples import Example, Mention


class Instance(NamedTuple):
    """A sentence, with the spans of a head and a tail."""

    text: str
    head: Span
    tail: Span
    #: From its parse, if it has one: the two entity types, and the spans that simplification keeps.
    types: tuple[str, str] | None = None
    kept: tuple[Span, ...] | None = None


class Bag(NamedTuple):
    #: What tells its head and its tail from those of other bags.
    pair: tuple[object, object]
    #: Empty for NA.
    relations: tuple[str, ...]
    sentences: tuple[Instance, ...]


def bags_of(examples: Sequence[Example], whole: bool = False) -> list[Bag]:
    """Return the examples as bags. Those that `factmill bags` has split stay so, unless `whole` is set."""
    # In SemEval a relation may run either way, so the other direction is known not to hold.
    both_ways = any(example.pair and fact.head == 1 for example in examples for fact in example.facts)
    bags: dict[tuple, tuple[set[str], dict[Instance, None]]] = {}
    made = []
    for number, example in enumerate(examples):
        if "sentences" in example.record and not whole:
            made += _bags(example, number, both_ways)
            continue
        for bag in _bags(example, number, both_ways):
            relations, sentences = bags.setdefault(bag.pair, (set(), {}))
            relations.update(bag.relations)
            sentences.update(dict.fromkeys(bag.sentences))
    return made + [Bag(pair, tuple(sorted(labels)), tuple(sentences)) for pair, (labels, sentences) in bags.items()]


def nearest_pairs(mentions: Sequence[Mention]) -> dict[tuple[int, int], tuple[Mention, Mention]]:
    """Return, for each ordered pair of entities, their two mentions that are closest."""
    pairs = sorted(permutations(mentions, 2), key=lambda pair: -abs(pair[0].start - pair[1].start))
    return {(head.entity, tail.entity): (head, tail) for head, tail in pairs if head.entity != tail.entity}


def _bags(example: Example, number: int, both_ways: bool) -> Iterator[Bag]:
    def labels(*ends: int) -> tuple[str, ...]:
        return tuple(f.relation for f in example.facts if (f.head, f.tail) == ends and f.status == "asserted")

    if "sentences" in example.record:
        yield Bag(example.pair, labels(0, 1), tuple(map(_stored, example.record["sentences"])))
        return
    spans = [(0, len(example.text))] if example.pair else split_sentences(example.text)
    starts = [start for start, _ in spans]
    for place, mentions in groupby(example.mentions, lambda mention: bisect_right(starts, mention.start) - 1):
        start, end = spans[place]
        for ends, found in nearest_pairs([mention for mention in mentions if mention.end <= end]).items():
            head, tail = ((mention.start - start, mention.end - start) for mention in found)
            if not example.pair or both_ways:
                pair = (number, ends[0]), (number, ends[1])
            elif ends == (0, 1):
                pair = example.pair
            else:
                continue
            yield Bag(pair, labels(*ends), (Instance(example.text[start:end], head, tail),))


def _stored(sentence: dict) -> Instance:
    head, tail, types, kept = (sentence.get(name) for name in ("head_span", "tail_span", "types", "kept"))
    return Instance(sentence["text"], tuple(head), tuple(tail), types and tuple(types), kept and tuple(map(tuple, kept)))
