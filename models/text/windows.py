"""A document as runs of tokens that fit an encoder."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from tokenizers import Regex, Tokenizer, pre_tokenizers

from ..nn.base import plain
from ..records import Span
from .nameless import needless_sentences
from .sentences import split_sentences

#: A text of up to this many tokens is read in one window.
MAX_TOKENS = 510
#: Longer ones are read in windows of this size, where attention costs less per token.
WINDOW_TOKENS = 256
#: The most that a window repeats of the text before it, and takes of the title.
CONTEXT_TOKENS = 40
#: A token's shape has a bit each for: a capital first, a capital last, first in its sentence.
SHAPES = 8

_IS_CAPITAL = np.array([chr(point).isupper() for point in range(0x2000)] + [False])
_CHUNK_CHARACTERS = 100_000
_PRONOUN = re.compile(r"\b(?:he|she|it|they|his|her|its|their|him|them)\b", re.IGNORECASE)


@dataclass
class Window:
    """Arrays with one entry per token, the encoder's two marker tokens included."""

    text: str
    ids: np.ndarray
    shapes: np.ndarray
    #: Each token's span in `text`.
    offsets: np.ndarray
    #: The index of each token's sentence in `text`.
    sentences: np.ndarray
    begins_word: np.ndarray
    #: The first token that no earlier window held.
    fresh: int


class Windower:
    def __init__(self, tokenizer: Tokenizer, by_names: bool = False, skips_nameless: bool = False) -> None:
        """`by_names` is as in `split_sentences`. With `skips_nameless`, windows leave out `needless_sentences`."""
        self._by_names, self._skips_nameless = by_names, skips_nameless
        self._markers = plain(tokenizer).encode("").ids
        if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
            # A name may end inside a run of punctuation, as in "Acme Inc.,".
            marks = pre_tokenizers.Split(Regex(r"(?<=[^\w\s])[^\w\s]"), "isolated")
            tokenizer.pre_tokenizer = pre_tokenizers.Sequence([marks, tokenizer.pre_tokenizer])
        self._tokenizer = tokenizer

    def sentences(self, text: str) -> list[Span]:
        return split_sentences(text, self._by_names)

    def windows(self, text: str, sentences: list[Span], title_end: int = 0) -> Iterator[Window]:
        """Cover `text` to its end. Its first `title_end` characters are a title, repeated in every window."""
        tokens = self._tokens(text, sentences)
        if self._skips_nameless and sentences:
            tokens = tokens[~np.array(needless_sentences(text, sentences))[tokens[:, 4]]]
        if len(tokens) <= MAX_TOKENS:
            if len(tokens):
                yield self._window(text, tokens, 0)
            return
        title = tokens[: min(np.searchsorted(tokens[:, 2], title_end), CONTEXT_TOKENS)]
        sentence_starts, word_starts = np.flatnonzero(tokens[:, 1] & 4), np.flatnonzero(tokens[:, 5])
        new_starts = np.searchsorted(tokens[:, 2], _new_starts(text, sentences))
        start = fresh = len(title)
        while fresh < len(tokens):
            end = start + WINDOW_TOKENS
            if end + CONTEXT_TOKENS >= len(tokens):
                end = len(tokens)
            else:
                least = end - WINDOW_TOKENS // 2
                cuts = (_last(starts, least, end) for starts in (new_starts, sentence_starts, word_starts))
                end = next(filter(None, cuts), end)
            repeated = len(title) + fresh - start if fresh > len(title) else 0
            yield self._window(text, np.concatenate([title, tokens[start:end]]), repeated)
            least = end - CONTEXT_TOKENS
            context = _last(sentence_starts, least, end - 1) or _last(word_starts, least - 8, least + 16)
            start = _last(new_starts, end, end) or context or end
            fresh = end

    def whole(self, text: str) -> Window:
        """Return the start of `text` as one window, for training examples that were cut to fit."""
        return self._window(text, self._tokens(text, self.sentences(text))[:MAX_TOKENS], 0)

    def _tokens(self, text: str, sentences: list[Span]) -> np.ndarray:
        """Return a row per token: id, shape, start, end, sentence, and whether it begins a word."""
        tokens = np.concatenate([np.zeros((0, 6), np.int32), *map(self._encode, _chunks(text))])
        points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        capital = _IS_CAPITAL[np.minimum(points, len(_IS_CAPITAL) - 1)]
        tokens[:, 4] = np.searchsorted([start for start, _ in sentences[1:]], tokens[:, 2], side="right")
        first = np.diff(tokens[:, 4], prepend=-1) > 0
        tokens[:, 1] = capital[tokens[:, 2]] + 2 * capital[tokens[:, 3] - 1] + 4 * first
        return tokens

    def _encode(self, chunk: tuple[int, str]) -> np.ndarray:
        shift, text = chunk
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        rows = np.empty((len(encoding), 6), np.int32)
        rows[:, 0] = encoding.ids
        rows[:, 2:4] = np.fromiter(chain.from_iterable(encoding.offsets), np.int32).reshape(-1, 2) + shift
        rows[:, 5] = np.diff(np.array(encoding.word_ids), prepend=-1) > 0
        return rows[rows[:, 2] < rows[:, 3]]

    def _window(self, text: str, tokens: np.ndarray, repeated: int) -> Window:
        rows = np.zeros((len(tokens) + 2, 6), np.int64)
        rows[1:-1] = tokens
        rows[[0, -1], 0] = self._markers
        rows[[0, 1, -1], 5] = 1
        return Window(text, rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4], rows[:, 5] > 0, repeated + 1)


def _new_starts(text: str, sentences: list[Span]) -> list[int]:
    """Return where paragraphs begin with a sentence that has no pronoun, and so needs nothing before it."""
    return [
        start for start, end in sentences[1:] if text[start - 1] in "\r\n" and not _PRONOUN.search(text, start, end)
    ]


def _last(positions: np.ndarray, least: int, most: int) -> int | None:
    """Return the last of the sorted positions from `least` to `most`."""
    index = np.searchsorted(positions, most, side="right") - 1
    return int(positions[index]) if index >= 0 and positions[index] >= least else None


def _chunks(text: str) -> Iterator[tuple[int, str]]:
    """Cut at spaces, since the tokenizer needs about a hundred bytes of memory per character."""
    start = 0
    while start < len(text):
        end = start + _CHUNK_CHARACTERS
        if end < len(text) and (space := text.rfind(" ", start + 1, end)) > 0:
            end = space
        yield start, text[start:end]
        start = end
