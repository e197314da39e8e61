"""Windows of different lengths as batches."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch


def padded(arrays: Sequence[np.ndarray], fill: float) -> torch.Tensor:
    """Stack arrays, padding their first dimension."""
    batch = np.full((len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(batch)


def by_budget(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group indices by size, so that a batch padded to its largest member stays within the budget."""
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
