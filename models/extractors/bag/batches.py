"""Bags as batches of tensors."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from factmill.models.nn.padding import padded

from .data import Bag
from .model import BagModel


class Batches(IterableDataset):
    """Endless batches of `count` bags, each of `size` sentences at most. A repeated sentence is encoded once."""

    def __init__(self, model: BagModel, bags: Sequence[Bag], size: int, count: int, seed: int) -> None:
        self.bags, self.size, self.count, self.seed, self.relations = bags, size, count, seed, list(model.schema)
        self.arrays = {each: model.reader.arrays(each) for each in {each for bag in bags for each in bag.sentences}}

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        worker = get_worker_info()
        random = Random(f"{self.seed} {worker.id if worker else 0}")
        while True:
            # Bags of about one length go together, so that little is padding, and so do a pair and its reverse.
            noise = {frozenset(bag.pair): random.uniform(0.8, 1.2) for bag in self.bags}
            bags = sorted(self.bags, key=lambda bag: self._length(bag) * noise[frozenset(bag.pair)])
            starts = range(0, len(bags), self.count)
            for start in random.sample(starts, len(starts)):
                yield self._batch(bags[start : start + self.count], random)

    def _length(self, bag: Bag) -> int:
        return max(len(self.arrays[each]["tokens"]) for each in bag.sentences)

    def _batch(self, bags: Sequence[Bag], random: Random) -> dict[str, Tensor]:
        chosen = [random.sample(bag.sentences, min(self.size, len(bag.sentences))) for bag in bags]
        rows = {each: row for row, each in enumerate(dict.fromkeys(each for some in chosen for each in some))}
        return {name: padded([self.arrays[each][name] for each in rows], -1) for name in ("tokens", "types")} | {
            "members": padded([np.array([rows[each] for each in some]) for some in chosen], -1),
            "labels": torch.tensor([[id in bag.relations for id in self.relations] for bag in bags]).float(),
        }
