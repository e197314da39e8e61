"""The network in PyTorch: half precision on a GPU, batched by token budget."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import torch

from ..windows import WINDOW_TOKENS, Window
from .labels import Scores
from .network import Network
from .padding import by_budget, padded
from .reading import Finder, Mentions, mention_rows

_Read = tuple[Window, Mentions, Scores | None]
#: A pair of mentions takes about as much memory as a token does.
_PAIRS_PER_TOKEN = 2


class TorchRunner:
    """Runs one network, or several with the same tokenizer as an ensemble that averages their logits."""

    def __init__(self, networks: Sequence[Network], batch_tokens: int) -> None:
        self._networks = networks
        self._device = networks[0].embeddings.device
        self.batch_tokens = batch_tokens

    def run(self, windows: Iterable[Window], find: Finder) -> Iterator[_Read]:
        windows = iter(windows)
        while pool := list(islice(windows, 1 + 2 * self.batch_tokens // WINDOW_TOKENS)):
            yield from self._run_pool(pool, find)

    def _run_pool(self, pool: list[Window], find: Finder) -> list[_Read]:
        while True:
            try:
                read: dict[int, _Read] = {}
                for batch in by_budget([len(window.ids) for window in pool], self.batch_tokens):
                    read.update(zip(batch, self._run_batch([pool[index] for index in batch], find), strict=True))
                return [read[index] for index in range(len(pool))]
            except torch.OutOfMemoryError:
                if self.batch_tokens < WINDOW_TOKENS:
                    raise
                self.batch_tokens //= 2

    def _run_batch(self, windows: list[Window], find: Finder) -> list[_Read]:
        with torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=self._device.type == "cuda"):
            ids = padded([window.ids for window in windows], -1).to(self._device)
            shapes = padded([window.shapes for window in windows], 0).to(self._device)
            states, tags = zip(*(network.encode(ids, shapes) for network in self._networks), strict=True)
            found = [find(window, row) for window, row in zip(windows, _mean(tags), strict=True)]
            counts = [len(mentions.first) for mentions in found]
            scores: dict[int, Scores] = {}
            for rows in by_budget([count**2 + 1 for count in counts], _PAIRS_PER_TOKEN * self.batch_tokens):
                spans = padded([mention_rows(windows[row], found[row]) for row in rows], 0).to(self._device)
                outputs = [
                    network.relator(hidden[rows], ids[rows], spans)[:-1]
                    for network, hidden in zip(self._networks, states, strict=True)
                ]
                types, *pairs = map(_mean, zip(*outputs, strict=True))
                for place, row in enumerate(rows):
                    if count := counts[row]:
                        scores[row] = Scores(types[place, :count], *(part[place, :count, :count] for part in pairs))
        return [(window, found[row], scores.get(row)) for row, window in enumerate(windows)]


def _mean(tensors: Sequence[torch.Tensor]) -> np.ndarray:
    return torch.stack(list(tensors)).float().mean(0).cpu().numpy()
