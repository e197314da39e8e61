"""One task of the model: Arrow batches of texts in, rows of the evidence table out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
from pyspark import Accumulator, SparkFiles, TaskContext

from ..conf.settings import ModelSettings
from ..models.records import Document, Evidence
from .extraction import extract_documents

_ROWS_PER_BATCH = 8192
_NO_RECORD = (None,) * (len(Evidence._fields) + 1)


@dataclass(frozen=True)
class ModelTask:
    #: An absolute path, or the name of an archive that Spark has unpacked on each executor.
    model: str
    settings: ModelSettings
    #: The `model` and the `run` of each row, and the rows' schema.
    key: str
    run: int
    schema: pa.Schema
    #: Counts for the driver's progress line. A task that is run again adds to them again.
    texts: Accumulator
    size: Accumulator
    failed: Accumulator

    def __call__(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rows = self._rows(batches)
        while chunk := list(islice(rows, _ROWS_PER_BATCH)):
            yield pa.record_batch(list(zip(*chunk, strict=True)), schema=self.schema)

    def _rows(self, batches: Iterable[pa.RecordBatch]) -> Iterator[tuple]:
        context = TaskContext.get()
        assert context is not None
        gpu = context.resources().get("gpu")
        path = Path(SparkFiles.getRootDirectory(), self.model)
        seen: set[str] = set()
        for batch in batches:
            # Copies of one text share a hash, and so a task.
            texts = {row["hash"]: row for row in batch.to_pylist() if row["hash"] not in seen}
            seen.update(texts)
            documents = [Document(hash, row["text"], row["title"] or "") for hash, row in texts.items()]
            card = gpu.addresses[0] if gpu else None
            results = extract_documents(path, documents, self.settings, context.cpus(), card, False)
            for hash, result in zip(texts, results, strict=True):
                error, records = (result, []) if isinstance(result, str) else (None, result)
                yield (hash, self.key, self.run, error, *_NO_RECORD)
                yield from ((hash, self.key, self.run, None, *record, *_NO_RECORD[len(record) :]) for record in records)
                self.texts.add(1)
                self.size.add(texts[hash]["size"])
                self.failed.add(error is not None)
