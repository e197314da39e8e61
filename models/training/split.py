"""Keeps a part of the examples back for validation."""

import zlib
from collections.abc import Sequence

from .examples import Example

#: A tenth of fewer examples than this would say little about a model, and be missed in training.
_LEAST_EXAMPLES = 200
_MOST_KEPT_BACK = 2000


def split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Return the examples to train on, and about a tenth for validation. Equal texts or pairs stay together."""
    if len(examples) < _LEAST_EXAMPLES:
        return list(examples), []
    one_in = max(10, len(examples) // _MOST_KEPT_BACK)
    parts: tuple[list[Example], list[Example]] = [], []
    for example in examples:
        key = "\t".join(sorted(example.pair)) if example.pair else example.text
        parts[zlib.crc32(key.encode(errors="replace")) % one_in == 0].append(example)
    return parts if parts[0] else (parts[1], [])
