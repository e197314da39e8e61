"""Files of records: JSON Lines, JSON, CSV, TSV, Parquet and Delta."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings

from ..columns import folded
from ..detection import find_format
from ..rows import MB, ReadError, Record, explain, too_large, with_fixed_limit
from ..streams import Stream, local_blocks
from .delimited import read_delimited

if TYPE_CHECKING:
    import pyarrow as pa

#: Given the names of all columns and of those that hold objects, returns the ones to read.
_Choice = Callable[[list[str], list[str]], list[str]]
_parse = json.JSONDecoder(strict=False).decode


def read_table(path: str | Path, names: Collection[str] = ()) -> Iterator[dict[str, Any]]:
    """Yield the records of a local file, and stop with a `UsageError` at the first bad one.

    `names` are the columns that the caller knows. They mark a CSV file's header, and a column that differs from one
    only in letter case, spaces or punctuation gets its spelling.
    """
    for record in read_records(path, names):
        if record.problem:
            raise UsageError(f"{path}, {record.position}: {record.problem}.")
        yield record.fields


def read_records(path: str | Path, names: Collection[str] = ()) -> Iterator[Record]:
    """Yield what `read_table` does with each record's position, and bad records with their problem."""
    try:
        stream = Stream(str(path), local_blocks(str(path)), load_settings().read.max_record_mb * MB, str(path))
        for record in stream_records(stream, names):
            yield record._replace(problem=with_fixed_limit(record.problem)) if record.problem else record
    except Exception as error:
        raise UsageError(f"Cannot read {path}: {with_fixed_limit(explain(error))}.") from error


def stream_records(stream: Stream, names: Collection[str] = ()) -> Iterator[Record]:
    """Yield what `read_records` does, from a stream. A failure is any exception, which `explain` puts in words."""
    match find_format(stream):
        case "json":
            records = read_json(stream)
        case "parquet":
            records = read_parquet(stream)
        case "sheets":
            from .sheets import read_sheet

            records = read_sheet(stream, names)
        case "delimited" | "text":
            records = read_delimited(stream, names)
        case _:
            raise ReadError("not a table; give CSV, TSV, JSON Lines, JSON, Parquet or xlsx")
    spellings = {folded(name): name for name in names}

    @cache
    def spelled(keys: tuple[str, ...]) -> list[str] | None:
        new = [key if (name := spellings.get(folded(key), key)) in keys else name for key in keys]
        return None if tuple(new) == keys else new

    for record in records:
        keys = spelled(tuple(record.fields))
        yield record._replace(fields=dict(zip(keys, record.fields.values(), strict=True))) if keys else record


def read_json(stream: Stream) -> Iterator[Record]:
    """Yield the objects of JSON Lines, of an array, or of indented JSON."""
    if is_json_lines(stream):
        return _read_json_lines(stream)
    return _read_json_values(stream, "item" if stream.head_text.lstrip().startswith("[") else "")


def is_json_lines(stream: Stream) -> bool:
    head = stream.head_text.lstrip()
    is_array = re.match(r"\[\s*(\{|\]|$)", head)
    is_indented = re.match(r"\{[ \t]*[\r\n]|\{.*[\r\n]+[ \t]+\"", head) and not re.search(
        r"[\r\n]\{.*\}\s*$", head, re.M
    )
    return bool(stream.piece) or not (is_array or is_indented)


def _read_json_lines(stream: Stream) -> Iterator[Record]:
    for number, line in enumerate(stream.lines(), 1):
        position = f"line {number}"
        if line is None:
            yield Record(position, {}, too_large(stream.limit))
        elif line.strip("\x1a \t\r\n"):
            try:
                yield json_record(position, _parse(line))
            except json.JSONDecodeError as error:
                if line.startswith("{") and not line.rstrip(" ,").endswith(("}", "\n", "\r")):
                    raise EOFError from error
                yield Record(position, {}, f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.pos + 1}")
            except (RecursionError, ValueError) as error:
                yield Record(position, {}, f"not valid JSON: {error}")


def _read_json_values(stream: Stream, prefix: str) -> Iterator[Record]:
    import ijson

    stream.begin_record()
    try:
        for number, value in enumerate(ijson.items(stream.utf8(), prefix, multiple_values=True, use_float=True), 1):
            yield json_record(f"record {number}", value)
            stream.begin_record()
    except ijson.JSONError as error:
        raise ReadError(f"not valid JSON: {str(error).splitlines()[0].rstrip('.')}") from error


def json_record(position: str, value: Any) -> Record:
    """Return a parsed JSON value as a record."""
    return Record(position, value) if isinstance(value, dict) else Record(position, {}, "not a JSON object")


def read_parquet(stream: Stream, choose: _Choice | None = None) -> Iterator[Record]:
    """Yield the rows of a Parquet file, with all its columns or those that `choose` returns."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(stream.on_disk(), buffer_size=MB, pre_buffer=False) as file:
        columns = _chosen(file.schema_arrow, choose)
        groups, before = ([*range(piece.start, piece.end)], piece.skip) if (piece := stream.piece) else (None, 0)
        yield from batch_records(file.iter_batches(256, groups, columns, use_threads=False), before)


def _chosen(schema: "pa.Schema", choose: _Choice | None) -> list[str]:
    import pyarrow as pa

    nested = [field.name for field in schema if pa.types.is_struct(field.type)]
    return choose(schema.names, nested) if choose else schema.names


def read_delta(path: str, choose: _Choice | None = None) -> Iterator[Record]:
    """Yield the rows of a local Delta table's newest version, without Spark."""
    import pyarrow as pa
    from deltalake import DeltaTable, QueryBuilder

    table = DeltaTable(path)
    names = _chosen(pa.schema(table.schema().to_arrow()), choose)
    columns = ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)
    query = QueryBuilder()
    for setting in ("batch_size = 256", "target_partitions = 1"):  # Or it reads far ahead, in several files at once.
        query.execute(f"set datafusion.execution.{setting}").read_all()
    batches = query.register("input", table).execute(f"select {columns} from input")
    return batch_records(map(pa.record_batch, batches))


def batch_records(batches: "Iterable[pa.RecordBatch]", before: int = 0) -> Iterator[Record]:
    """Return the rows of Arrow batches."""
    rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
    return (Record(f"row {number}", row) for number, row in enumerate(rows, before + 1))
