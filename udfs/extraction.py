"""Runs a model over a batch of documents."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from factmill.conf.settings import ModelSettings
from factmill.models.folder import find_model
from factmill.models.records import Document, Evidence, Extractor


def extract_documents(
    model_path: Path,
    documents: Sequence[Document],
    settings: ModelSettings,
    threads: int,
    gpu: str | None,
    pooled: bool = True,
) -> list[list[Evidence] | str]:
    """Return each document's evidence, or the reason why the model failed on it.

    Unless `pooled`, an architecture that pools gives `Encoded` records, to be pooled with other documents'.
    """
    extractor = worker_model(model_path, threads, gpu, settings.gpu_batch_tokens)
    return _extract(extractor if pooled else getattr(extractor, "unpooled", extractor), documents, settings.floor)


@lru_cache(maxsize=1)
def worker_model(path: Path, threads: int, gpu: str | None, gpu_batch_tokens: int) -> Extractor:
    """Load a model once per process."""
    return find_model(path).load(threads, gpu, gpu_batch_tokens)


def _extract(extractor: Extractor, documents: Sequence[Document], floor: float) -> list[list[Evidence] | str]:
    try:
        return list(extractor.extract(documents, floor))
    except Exception as error:
        if len(documents) > 1:
            return [result for document in documents for result in _extract(extractor, [document], floor)]
        # A model that fails on any text is a broken worker, not a bad document.
        extractor.extract([Document("", "Ada Quill was born in Leeds.")], floor)
        return [f"the model failed: {type(error).__name__}: {str(error).partition(chr(10))[0]}"]
