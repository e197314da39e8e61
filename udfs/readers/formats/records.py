"""Documents from records: a table's rows with their text, id and title."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from factmill.conf.settings import ReadSettings
from factmill.conf.text import to_text

from ..columns import find_columns, folded, text_names
from ..rows import ReadError, Record, Row
from ..streams import Stream
from .delimited import find_header, read_delimited
from .tables import json_record, read_delta, read_json, read_parquet

#: A file whose first records all lack a text column is refused as a whole, with one message.
_PATIENCE = 1000


def json_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of JSON Lines or JSON."""
    rows = record_rows(_unwrapped(read_json(stream), settings), settings)
    if stream.suffix != ".json" or not stream.head_text.lstrip().startswith("{"):
        return rows
    return _named_if_alone(rows, stream.name)


def delimited_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of CSV or TSV."""
    return record_rows(read_delimited(stream, text_names(settings)), settings)


def parquet_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of a Parquet file."""
    return record_rows(read_parquet(stream, partial(needed_columns, settings=settings)), settings)


def delta_rows(path: str, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of a local Delta table."""
    return record_rows(read_delta(path, partial(needed_columns, settings=settings)), settings)


def needed_columns(names: list[str], settings: ReadSettings) -> list[str]:
    """Return the columns worth reading from a table."""
    return [*dict.fromkeys(filter(None, find_columns(tuple(names), settings)))]


def is_table(stream: Stream, settings: ReadSettings) -> bool:
    """Return whether a file that its name does not explain begins with the header of a table of documents."""
    first = stream.head_text.lstrip().partition("\n")[0]
    if len(first) > 1000 or not any(name in folded(first) for name in map(folded, text_names(settings))):
        return False
    header = find_header(stream, text_names(settings))
    if not header or not header.known or header.width < 2:
        return False
    return first.replace('"', "").strip() == header.separator.join(header.cells).strip()


def record_rows(records: Iterable[Record], settings: ReadSettings) -> Iterator[Row]:
    """Yield one row for each record."""
    held: list[Row] | None = []
    refusal = None
    for record in records:
        row = Row(position=record.position, outcome="rejected", reason=record.problem)
        if not record.problem:
            try:
                row = _document(record, settings)
            except ReadError as error:
                row, refusal = row._replace(reason=str(error)), refusal or error
            else:
                yield from held or ()
                held = None
        if held is None or not refusal:
            yield row
            continue
        held.append(row)
        if len(held) == _PATIENCE:
            break
    if held and refusal:
        raise refusal


def _document(record: Record, settings: ReadSettings) -> Row:
    fields = record.fields
    columns = find_columns(tuple(fields), settings)
    text = fields[columns.text]
    row = Row(
        id=_as_text(fields[columns.id]) or None if columns.id else None,
        title=_as_text(fields[columns.title]) if columns.title else "",
        position=record.position,
    )
    if not isinstance(text, str | bytes | None):
        return row._replace(
            outcome="rejected", reason=f"{columns.text} holds {json.dumps(text, default=str):.40}, not text"
        )
    return row._replace(text=to_text(text) if isinstance(text, bytes) else text or "")


def _as_text(value: Any) -> str:
    """Return an id or a title, spelled the same whichever type a table gave it."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value).strip()


def _unwrapped(records: Iterator[Record], settings: ReadSettings) -> Iterator[Record]:
    """Replace an object such as `{"articles": [...]}`, which has no text itself, by the objects in its list."""
    wanted = set(map(folded, text_names(settings)))
    for record in records:
        lists = [v for v in record.fields.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        lists = [items for items in lists if wanted.intersection(map(folded, items[0]))]
        if len(lists) != 1 or any(folded(k) in wanted and not isinstance(v, list) for k, v in record.fields.items()):
            yield record
        else:
            yield from (json_record(f"{record.position}, item {at}", item) for at, item in enumerate(lists[0], 1))


def _named_if_alone(rows: Iterator[Row], name: str) -> Iterator[Row]:
    first: list[Row] = []
    try:
        first.extend(islice(rows, 2))
    except Exception:
        yield from first
        raise
    if len(first) == 1 and not first[0].id:
        first = [first[0]._replace(id=name)]
    yield from chain(first, rows)
