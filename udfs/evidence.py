"""One task of the model: Arrow batches of `tables.PARTS` in, rows of the evidence table out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
from pyspark import Accumulator, SparkFiles, TaskContext

from ..conf.settings import ModelSettings
from ..models.records import Document, Evidence
from .extraction import extract_documents
from .parts import moved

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
        seen: set[tuple[str, int]] = set()
        for batch in batches:
            # Copies of one text share a hash, and so a task.
            parts = {key: row for row in batch.to_pylist() if (key := (row["hash"], row["part"])) not in seen}
            seen.update(parts)
            documents = [Document(row["hash"], row["text"], row["title"] or "") for row in parts.values()]
            card = gpu.addresses[0] if gpu else None
            results = extract_documents(path, documents, self.settings, context.cpus(), card, False)
            for row, result in zip(parts.values(), results, strict=True):
                error, records = (result, []) if isinstance(result, str) else (None, result)
                whose, start = (row["hash"], self.key, self.run), row["start"]
                if error or not start:
                    yield (*whose, error, *_NO_RECORD)
                for record in records:
                    yield (*whose, None, *moved(record, start), *_NO_RECORD[len(record) :])
                self.texts.add(not start)
                self.size.add(row["size"])
                self.failed.add(error is not None)
