"""Names as 64-bit keys, and the places in a text that may hold one.

A name is a run of tokens: words, and single marks. Its key ignores white space, accents, the style of quotes and
dashes, and letter case, except for whether its first and last tokens have a capital and whether it is an acronym.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from factmill.models.resolution.spelling import fold

#: Longer names are not looked for.
MAX_TOKENS = 24
_ACRONYM_LETTERS = 4
_SPACE, _MARK, _LETTER = range(3)
#: Added to a run's hash: its case, or that it only begins a name.
_CASES, _PREFIX = np.arange(1, 6, dtype=np.uint64), np.uint64(6)
_POWERS = np.cumprod(np.full(64, 0x9E3779B97F4A7C15, np.uint64))
#: These begin too many sentences to be taken for names, although songs and films bear them.
FUNCTION_WORDS = frozenset(
    """about after all also although among an and another any as at because before between both but by despite during
    each following for from he her here his how however if in is it its later many more most my no not now of on once
    one or other our over several she since so some such that the their then there these they this those though through
    to today two under until upon was we what when where which while who with yes you""".split()
)


class Tokens(NamedTuple):
    """Arrays with one entry per token of some texts."""

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    hash: np.ndarray
    capital: np.ndarray
    acronym: np.ndarray


class Sieve:
    """A Bloom filter of the names and their beginnings. It lets a few wrong keys through, and loses no right one."""

    def __init__(self, words: np.ndarray) -> None:
        self.words = words

    @classmethod
    def empty(cls, size: int) -> "Sieve":
        return cls(np.zeros(size, np.uint64))

    def add(self, keys: np.ndarray) -> None:
        np.bitwise_or.at(self.words, *self._bits(keys))

    def holds(self, keys: np.ndarray) -> np.ndarray:
        places, bits = self._bits(keys)
        return self.words[places] & bits == bits

    def _bits(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys = _mixed(keys.view(np.uint64))
        bits = np.bitwise_or.reduce([np.uint64(1) << (keys >> shift & 63) for shift in (40, 46, 52, 58)])
        return (keys % len(self.words)).astype(np.int64), bits


def name_keys(names: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the names' keys as (index of the name, key), and the keys of their beginnings.

    A name without capitals has a key for each way to write it.
    """
    tokens = tokenize(names)
    counts = np.bincount(tokens.text, minlength=len(names))
    is_usable = [len(name) > 1 and (name.isupper() or name.lower() not in FUNCTION_WORDS) for name in names]
    owners = np.flatnonzero((counts > 0) & (counts <= MAX_TOKENS) & np.array(is_usable, bool))
    first, counts = (np.cumsum(counts) - counts)[owners], counts[owners]
    hashes, prefixes = tokens.hash[first], [np.zeros(0, np.uint64)]
    for length in range(1, counts.max(initial=0)):
        longer = np.flatnonzero(counts > length)
        prefixes.append(hashes[longer] + _PREFIX)
        hashes[longer] = _extended(hashes[longer], tokens.hash[first[longer] + length])
    is_lower = np.array([names[owner].islower() for owner in owners.tolist()], bool)
    rows, cases = np.nonzero(is_lower[:, None] | (_case(tokens, first, first + counts - 1)[:, None] == _CASES))
    return owners[rows], (hashes[rows] + _CASES[cases]).view(np.int64), np.concatenate(prefixes)


def candidates(texts: Sequence[str], sieve: Sieve) -> tuple[np.ndarray, ...]:
    """Return the text, start, end and key of each run of tokens that may be a name, ordered by text."""
    tokens = tokenize(texts)
    owner = np.append(tokens.text, -1)
    first, hashes, found = np.arange(len(tokens.hash)), tokens.hash, []
    for length in range(MAX_TOKENS):
        last = first + length
        keys = hashes + _case(tokens, first, last)
        hit = sieve.holds(keys)
        found.append((owner[first[hit]], tokens.start[first[hit]], tokens.end[last[hit]], keys[hit].view(np.int64)))
        goes_on = (owner[last + 1] == owner[first]) & sieve.holds(hashes + _PREFIX)
        first, hashes = first[goes_on], _extended(hashes[goes_on], tokens.hash[last[goes_on] + 1])
        if not len(first):
            break
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return tuple(column[order] for column in columns)


def tokenize(texts: Sequence[str]) -> Tokens:
    points = np.frombuffer(f" {' '.join(texts)} ".encode("utf-32-le", "replace"), np.uint32)
    kinds, values, capitals = (table[np.minimum(points, len(table) - 1)] for table in _tables())
    joined = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
    start = np.flatnonzero((kinds[1:] != _SPACE) & ~joined) + 1
    end = np.flatnonzero((kinds[:-1] != _SPACE) & ~joined) + 1
    # Characters that fold to nothing, such as a separate accent, take no place in their word.
    places = np.cumsum(values != 0)
    places -= np.repeat(np.append(0, places[start - 1]), np.diff(start, prepend=0, append=len(points)))
    sums = np.cumsum(values * _POWERS[places & 63])
    origins = np.cumsum([1, *(len(text) + 1 for text in texts)])
    text = np.searchsorted(origins, start, side="right") - 1
    acronym = capitals[start] & capitals[end - 1] & (end - start <= _ACRONYM_LETTERS)
    hashes = _mixed(sums[end - 1] - sums[start - 1])
    return Tokens(text, start - origins[text], end - origins[text], hashes, capitals[start], acronym)


@cache
def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each character's kind, the hash of its folded form, and whether it is a capital."""
    letters = [chr(point) for point in range(0x3100)]
    # Past these come East Asian scripts, symbols and emoji, each of which is a token by itself.
    kinds, values = np.full(0x20000, _MARK, np.uint8), np.arange(0x20000, dtype=np.uint64)
    capitals = np.zeros(0x20000, bool)
    for point, letter in enumerate(letters):
        is_letter = unicodedata.category(letter)[0] in "LNM" or letter == "\N{SOFT HYPHEN}"
        kinds[point] = _SPACE if letter.isspace() else _LETTER if is_letter else _MARK
        values[point] = int.from_bytes(fold(letter).encode()[:8]) * (not letter.isspace())
        capitals[point] = letter.isupper()
    return kinds, _mixed(values), capitals


def _case(tokens: Tokens, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    return _CASES[2 * tokens.capital[first] + tokens.capital[last] + (tokens.acronym[first] & (first == last))]


def _extended(hashes: np.ndarray, following: np.ndarray) -> np.ndarray:
    return _mixed(hashes * _POWERS[0] + following)


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser, which leaves 0 as it is."""
    values = (values ^ values >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> 27) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> 31
