"""Documents from the Python objects that a caller gives: texts, records and pandas frames."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.settings import ReadSettings
from factmill.models.records import Document

from .readers.formats.records import record_rows
from .readers.rows import ReadError, Record

_KINDS = "Give a text, a pandas frame, or a list of texts, of dicts or of factmill.Document"


def given_documents(given: Any, settings: ReadSettings) -> Iterator[Document]:
    """Yield the documents as they are: no text is cleaned or skipped."""
    for name, each in _named(given):
        if isinstance(each, Document):
            yield each
        elif isinstance(each, str):
            yield Document(name, each)
        elif isinstance(each, Mapping):
            yield _from_record(name, each, settings)
        else:
            raise UsageError(f"Document {name} is of the type {type(each).__name__}. {_KINDS}.")


def _named(given: Any) -> Iterable[tuple[str, Any]]:
    pandas = sys.modules.get("pandas")  # Whoever has a frame has imported it.
    if pandas and isinstance(given, pandas.DataFrame | pandas.Series):
        filled = given.astype(object).where(given.notna(), None if given.ndim == 2 else "")
        return zip(map(str, given.index), filled.to_dict("records") if given.ndim == 2 else filled, strict=True)
    if isinstance(given, str | Document | Mapping):
        return [("0", given)]
    if type(given).__module__.startswith("pyspark"):
        raise UsageError("`predict` runs without Spark. For a Spark DataFrame, use factmill.evidence(frame).")
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise UsageError(f"The documents are of the type {type(given).__name__}. {_KINDS}.")
    return ((str(position), each) for position, each in enumerate(given))


def _from_record(name: str, record: Mapping[Any, Any], settings: ReadSettings) -> Document:
    try:
        [row] = record_rows([Record(name, {str(key): value for key, value in record.items()})], settings)
        if row.reason:
            raise ReadError(row.reason)
    except ReadError as error:
        raise UsageError(f"Document {name}: {error}.") from error
    return Document(row.id or name, row.text or "", row.title)
