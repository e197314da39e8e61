"""The network in int8 on a processor."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from safetensors.numpy import load_file

from factmill.models.nn.base import EMBEDDINGS
from factmill.models.nn.onnx import open_session
from factmill.models.text.windows import Window

from .labels import Scores
from .reading import Finder, Mentions, mention_rows


class OnnxRunner:
    """Runs one window per call. int8 takes one scale per call, so in a batch a window would depend on the others."""

    def __init__(self, bundle: Path, threads: int) -> None:
        self._embeddings = load_file(bundle / EMBEDDINGS)["embeddings"]
        self._encoder = open_session(bundle / "encoder.int8.onnx", threads)
        self._relator = open_session(bundle / "relator.int8.onnx", threads)

    def run(self, windows: Iterable[Window], find: Finder) -> Iterator[tuple[Window, Mentions, Scores | None]]:
        for window in windows:
            ids = window.ids[None]
            hidden, tags = self._encoder.run(None, {"vectors": self._embeddings[ids], "shapes": window.shapes[None]})
            mentions = find(window, tags[0])
            scores = None
            if len(mentions.first):
                inputs = {"hidden": hidden, "ids": ids, "spans": mention_rows(window, mentions)[None]}
                scores = Scores(*(output[0] for output in self._relator.run(Scores._fields, inputs)))
            yield window, mentions, scores
