"""The readers as Spark's workers run them: Arrow batches in, Arrow batches out."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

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


def local_files(read: FileReader, schema: pa.Schema, batches: Batches) -> Batches:
    """Read the files that are pickled in `batches`."""
    return _batched((row for (file,) in _tuples(batches) for row in read(pickle.loads(file), None)), schema)


def remote_files(read: FileReader, schema: pa.Schema, batches: Batches) -> Batches:
    """Read files that arrive block by block, as `pipelines.runtime.hadoop.read_blocks` gives them."""

    def rows() -> Iterator[tuple]:
        for _, blocks in groupby(_tuples(batches), key=lambda block: block[0]):
            first = next(blocks)
            yield from read(pickle.loads(first[1]), _bytes(chain([first], blocks)))  # noqa: B031

    return _batched(rows(), schema)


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
