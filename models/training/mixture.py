"""An endless stream of examples drawn from several sets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from random import Random

from .augment import NameSwapper, in_capitals, joined, with_title
from .examples import Example

_SHORT_CHARACTERS = 700


@dataclass(frozen=True)
class Source:
    examples: Sequence[Example]
    #: Its share of the text that the model reads, relative to the other sources'.
    share: float = 1.0
    #: The chances that an example has its names swapped, and that a short one is joined to another.
    swap: float = 0.0
    join: float = 0.0
    #: The chance that one is put in capitals.
    capitals: float = 0.0
    #: How often each example is read in one pass, on average. Empty: once.
    repeats: Sequence[float] = ()


def mix(sources: Sequence[Source], swapper: NameSwapper, random: Random) -> Iterator[Example]:
    sources = [source for source in sources if source.examples]
    streams = [_epochs(source, random) for source in sources]
    weights = [source.share * len(source.examples) / sum(len(e.text) for e in source.examples) for source in sources]
    while True:
        [(source, stream)] = random.choices(list(zip(sources, streams, strict=True)), weights)
        example = next(stream)
        if random.random() < 0.3:
            example = with_title(example)
        while len(example.text) < _SHORT_CHARACTERS and random.random() < source.join:
            example = joined(example, random.choice(source.examples))
        if random.random() < source.swap:
            example = swapper.swap(example, random)
        yield in_capitals(example) if source.capitals and random.random() < source.capitals else example


def _epochs(source: Source, random: Random) -> Iterator[Example]:
    while True:
        examples = source.examples
        if source.repeats:
            times = (int(repeats + random.random()) for repeats in source.repeats)
            examples = list(chain.from_iterable(map(repeat, examples, times)))
        yield from random.sample(examples, len(examples))
