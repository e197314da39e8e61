"""Excel workbooks: each sheet is a table."""

import warnings
from collections.abc import Collection, Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.escape import unescape

from factmill.conf.settings import ReadSettings

from ..cleaning.prose import raised_text
from ..columns import text_names
from ..fields import as_label
from ..rows import ReadError, Record, Row, too_large
from ..streams import Stream
from .delimited import HEADER_ROWS, best_header, distinct_names, header_guesses
from .records import table_rows


def sheet_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the documents of every sheet that has a text column, and a row for each other sheet."""
    passed_over, has_documents = [], False
    for sheet in _sheets(stream):
        place = f"sheet {sheet.title}"
        if sheet.sheet_state != "visible":
            passed_over.append(Row(position=place, outcome="skipped", reason="a hidden sheet"))
            continue
        try:
            for row in table_rows(_records(sheet, text_names(settings)), settings):
                has_documents = True
                yield row
        except ReadError as error:
            # A sheet with no text is a note or a sum. One whose columns are unclear may hold documents.
            outcome = "skipped" if str(error).startswith(("no text column", "no column")) else "unreadable"
            passed_over.append(Row(position=place, outcome=outcome, reason=str(error)))
    if not has_documents:
        raise ReadError("; ".join(f"{row.position}: {row.reason}" for row in passed_over[:3]) or "the file is empty")
    yield from passed_over


def read_sheet(stream: Stream, names: Collection[str]) -> Iterator[Record]:
    """Yield the rows of a workbook's visible sheets, with each cell as text."""
    for sheet in _sheets(stream):
        for record in _records(sheet, names) if sheet.sheet_state == "visible" else ():
            yield record._replace(fields={name: as_label(value) for name, value in record.fields.items()})


def _sheets(stream: Stream) -> Iterator[Any]:
    with Path(stream.on_disk()).open("rb") as file, warnings.catch_warnings():
        # Only the sheets are streamed. Their texts are in another part, which is held in memory.
        held = [part for part in ZipFile(file).infolist() if not part.filename.startswith("xl/worksheets/")]
        if any(part.file_size > stream.limit for part in held if part.filename.endswith(".xml")):
            raise ReadError(f"its text is {too_large(stream.limit)}")
        warnings.filterwarnings("ignore", module="openpyxl")  # They are about what saving the file again would lose.
        yield from load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True).worksheets


def _records(sheet: Any, names: Collection[str]) -> Iterator[Record]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
    numbered = ((number, [*map(_shown, cells)]) for number, cells in enumerate(sheet.iter_rows(), 1))
    rows = ((number, cells) for number, cells in numbered if any(map(as_label, cells)))
    first = [*islice(rows, HEADER_ROWS)]
    header = best_header(header_guesses(((number, [*map(as_label, cells)]) for number, cells in first), names, ""))
    if header is None:
        return
    columns = distinct_names(header.cells)
    for number, cells in chain(first, rows):
        if number > -header.earliness and cells != header.cells:
            fields = dict(zip(columns, chain(cells, repeat(None)), strict=False))
            yield Record(f"sheet {sheet.title}, row {number}", fields)


def _shown(cell: Any) -> Any:
    """Return a cell's value without struck-out text and footnote marks."""
    value = cell.value
    if isinstance(value, CellRichText):
        text = ""
        for run in value:
            font = getattr(run, "font", None)
            if not (font and font.strike):
                text += raised_text(str(run), text) if font and font.vertAlign == "superscript" else str(run)
        return unescape(text)
    if not isinstance(value, str):
        return value
    return "" if cell.has_style and cell.font.strike else unescape(value)
