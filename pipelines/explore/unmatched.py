"""The rows that one Arrow table has and another lacks.

Arrow has no function that hashes a row, and its joins and groupings take several times as long over millions of them.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

#: Few enough rows for the processor's cache.
_ROWS = 1 << 15
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


def only_in(rows: pa.Table, others: pa.Table, columns: Sequence[str]) -> tuple[pa.Table, pa.Table]:
    """Return the rows of each table whose values of these columns the other lacks, by a 64-bit hash. Nulls match."""
    own, other = _hashes(rows.select(columns)), _hashes(others.select(columns))
    own_sorted, other_sorted = np.sort(own), np.sort(other)
    return (
        rows.filter(pc.is_in(own, _missing(own_sorted, other_sorted))),
        others.filter(pc.is_in(other, _missing(other_sorted, own_sorted))),
    )


def _missing(values: np.ndarray, among: np.ndarray) -> pa.Array:
    """Return those of some sorted values that other sorted values lack."""
    return pa.array(values[among.take(among.searchsorted(values), mode="clip") != values] if len(among) else values)


def _hashes(rows: pa.Table) -> np.ndarray:
    parts = [np.empty(0, np.uint64)]
    for batch in filter(len, rows.to_batches(_ROWS)):
        hashes = np.zeros(len(batch), np.uint64)
        for column in batch.columns:
            # Each value is mixed in after a mark of whether it is there, so a null is no empty text and no zero.
            hashes = _mixed(hashes + np.uint64(1) + column.is_valid().to_numpy(zero_copy_only=False))
            if pa.types.is_string(column.type):
                hashes = _with_texts(hashes, column.fill_null(""))
            else:
                hashes = _mixed(hashes ^ column.cast(pa.float64()).fill_null(0).to_numpy().view(np.uint64))
        parts.append(hashes)
    return np.concatenate(parts)


def _with_texts(hashes: np.ndarray, texts: pa.Array) -> np.ndarray:
    """Mix in each text's length, and then its bytes, eight at a time."""
    _, offsets_buffer, data = texts.buffers()
    offsets = np.frombuffer(offsets_buffer, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64)
    padded = bytes(memoryview(data or b"")[offsets[0] : offsets[-1]]) + bytes(8)
    word_at = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    starts, sizes = offsets[:-1] - offsets[0], np.diff(offsets)
    hashes = _mixed(hashes ^ sizes.astype(np.uint64))
    unread, done = np.flatnonzero(sizes), 0
    while len(unread):
        left = sizes[unread] - done
        words = word_at[starts[unread] + done] & _FIRST_BYTES[np.minimum(left, 8)]
        hashes[unread] = _mixed(hashes[unread] ^ words)
        unread, done = unread[left > 8], done + 8
    return hashes


def _mixed(values: np.ndarray) -> np.ndarray:
    """Return SplitMix64's finaliser of each value, in which every bit depends on every other."""
    values = (values ^ (values >> 30)) * 0xBF58476D1CE4E5B9
    values = (values ^ (values >> 27)) * 0x94D049BB133111EB
    return values ^ (values >> 31)
