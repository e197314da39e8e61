"""One task of the model: Arrow batches of `tables.PARTS` in, rows of the evidence table out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import Accumulator, SparkFiles, TaskContext

from factmill.conf.settings import ModelSettings
from factmill.models.records import Document, Encoded

from .extraction import extract_documents
from .parts import moved

_ROWS_PER_BATCH = 8192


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
            yield pa.RecordBatch.from_pylist(chunk, self.schema)

    def _rows(self, batches: Iterable[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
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
                whose, start = {"hash": row["hash"], "model": self.key, "run": self.run}, row["start"]
                if error or not start:
                    yield whose | {"error": error}
                for record in records:
                    evidence, encoding = record if isinstance(record, Encoded) else (record, None)
                    yield whose | moved(evidence, start).stored() | {"encoding": encoding}
                self.texts.add(not start)
                self.size.add(row["size"])
                self.failed.add(error is not None)
