"""Evidence records from documents, without Spark."""

import os
import signal
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from factmill.conf.flags import ReadFlags, with_flags
from factmill.conf.settings import ModelSettings, Settings
from factmill.models.folder import find_model
from factmill.models.records import Document, Evidence

from .extraction import extract_documents, worker_model
from .objects import given_documents
from .parts import cut, moved

if TYPE_CHECKING:
    import pandas as pd

#: The text in one unit of work on a processor, and on a GPU.
_BATCH_CHARACTERS = {False: 4_000, True: 1_000_000}
#: Threads start at once but share the interpreter's lock, so after this much text each core gets a process.
_THREADED_CHARACTERS = 200_000
#: A process with no work ends after this long, as it must if its parent was killed.
_IDLE_SECONDS = 30


class Prediction(NamedTuple):
    document: Document
    #: Evidence records, as `load` reads them.
    records: list[dict[str, Any]]
    #: Why the model failed on the document, if it did.
    problem: str | None


class _Part(NamedTuple):
    document: Document
    start: int
    end: int


_Result = tuple[_Part, list[Evidence] | str]


def predict(
    documents: "str | Iterable[str | Document | Mapping[str, Any]] | pd.DataFrame",
    model: str | Path | None = None,
    min_confidence: float | None = None,
    gpu: str | None = None,
    *,
    settings: Settings | None = None,
    **columns: Unpack[ReadFlags],
) -> list[dict[str, Any]]:
    """Return the evidence records in a text; in several texts, `Document`s or records; or in a pandas frame.

    A document without an id has its position for one, or in a frame its index.
    """
    settings = with_flags(settings, {"min_confidence": min_confidence, **columns})
    records = []
    for prediction in predictions(given_documents(documents, settings.read), model, settings, gpu):
        if prediction.problem:
            raise ValueError(f"Document {prediction.document.id}: {prediction.problem}")
        records += prediction.records
    return records


def predictions(
    documents: Iterable[Document], model: str | Path | None, settings: Settings, gpu: str | None = None
) -> Iterator[Prediction]:
    """Yield each document's result in order, reading only a little ahead."""
    folder = find_model(model)
    wanted = replace(settings.model, floor=folder.threshold_for(settings))
    parts = (_Part(document, *span) for document in documents for span in cut(document.text))
    records: list[dict[str, Any]] = []
    problem = None
    for (document, start, end), result in _read(parts, folder.bundle(), wanted, gpu):
        if isinstance(result, str):
            problem = result
        else:
            records += (_record(document, moved(each, start)) for each in result)
        if end == len(document.text):
            yield Prediction(document, [] if problem else records, problem)
            records, problem = [], None


def _read(parts: Iterable[_Part], path: Path, wanted: ModelSettings, gpu: str | None) -> Iterator[_Result]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    batches = _batches(parts, _BATCH_CHARACTERS[gpu is not None])
    first = list(islice(batches, 2))
    # A window per core is faster than every core on one window, unless there is only one document to read.
    workers, threads = (1, cores) if len(first) < 2 else (min(cores, 2) if gpu else cores, 1)
    worker_model(path, threads, gpu, wanted.gpu_batch_tokens)

    pending: deque[tuple[list[_Part], Future]] = deque()
    with ExitStack() as stack:
        pool: Executor = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)
        read = 0
        for batch in chain(first, batches):
            if read > _THREADED_CHARACTERS and isinstance(pool, ThreadPoolExecutor) and workers > 1 and gpu is None:
                pool = _processes(workers, stack)
            texts = [document._replace(text=document.text[start:end]) for document, start, end in batch]
            read += sum(len(each.text) for each in texts)
            pending.append((batch, pool.submit(extract_documents, path, texts, wanted, threads, gpu)))
            while pending and (pending[0][1].done() or len(pending) > 16 * workers):
                oldest, future = pending.popleft()
                yield from zip(oldest, future.result(), strict=True)
        for batch, future in pending:
            yield from zip(batch, future.result(), strict=True)


def _processes(count: int, stack: ExitStack) -> Executor:
    """Unlike the standard library's, these neither fork the model nor run the caller's script again."""
    from loky import ProcessPoolExecutor

    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, **deaf)
    stack.callback(pool.shutdown, kill_workers=True)
    return pool


def _batches(parts: Iterable[_Part], characters: int) -> Iterator[list[_Part]]:
    batch, size = [], 0
    for part in parts:
        batch.append(part)
        size += part.end - part.start
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _record(document: Document, evidence: Evidence) -> dict[str, Any]:
    spans = {"head_span": list(evidence.head_span), "tail_span": list(evidence.tail_span)}
    return {
        "document": document.id,
        **evidence._asdict(),
        **spans,
        "qualifiers": evidence.qualifiers or {},
        "sentence_spans": [*map(list, evidence.sentence_spans)],
    }
