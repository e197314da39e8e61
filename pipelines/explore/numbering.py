"""A number for each entity id. Over millions of ids, Arrow's `index_in` takes four times as long."""

import numpy as np
import pyarrow as pa

from factmill.models.resolution.name import ID_LENGTH

#: Where each eight bytes of an id start, and an odd number that spreads them over the high bits.
_WORDS = {0: 0x9E3779B97F4A7C15, 8: 0xBF58476D1CE4E5B9, ID_LENGTH - 8: 0x94D049BB133111EB}
#: Few enough ids for the processor's cache.
_ROWS = 1 << 15


class Numbering:
    """Numbers distinct ids from 0 by a 64-bit hash, so that their order plays no part."""

    def __init__(self, ids: pa.ChunkedArray) -> None:
        hashes = np.concatenate(list(map(_hashes, _slices(ids))))
        #: For each number, the position of its id.
        self.positions = np.argsort(hashes)
        self._hashes = hashes[self.positions]
        bits = len(ids).bit_length() + 1
        self._shift = 64 - bits
        # The least number of the hashes that start with each pattern of bits.
        sizes = np.bincount((self._hashes >> self._shift).view(np.int64), minlength=1 << bits)
        self._first = (np.cumsum(sizes) - sizes).astype(np.int32)

    def of(self, ids: pa.ChunkedArray) -> np.ndarray:
        """Return the number of each id, all of which must be among those that were numbered."""
        return np.concatenate([np.empty(0, np.int32), *(self._find(_hashes(part)) for part in _slices(ids))])

    def _find(self, hashes: np.ndarray) -> np.ndarray:
        numbers = self._first.take((hashes >> self._shift).view(np.int64))
        wrong = np.flatnonzero(self._hashes.take(numbers) != hashes)
        while len(wrong):
            numbers[wrong] += 1
            wrong = wrong[self._hashes.take(numbers[wrong]) != hashes[wrong]]
        return numbers


def _slices(ids: pa.ChunkedArray) -> list[pa.Array]:
    return [chunk[start : start + _ROWS] for chunk in ids.chunks for start in range(0, len(chunk), _ROWS)]


def _hashes(ids: pa.Array) -> np.ndarray:
    packed = ids.cast(pa.binary(ID_LENGTH))
    hashes = np.zeros(len(ids), np.uint64)
    for start, spread in _WORDS.items():
        offset = packed.offset * ID_LENGTH + start
        hashes += np.ndarray(len(ids), "<u8", packed.buffers()[1], offset, (ID_LENGTH,)) * np.uint64(spread)
    return hashes
