"""Evidence records that another tool made, checked one by one."""

import json
from collections.abc import Iterator
from typing import Any

from factmill.conf.settings import ReadSettings
from factmill.models.records import STATUSES, Evidence

from . import InputFile
from .formats.tables import read_delta, stream_records
from .rows import MB, ReadError, Record, explain
from .streams import Stream, local_blocks

_NAMES = ("document", *Evidence._fields)
_NO_RECORD = (None,) * len(Evidence._fields)


def read_evidence(file: InputFile, blocks: Iterator[bytes] | None, settings: ReadSettings) -> Iterator[tuple]:
    """Yield source, document, file, position, outcome and reason, then the fields of `Evidence`, for each record."""
    position = None
    try:
        for position, fields, problem in _records(file, blocks, settings.max_record_mb * MB):
            document = None
            try:
                document = _text(fields.get("document"))
                if problem or document is None:
                    raise ValueError(problem or _lacks(fields, "document"))
                yield (file.source, document, file.path, None, "document", None, *to_evidence(fields))
            except ValueError as error:
                yield (file.source, document, file.path, position, "rejected", str(error), *_NO_RECORD)
    except Exception as error:  # Each library has its own, and none of them may cost another file.
        yield (
            file.source,
            None,
            file.path,
            position and f"after {position}",
            "unreadable",
            explain(error),
            *_NO_RECORD,
        )


def _records(file: InputFile, blocks: Iterator[bytes] | None, limit: int) -> Iterator[Record]:
    if not file.delta:
        path = None if blocks else file.path
        return stream_records(Stream(file.name, blocks or local_blocks(file.path), limit, path), _NAMES)
    if blocks:
        raise ReadError("`load` reads a Delta table on the local disk only; write it as Parquet")
    return read_delta(file.path)


def to_evidence(fields: dict[str, Any]) -> tuple:
    """Return a record's fields in the order of `Evidence`, or raise ValueError with the reason why it is not one."""
    get = fields.get
    head, relation, tail = _text(get("head")), _text(get("relation")), _text(get("tail"))
    if not (head and relation and tail):
        raise ValueError(_lacks(fields, "head" if not head else "relation" if not relation else "tail"))
    spans = _list(get("sentence_spans"))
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
        None,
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
