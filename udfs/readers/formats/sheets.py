"""Excel workbooks: each sheet is a table."""

import warnings
from array import array
from collections.abc import Collection, Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from lxml import etree
from openpyxl.cell.rich_text import CellRichText
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS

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


class _Texts:
    """A workbook's texts, which Excel stores apart from the cells. They wait in a file, so that memory stays flat."""

    def __init__(self, part: IO[bytes], file: IO[bytes]) -> None:
        self._file, self._ends = file, array("Q", [0])
        for _, item in etree.iterparse(part, tag="{*}si", resolve_entities=False):
            is_rich = item.find("{*}r") is not None
            text = _rich_text(CellRichText.from_tree(item)) if is_rich else item.findtext("{*}t", "")
            self._ends.append(self._ends[-1] + file.write(text.encode()))
            item.getparent().remove(item)

    def __getitem__(self, number: int) -> str:
        start = self._file.seek(self._ends[number])
        return self._file.read(self._ends[number + 1] - start).decode()


class _Workbook(ExcelReader):
    def __init__(self, file: IO[bytes], spare: IO[bytes]) -> None:
        super().__init__(file, read_only=True, data_only=True, keep_links=False, rich_text=True)
        self._spare = spare

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            self.shared_strings = _Texts(self.archive.open(part.PartName[1:]), self._spare)


def _sheets(stream: Stream) -> Iterator[Any]:
    with Path(stream.on_disk()).open("rb") as file, TemporaryFile() as spare, warnings.catch_warnings():
        book = _Workbook(file, spare)
        held = [part for part in book.archive.infolist() if not part.filename.startswith("xl/worksheets/")]
        if any(part.file_size > stream.limit for part in held if part.filename.endswith(".xml")):
            raise ReadError(f"its text is {too_large(stream.limit)}")
        warnings.filterwarnings("ignore", module="openpyxl")  # They are about what saving the file again would lose.
        book.read()
        yield from book.wb.worksheets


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
        return unescape(_rich_text(value))
    if not isinstance(value, str):
        return value
    return "" if cell.has_style and cell.font.strike else unescape(value)


def _rich_text(runs: CellRichText) -> str:
    text = ""
    for run in runs:
        font = getattr(run, "font", None)
        if not (font and font.strike):
            text += raised_text(str(run), text) if font and font.vertAlign == "superscript" else str(run)
    return text
