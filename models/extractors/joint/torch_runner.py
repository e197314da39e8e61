"""The network in PyTorch: half precision on a GPU, batched by token budget."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from factmill.conf.schema import TYPES
from factmill.models.nn.padding import by_budget, padded
from factmill.models.text.windows import WINDOW_TOKENS, Window

from .labels import Details, Scores, detailer_inputs
from .network import Network
from .reading import Finder, Mentions, mention_rows

_Read = tuple[Window, Mentions, Scores | None]
#: A pair of mentions takes about as much memory as a token does.
_PAIRS_PER_TOKEN = 2


class TorchRunner:
    def __init__(self, network: Network, batch_tokens: int) -> None:
        self._network = network
        self._device = network.embeddings.device
        self.batch_tokens = batch_tokens

    def run(self, windows: Iterable[Window], find: Finder) -> Iterator[_Read]:
        """While the card encodes a batch, as many later windows are tokenised, and as many earlier ones yielded.

        That takes no thread, which would wait for the interpreter's lock before each kernel: CUDA's calls only queue.
        """
        windows = iter(windows)
        coming = list(islice(windows, 1 + 2 * self.batch_tokens // WINDOW_TOKENS))
        done: Iterator[_Read] = iter(())
        while pool := coming:
            coming, read = [], dict[int, _Read]()
            while left := [index for index in range(len(pool)) if index not in read]:
                places = next(by_budget([len(pool[index].ids) for index in left], self.batch_tokens))
                batch = {left[place]: pool[left[place]] for place in places}
                with self._halving():
                    # Nothing else holds the tensors, so they are freed before the next batch or the next try.
                    encoded = [self._encode([*batch.values()])]
                    coming += islice(windows, len(batch))
                    yield from islice(done, len(batch))
                    read.update(zip(batch, self._relate([*batch.values()], find, *encoded.pop()), strict=True))
            yield from done
            done = map(read.pop, range(len(pool)))
        yield from done

    @contextmanager
    def _halving(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError:
            if self.batch_tokens < WINDOW_TOKENS:
                raise
            self.batch_tokens //= 2

    @contextmanager
    def _inference(self) -> Iterator[None]:
        with torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=self._device.type == "cuda"):
            yield

    def _encode(self, windows: list[Window]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the ids, the hidden states and the tags, which a GPU has yet to work out."""
        with self._inference():
            ids = padded([window.ids for window in windows], -1).to(self._device)
            shapes = padded([window.shapes for window in windows], 0).to(self._device)
            return ids, *self._network.encode(ids, shapes)

    def _relate(self, windows: list[Window], find: Finder, ids: Tensor, hidden: Tensor, tags: Tensor) -> list[_Read]:
        with self._inference():
            found = [find(window, row) for window, row in zip(windows, _array(tags), strict=True)]
            counts = [len(mentions.first) for mentions in found]
            scores: dict[int, Scores] = {}
            for rows in by_budget([count**2 + 1 for count in counts], _PAIRS_PER_TOKEN * self.batch_tokens):
                spans = padded([mention_rows(windows[row], found[row]) for row in rows], 0).to(self._device)
                *logits, pairs = self._network.relator(hidden[rows], ids[rows], spans)
                types, *by_pair = map(_array, logits)
                for place, row in enumerate(rows):
                    if count := counts[row]:
                        links, holds, stated, status = (part[place, :count, :count] for part in by_pair)
                        detail = partial(self._detail, pairs[place])
                        built_in, own = np.split(types[place, :count], [len(TYPES)], -1)
                        scores[row] = Scores(built_in, links, holds, stated, status, detail, own)
        return [(window, found[row], scores.get(row)) for row, window in enumerate(windows)]

    def _detail(self, pairs: Tensor, *chosen: np.ndarray) -> Details:
        with self._inference():
            inputs = detailer_inputs(pairs, *(torch.from_numpy(each).to(self._device) for each in chosen))
            return Details(*map(_array, self._network.detailer(*inputs)))


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.float().cpu().numpy()
