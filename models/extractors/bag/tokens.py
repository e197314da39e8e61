"""Word vectors, and a sentence as the tokens that an encoder reads."""

import io
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from factmill.conf.errors import UsageError
from factmill.conf.schema import BASIC_TYPES, FINER_TYPES
from factmill.conf.text import decode_lines
from factmill.models.nn.base import plain

from .data import Instance

#: Of a longer sentence, the tokens nearest to the head and the tail are read.
MAX_TOKENS = 100
#: Distances from the head and the tail are clipped to this.
REACH = 40
#: A token's role: plain, in the head or in the tail, or the marker before or after either.
PLAIN, HEAD, TAIL, OPEN_HEAD, OPEN_TAIL, CLOSE_HEAD, CLOSE_TAIL = range(7)
_UNKNOWN = "[UNK]"


def read_glove(path: Path) -> tuple[Tokenizer, np.ndarray]:
    """Return a tokenizer for the words of a GloVe or word2vec text file, and their vectors."""
    words, rows = {_UNKNOWN: 0}, list[np.ndarray]()
    try:
        with io.BufferedReader(io.FileIO(path)) as file:
            for number, line in enumerate(decode_lines(file), 1):
                fields = line.rstrip().split(" ")
                if len(fields) > 2 or (rows and line.strip()):
                    width = len(rows[0]) if rows else len(fields) - 1
                    if len(fields) <= width:
                        raise ValueError(f"line {number} is shorter than the first")
                    if words.setdefault(" ".join(fields[:-width]), len(words)) > len(rows):
                        rows.append(np.array(fields[-width:], np.float16))
        vectors = np.stack([np.mean(rows, 0, np.float32).astype(np.float16), *rows] if rows else [])
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error)[:80] if rows else "it holds none"
        raise UsageError(f"Cannot read vectors from {path}: {cause}. Give a word and its numbers a line.") from error
    tokenizer = Tokenizer(models.WordLevel(words, _UNKNOWN))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase="The" not in words)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer, vectors


class Reader:
    def __init__(self, tokenizer: Tokenizer, simplify: bool, markers: bool) -> None:
        self._tokenizer, self._simplify = plain(tokenizer), simplify
        self._ends = tokenizer.encode("").ids if markers else None

    def arrays(self, instance: Instance) -> dict[str, np.ndarray]:
        """Return `tokens`, a row each of id, role and distances from the head and the tail, and the two `types`."""
        types = [BASIC_TYPES.index(FINER_TYPES.get(name, name)) for name in instance.types or ("Other", "Other")]
        return {"tokens": self._tokens(instance), "types": np.array(types)}

    def _tokens(self, instance: Instance) -> np.ndarray:
        encoding = self._tokenizer.encode(instance.text, add_special_tokens=False)
        ids, offsets = np.array(encoding.ids or [0]), np.array(encoding.offsets or [(0, 0)])
        inside = np.stack([_within(offsets, [instance.head]), _within(offsets, [instance.tail])])
        for row, (start, _) in zip(inside, (instance.head, instance.tail), strict=True):
            # A mention of characters that the tokenizer drops is taken to be its neighbour.
            row[np.abs(offsets[:, 0] - start).argmin()] |= not row.any()
        if self._simplify and instance.kept:
            kept = _within(offsets, instance.kept) | inside.any(0)
            ids, inside = ids[kept], inside[:, kept]
        gaps = np.stack([_distances(row) for row in inside])
        # Depth into a mention counts too, so that a very long one cannot crowd out the other.
        nearness = np.abs(gaps).min(0) + np.where(inside, inside.cumsum(1) - 1, len(ids)).min(0) * inside.any(0)
        nearest = np.sort(np.argsort(nearness, kind="stable")[:MAX_TOKENS])
        roles = np.where(inside[0], HEAD, np.where(inside[1], TAIL, PLAIN))
        tokens = np.stack([ids, roles, *gaps.clip(-REACH, REACH)], 1)[nearest]
        return tokens if self._ends is None else self._marked(tokens)

    def _marked(self, tokens: np.ndarray) -> np.ndarray:
        assert self._ends is not None
        head, tail = (np.flatnonzero(tokens[:, column] == 0) for column in (2, 3))
        places = [0, head[-1] + 1, tail[-1] + 1, head[0], tail[0], len(tokens)]
        rows = np.zeros((6, 4), tokens.dtype)
        rows[[0, -1], 0], rows[1:-1, 1] = self._ends, (CLOSE_HEAD, CLOSE_TAIL, OPEN_HEAD, OPEN_TAIL)
        return np.insert(tokens, places, rows, 0)


def _within(offsets: np.ndarray, spans: object) -> np.ndarray:
    starts, ends = np.array(spans).T
    return ((offsets[:, :1] < ends) & (offsets[:, 1:] > starts)).any(1)


def _distances(inside: np.ndarray) -> np.ndarray:
    places, mention = np.arange(len(inside)), np.flatnonzero(inside)
    return places - places.clip(mention[0], mention[-1])
