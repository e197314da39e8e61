"""Documents from records: a table's rows with their text, id, title, date and URL."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from factmill.conf.settings import ReadSettings

from ..columns import ABOUT, folded, kept_names, metadata_columns, missing, needed_columns, other_column, text_names
from ..dates import iso_date
from ..fields import ABSENT, Fields, Text, as_label, as_text, find_text, unwrapped, value_at
from ..marks import may_have_markup
from ..rows import ReadError, Record, Row
from ..streams import Stream
from .delimited import find_header, read_delimited
from .shapes import inner_records
from .tables import read_delta, read_json, read_parquet

#: A file whose first records all lack a text column is refused as a whole, with one message.
_PATIENCE = 1000


def json_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of JSON Lines or JSON."""
    records = inner_records(read_json(stream), settings.text_column)
    is_object = stream.suffix == ".json" and not stream.piece and stream.head_text.lstrip().startswith("{")
    return table_rows(records, settings, stream.name if is_object else None)


def delimited_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of CSV or TSV."""
    return table_rows(read_delimited(stream, text_names(settings)), settings)


def parquet_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of a Parquet file."""
    return table_rows(read_parquet(stream, partial(_chosen, settings)), settings)


def delta_rows(path: str, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of a local Delta table."""
    return table_rows(read_delta(path, partial(_chosen, settings)), settings)


def _chosen(settings: ReadSettings, names: list[str], nested: list[str]) -> list[str]:
    return needed_columns(names, settings, nested)


def is_table(stream: Stream, settings: ReadSettings) -> bool:
    """Return whether a file that its name does not explain begins with the header of a table of documents."""
    first = stream.head_text.lstrip().partition("\n")[0]
    if len(first) > 1000 or not any(name in folded(first) for name in map(folded, text_names(settings))):
        return False
    header = find_header(stream, text_names(settings))
    if not header or not header.known or header.width < 2:
        return False
    return first.replace('"', "").strip() == header.separator.join(header.cells).strip()


def table_rows(records: Iterable[Record], settings: ReadSettings, name: str | None = None) -> Iterator[Row]:
    """Yield `record_rows`, and then a row for each kind of metadata that could not be kept.

    `name` is the id of a record that is alone and has none.
    """
    reader = _Reader(settings)
    rows = reader.rows(records)
    yield from _named_if_alone(rows, name) if name else rows
    yield from reader.notes()


def record_rows(records: Iterable[Record], settings: ReadSettings) -> Iterator[Row]:
    """Yield one row for each record."""
    return _Reader(settings).rows(records)


class _Reader:
    """Makes the rows of one table, and remembers what its dates and named columns lacked."""

    def __init__(self, settings: ReadSettings) -> None:
        self._settings, self._kept = settings, kept_names(settings)
        named = [(settings.date_column, "--date-column"), (settings.url_column, "--url-column")]
        #: The columns that the user named and no record has had, with their flags.
        self._unseen = {
            name: flag for name, flag in [*named, *((name, "--keep-columns") for name in self._kept)] if name
        }
        self._documents = self._undated = 0
        self._first_undated = ("", "")

    def rows(self, records: Iterable[Record]) -> Iterator[Row]:
        held: list[Row] | None = []
        refusal = None
        for record in records:
            row = Row(position=record.position, outcome="rejected", reason=record.problem)
            if not record.problem:
                try:
                    row = self._document(record)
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

    def notes(self) -> Iterator[Row]:
        for name, flag in self._unseen.items() if self._documents else ():
            yield Row(outcome="skipped", reason=f"no record has the column {name}; correct {flag}")
        if self._undated:
            position, value = self._first_undated
            fix = "write it as 2020-04-03, or set read.date_order to dmy or mdy"
            reason = f"only the date {value!r:.40}, which is unclear ({self._undated} such in all); {fix}"
            yield Row(position=position, outcome="skipped", reason=reason)

    def _document(self, record: Record) -> Row:
        settings = self._settings
        found = find_text(record.fields, settings.text_column)
        if found is None:
            raise missing(_paths(record.fields), "text", settings.text_column)
        name = _label(found, found.holders, "id", settings.id_column) or None
        title = _label(found, found.holders[::-1], "title", settings.title_column)
        if (text := as_text(found.value)) is None:
            reason = f"{found.name} holds {json.dumps(found.value, default=str):.40}, not text"
            return Row(id=name, title=title, position=record.position, outcome="rejected", reason=reason)
        self._documents += 1
        inwards = found.holders[::-1]
        around = [*inwards, *(held[key] for held in inwards for key in ABOUT if isinstance(held.get(key), dict))]
        urls = self._metadata(around, "url", settings.url_column)
        return Row(
            id=name,
            title=title,
            text=text,
            position=record.position,
            outcome="field" if may_have_markup(text) or may_have_markup(title) else "text",
            date=self._date(around, record.position),
            url=next((url for url in urls if settings.url_column or "://" in url or url.startswith("www.")), None),
            columns=self._columns(around),
            text_column=found.name,
        )

    def _named(self, around: list[Fields], name: str) -> Any:
        values = (value for fields in around if (value := value_at(fields, name, "column")) is not ABSENT)
        if (value := next(values, ABSENT)) is not ABSENT:
            self._unseen.pop(name, None)
        return value

    def _metadata(self, around: list[Fields], role: str, given: str) -> Iterator[str]:
        """Return the values that may be the date or the URL, best first."""
        usual = (fields[name] for fields in around for name in metadata_columns(tuple(fields), role))
        values = [self._named(around, given)] if given else usual
        return filter(None, (as_label(value) for value in values if not isinstance(value, bool)))

    def _date(self, around: list[Fields], position: str) -> str | None:
        values = self._metadata(around, "date", self._settings.date_column)
        written = next((value for value in values if re.search(r"\d\d", value)), None)  # `published` may be yes or 1.
        date = written and iso_date(written, self._settings.date_order)
        if written and not date:
            self._first_undated = self._first_undated if self._undated else (position, written)
            self._undated += 1
        return date

    def _columns(self, around: list[Fields]) -> str | None:
        values = {name: unwrapped(value) for name in self._kept if (value := self._named(around, name)) is not ABSENT}
        return json.dumps(_finite(values), ensure_ascii=False, sort_keys=True, default=as_label) if values else None


def _label(text: Text, holders: tuple[Fields, ...], role: str, given: str) -> str:
    """Return the id or the title from the first of the objects around the text that has one."""
    for fields in holders:
        if given:
            if (value := value_at(fields, given, role)) is not ABSENT:
                return as_label(value)
        elif name := other_column(tuple(fields), role, text.name):
            return as_label(fields[name])
    if given:
        raise missing(_paths(text.holders[0]), role, given)
    return ""


def _paths(fields: Fields) -> list[str]:
    """Return a record's columns, and as dotted paths those of the objects in it."""
    inner = {name: value for name, value in fields.items() if isinstance(value, dict) and value}
    return [path for name in fields for path in ([f"{name}.{key}" for key in inner[name]] if name in inner else [name])]


def _finite(value: Any) -> Any:
    """Return a value with null for each number that JSON cannot hold."""
    if isinstance(value, dict):
        return {str(key): _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_finite, value)]
    return None if isinstance(value, float) and value - value != 0 else value


def _named_if_alone(rows: Iterator[Row], name: str) -> Iterator[Row]:
    first: list[Row] = []
    try:
        first.extend(islice(rows, 2))
    except Exception:
        yield from first
        raise
    if len(first) == 1 and not first[0].id and first[0].outcome != "rejected":
        first = [first[0]._replace(id=name)]
    yield from chain(first, rows)
