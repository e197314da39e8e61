"""A text as passages that a model reads one at a time, and passages as tensors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer

from factmill.models.nn.base import plain
from factmill.models.records import Span

from .targets import Grammar, Writer

#: The most tokens of a passage, by either tokenizer, and the most symbols written about it.
MAX_TOKENS = 320
MAX_SYMBOLS = 500
_MAX_CHARACTERS = 8 * MAX_TOKENS


class Passage(NamedTuple):
    #: Where it begins in its document.
    start: int
    text: str
    #: The encoder's tokens.
    ids: list[int]
    writer: Writer
    #: For each of the writer's tokens, the encoder's token that holds its first character.
    places: np.ndarray


class Cutter:
    def __init__(self, tokenizer: Tokenizer, grammar: Grammar, sentences: int) -> None:
        """A passage has at most `sentences` sentences."""
        self._tokenizer, self._grammar, self._sentences = plain(tokenizer), grammar, sentences

    def cut(self, text: str, sentences: Sequence[Span]) -> Iterator[Passage]:
        """Cover the text to its end."""
        for first in range(0, len(sentences), self._sentences):
            yield from self._fitted(text, sentences[first : first + self._sentences])

    def _fitted(self, text: str, spans: Sequence[Span]) -> Iterator[Passage]:
        """Halve what is too long: between sentences, or else at a space."""
        start, end = spans[0][0], spans[-1][1]
        if end - start <= _MAX_CHARACTERS:
            passage = self._passage(start, text[start:end])
            if max(len(passage.ids), len(passage.writer.ids)) <= MAX_TOKENS:
                if passage.writer.ids and passage.ids:
                    yield passage
                return
        if len(spans) == 1:
            middle = (start + end) // 2
            middle = space if (space := text.rfind(" ", (start + middle) // 2 + 1, middle)) > 0 else middle
            spans = [(start, middle), (middle, end)]
        yield from self._fitted(text, spans[: len(spans) // 2])
        yield from self._fitted(text, spans[len(spans) // 2 :])

    def _passage(self, start: int, text: str) -> Passage:
        encoding, writer = self._tokenizer.encode(f" {text}"), Writer(self._grammar, text)
        ends = np.maximum.accumulate([end - 1 for _, end in encoding.offsets] or [0])
        places = np.searchsorted(ends, [first for first, _ in writer.spans], side="right")
        return Passage(start, text, encoding.ids, writer, np.minimum(places, len(ends) - 1))


def stacked(rows: Sequence[Sequence[int] | np.ndarray], fill: int, width: int = 0) -> torch.Tensor:
    """Pad rows of numbers to the longest, or to `width`."""
    table = np.full((len(rows), max(width, *map(len, rows))), fill)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(table)
