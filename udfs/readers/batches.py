"""The readers as Spark's workers run them: Arrow batches in, Arrow batches out."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import pyarrow as pa

from factmill.conf.settings import ReadSettings

from .documents import finish, located, split
from .formats.records import table_rows
from .formats.tables import batch_records
from .inputs import InputFile
from .rows import MB, ReadError, Row

Batches = Iterable[pa.RecordBatch]
FileReader = Callable[[InputFile, Iterator[bytes] | None], Iterable[tuple]]
_ROWS = pa.schema([(name, pa.string()) for name in Row._fields])
_BATCH_ROWS, _BATCH_TEXT = 2048, 2 * MB


def split_file(file: InputFile, blocks: Iterator[bytes] | None, settings: ReadSettings) -> Iterator[Row]:
    """Yield a file's rows for `finish_batches`. One that may be past the limit is settled here, and not shuffled."""
    limit = settings.max_document_mb * MB
    for row in split(file, settings, blocks):
        yield from finish([row], settings) if len(row.text or "") > limit else [row]


def read_file(file: InputFile, blocks: Iterator[bytes] | None, settings: ReadSettings) -> Iterator[Row]:
    """Yield a file's finished rows."""
    return finish(split(file, settings, blocks), settings)


def finish_batches(batches: Batches, settings: ReadSettings) -> Batches:
    """Finish the rows of `split_file`."""
    return _batched(finish((Row(*values) for values in _tuples(batches)), settings), _ROWS)


def delta_batches(batches: Batches, file: InputFile, settings: ReadSettings) -> Batches:
    """Return the rows for the records that Spark scanned in a Delta table, which has no order to number them by."""
    rows = (row._replace(position="a row") for row in table_rows(batch_records(batches), settings))
    return _batched(finish((located(row, file) for row in rows), settings), _ROWS)


def local_files(shares: list[list[InputFile]], read: FileReader, schema: pa.Schema, batches: Batches) -> Batches:
    """Read the shares of files whose numbers are in `batches`."""
    return _batched((row for (task,) in _tuples(batches) for file in shares[task] for row in read(file, None)), schema)


def remote_files(shares: list[list[InputFile]], read: FileReader, schema: pa.Schema, batches: Batches) -> Batches:
    """Read files that arrive block by block, as `pipelines.hadoop.read_blocks` gives them."""
    files = groupby(_tuples(batches), key=lambda block: block[:2])
    return _batched((row for (task, at), blocks in files for row in read(shares[task][at], _bytes(blocks))), schema)


def _bytes(blocks: Iterable[tuple]) -> Iterator[bytes]:
    for _, _, data, error in blocks:
        if error:
            raise ReadError(error.strip().partition("\n")[0])
        if data:
            yield data


def _tuples(batches: Batches) -> Iterator[tuple]:
    for batch in batches:
        for start in range(0, batch.num_rows, 256):
            yield from zip(*(column.to_pylist() for column in batch.slice(start, 256).columns), strict=True)


def _batched(rows: Iterable[tuple], schema: pa.Schema) -> Batches:
    def batch() -> pa.RecordBatch:
        return pa.record_batch([*zip(*held, strict=True)], schema=schema)

    held: list[tuple] = []
    size = 0
    for row in rows:
        held.append(row)
        size += len(getattr(row, "text", None) or "")
        if len(held) == _BATCH_ROWS or size > _BATCH_TEXT:
            yield batch()
            held, size = [], 0
    if held:
        yield batch()
