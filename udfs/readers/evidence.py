"""Evidence records that another tool made, checked one by one."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from factmill.conf.settings import ReadSettings
from factmill.models.records import STATUSES, Evidence, stored_qualifiers

from . import InputFile
from .columns import folded
from .dates import iso_date
from .formats.tables import batch_records, read_delta, stream_records
from .qualifiers import read_qualifiers
from .rows import MB, ReadError, Record, explain
from .streams import open_stream

#: The fields of a record that are stored.
FIELDS = ("document", *Evidence._fields, "title", "document_date", "url")
_NOTHING = (None,) * (len(FIELDS) - 1)
#: The most names of fields that are reported for one file.
_MOST_NAMES = 200


def read_evidence(
    file: InputFile, blocks: Iterator[bytes] | None, settings: ReadSettings, qualifier_columns: Sequence[str] = ()
) -> Iterator[tuple]:
    """Yield a row of `pipelines.tables.LOADED` for each record, and one if the file cannot be read to its end."""
    position = None

    def records() -> Iterator[Record]:
        nonlocal position
        for record in _records(file, blocks, settings.max_record_mb * MB, (*FIELDS, *qualifier_columns)):
            position = record.position
            yield record

    try:
        yield from _rows(file, records(), qualifier_columns)
    except Exception as error:  # Each library has its own, and none of them may cost another file.
        after = position and f"after {file.place(position)}"
        yield (file.source, None, file.path, after, "unreadable", explain(error), *_NOTHING, None)


def read_source_evidence(
    settings: ReadSettings, columns: Mapping[str, Sequence[str]], file: InputFile, blocks: Iterator[bytes] | None
) -> Iterator[tuple]:
    """As `read_evidence`, with the qualifier `columns` of the file's source."""
    return read_evidence(file, blocks, settings, columns[file.source])


def frame_evidence(
    source: str, name: str, qualifier_columns: Sequence[str], schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """As `read_evidence`, from the batches of a DataFrame, which has no order to number its rows by."""
    spellings = {folded(field): field for field in (*FIELDS, *qualifier_columns)}
    for batch in batches:
        given = batch.schema.names
        spelled = [column if (known := spellings.get(folded(column), column)) in given else known for column in given]
        records = (record._replace(position="a row") for record in batch_records([batch.rename_columns(spelled)]))
        if rows := list(_rows(InputFile(source, name, name), records, qualifier_columns)):
            yield pa.record_batch([*zip(*rows, strict=True)], schema=schema)


def _records(file: InputFile, blocks: Iterator[bytes] | None, limit: int, names: Sequence[str]) -> Iterator[Record]:
    if not file.delta:
        return stream_records(open_stream(file, blocks, limit), names)
    if blocks:
        raise ReadError("`load` reads a Delta table on the local disk only; write it as Parquet")
    return read_delta(file.path)


def _rows(file: InputFile, records: Iterable[Record], qualifier_columns: Sequence[str]) -> Iterator[tuple]:
    source, path = file.source, file.path
    seen: set[str] = set()
    for position, fields, problem in records:
        new_fields = None
        if len(seen) < _MOST_NAMES and not seen.issuperset(fields):
            new_fields = [_text(name, strip=False) or "" for name in fields if name not in seen]
            seen.update(fields)
        document = None
        try:
            document = _text(fields.get("document"))
            if problem or document is None:
                raise ValueError(problem or _lacks(fields, "document"))
            evidence, about = to_evidence(fields, qualifier_columns), _about_document(fields)
            yield (source, document, path, None, "document", None, *evidence, *about, new_fields)
        except ValueError as error:
            yield (source, document, path, file.place(position), "rejected", str(error), *_NOTHING, new_fields)


def _about_document(fields: dict[str, Any]) -> tuple[str | None, str | None, str | None]:
    """Return the title, the date and the URL."""
    return _text(fields.get("title")), _date(fields.get("document_date")), _text(fields.get("url"))


def _date(value: Any) -> str | None:
    if (text := _text(value)) is None:
        return None
    if date := iso_date(text):
        return date
    raise ValueError(f"the document_date is {value!r:.60}; give a date such as 2016-04-02")


def to_evidence(fields: dict[str, Any], qualifier_columns: Sequence[str] = ()) -> tuple:
    """Return a record's fields in the order of `Evidence`, or raise ValueError with the reason why it is not one."""
    get = fields.get
    head, relation, tail = _text(get("head")), _text(get("relation")), _text(get("tail"))
    if not (head and relation and tail):
        raise ValueError(_lacks(fields, "head" if not head else "relation" if not relation else "tail"))
    spans = _list(get("sentence_spans"))
    qualifiers = read_qualifiers(fields, qualifier_columns) if qualifier_columns or get("qualifiers") else None
    return (
        _text(get("sentence"), strip=False),
        spans and [_span(span) for span in spans],
        relation,
        head,
        _text(get("head_type")),
        _text(get("head_mention"), strip=False),
        _span(get("head_span")),
        tail,
        _text(get("tail_type")),
        _text(get("tail_mention"), strip=False),
        _span(get("tail_span")),
        _confidence(get("confidence")),
        _status(get("status")),
        _text(stored_qualifiers(qualifiers)),
    )


def _lacks(fields: dict[str, Any], name: str) -> str:
    return f"no {name}; a record needs document, head, relation and tail, and this one has {', '.join(fields):.200}"


def _text(value: Any, strip: bool = True) -> str | None:
    if type(value) is not str:
        if value is None or value != value:
            return None
        if isinstance(value, list | dict):
            raise ValueError(f"{value!r:.60} is not text")
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if not value.isascii():
        value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON allows lone surrogates.
    return (value.strip() if strip else value) or None


def _list(value: Any) -> list | None:
    """Return a list, which a CSV cell holds as JSON."""
    if type(value) is list or value is None:
        return value
    try:
        parsed = json.loads(value) if value.strip() else None
    except (AttributeError, ValueError):
        parsed = value
    if parsed is not None and type(parsed) is not list:
        raise ValueError(f"the span {value!r:.60} is not a list; give [start, end]")
    return parsed


def _span(value: Any) -> list[int] | None:
    match _list(value):
        case None:
            return None
        case [int(start), int(end)] as span if 0 <= start <= end < 1 << 31 and type(start) is type(end) is int:
            return span
    raise ValueError(f"the span {value!r:.60} is not [start, end] in whole numbers")


def _confidence(value: Any) -> float:
    if value is None or value == "":
        return 1.0
    try:
        number = float(value.replace(",", ".") if type(value) is str else value)
    except (TypeError, ValueError, OverflowError):
        number = -1
    if not 0 <= number <= 1:
        raise ValueError(f"the confidence is {value!r:.60}; give a number from 0 to 1")
    return number


def _status(value: Any) -> str:
    status = value if value in STATUSES else (_text(value) or "asserted").lower()
    if status not in STATUSES:
        raise ValueError(f"the status is {value!r:.60}; give {', '.join(STATUSES)} or none")
    return status
