"""The network in int8 on a processor."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from factmill.conf.schema import TYPES
from factmill.models.nn.base import EMBEDDINGS
from factmill.models.nn.onnx import open_session
from factmill.models.text.windows import Window

from .labels import DETAILER_INPUTS, RELATOR_OUTPUTS, Details, Scores, detailer_inputs
from .reading import Finder, Mentions, mention_rows


class OnnxRunner:
    """Runs one window per call. int8 takes one scale per call, so in a batch a window would depend on the others."""

    def __init__(self, bundle: Path, threads: int) -> None:
        self._embeddings = load_file(bundle / EMBEDDINGS)["embeddings"]
        self._encoder = open_session(bundle / "encoder.int8.onnx", threads)
        self._relator = open_session(bundle / "relator.int8.onnx", threads)
        detailer = bundle / "detailer.float32.onnx"
        self._detailer = open_session(detailer, threads) if detailer.exists() else None

    def run(self, windows: Iterable[Window], find: Finder) -> Iterator[tuple[Window, Mentions, Scores | None]]:
        for window in windows:
            ids = window.ids[None]
            hidden, tags = self._encoder.run(None, {"vectors": self._embeddings[ids], "shapes": window.shapes[None]})
            mentions = find(window, tags[0])
            scores = None
            if len(mentions.first):
                inputs = {"hidden": hidden, "ids": ids, "spans": mention_rows(window, mentions)[None]}
                types, *logits, pairs = (output[0] for output in self._relator.run(RELATOR_OUTPUTS, inputs))
                scores = Scores(_with_every_type(types[:, : len(TYPES)]), *logits)._replace(
                    own_types=types[:, len(TYPES) :]
                )
                if self._detailer:
                    scores = scores._replace(detail=partial(self._detail, pairs))
            yield window, mentions, scores

    def _detail(self, pairs: np.ndarray, *chosen: np.ndarray) -> Details:
        assert self._detailer is not None
        inputs = dict(zip(DETAILER_INPUTS, detailer_inputs(pairs, *chosen), strict=True))
        return Details(*self._detailer.run(None, inputs))


def _with_every_type(logits: np.ndarray) -> np.ndarray:
    """A format 1 model knows only the basic types."""
    missing = len(TYPES) - logits.shape[1]
    return np.pad(logits, ((0, 0), (0, missing)), constant_values=-50.0) if missing else logits
