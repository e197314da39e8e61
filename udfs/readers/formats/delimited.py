"""CSV and TSV, with any usual separator and anything above the header."""

import csv
import io
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat
from typing import NamedTuple

from ..columns import folded
from ..rows import ReadError, Record, too_large
from ..streams import Stream

#: The header is among this many rows that are not empty.
HEADER_ROWS = 20


class Header(NamedTuple):
    """The best guess at a header is the greatest."""

    #: How many of its cells are expected names.
    known: int
    #: How many cells are filled.
    width: int
    #: Minus the number of its last line.
    earliness: int
    cells: list[str]
    separator: str


def find_header(stream: Stream, names: Collection[str]) -> Header | None:
    """Return the early row with the most of `names` in it, or else the first of the widest."""
    csv.field_size_limit(max(csv.field_size_limit(), stream.limit))
    guesses = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(stream.head_text, newline=""), delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
        guesses += header_guesses(rows, names, separator)
    return best_header(guesses)


def header_guesses(rows: Iterable[tuple[int, list[str]]], names: Collection[str], separator: str) -> list[Header]:
    """Return those of a table's first numbered rows that may be its header."""
    wanted = set(map(folded, names))
    found: list[Header] = []
    for number, cells in islice((row for row in rows if any(row[1])), HEADER_ROWS):
        known = len(wanted.intersection(folded(cell) for cell in cells if len(cell) < 80 and "\n" not in cell))
        found.append(Header(known, sum(map(bool, cells)), -number, cells, separator))
    # A row of data may hold a name too, but then it comes after a row as wide as itself.
    return [row for at, row in enumerate(found) if _may_lead(row, found[:at])]


def best_header(guesses: list[Header]) -> Header | None:
    """Return the guess with the most known names, or else the one that looks most like a header."""
    return max(guesses, key=lambda row: (row.known, row.width if row.known else 0, _tidy(row)), default=None)


def _may_lead(row: Header, above: list[Header]) -> bool:
    return all(other.width < row.width or other.known < row.known for other in above)


def _tidy(row: Header) -> tuple[bool, int, int]:
    """Rank rows by how much they look like a header: several short cells, early on."""
    return row.width > 1 and all(len(cell) < 40 for cell in row.cells), row.earliness, row.width


class _Lines:
    """Numbered lines, of which those taken for a broken record can be put back."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._lines = stream, enumerate(stream.lines(), 1)
        self._again: deque[tuple[int, str | None]] = deque()
        self._size = 0
        #: The end of the file was reached inside the current record.
        self.ran_out = False
        self.taken: list[tuple[int, str | None]] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        numbered = self._again.popleft() if self._again else next(self._lines, None)
        if numbered is None:
            self.ran_out = True
            raise StopIteration
        self.taken.append(numbered)
        line = numbered[1]
        self._size += len(line or "")
        if line is None or self._size > self._stream.limit:
            raise csv.Error(too_large(self._stream.limit))
        return line

    def begin_record(self) -> None:
        self.taken, self._size, self.ran_out = [], 0, False

    def put_back(self, keep: int) -> None:
        self._again.extendleft(reversed(self.taken[keep:]))
        self.taken, self._size = self.taken[:keep], 0


def read_delimited(stream: Stream, names: Collection[str]) -> Iterator[Record]:
    """Yield the rows under the header. A row with a stray quote costs its own first line and no other."""
    header = find_header(stream, names)
    if header is None:
        return
    lines = _Lines(stream)
    padded = f"{header.separator} " in [*islice(lines, -header.earliness)][-1]
    reader = partial(csv.reader, lines, delimiter=header.separator, skipinitialspace=padded, strict=True)
    # A row that is not standard may have its quotes escaped, as Spark writes them. TSV often has no quoting at all.
    readers = [reader(), reader(escapechar="\\"), *[reader(quoting=csv.QUOTE_NONE)] * (header.separator == "\t")]
    columns = distinct_names(header.cells)
    is_cut = False
    while (found := _next_row(lines, readers)) is not None:
        position = f"line {lines.taken[0][0]}"
        if isinstance(found, str):
            is_cut = is_cut or lines.ran_out
            yield Record(position, {}, found)
        elif any(map(str.strip, found[len(columns) :])):
            fix = f"quote the cells that hold {header.separator!r}"
            yield Record(position, {}, f"{len(found)} cells under {len(columns)} columns; {fix}")
        elif any(map(str.strip, found)) and [cell.strip() for cell in found] != header.cells:
            yield Record(position, dict(zip(columns, chain(found, repeat("")), strict=False)))
    if is_cut:
        raise ReadError("the file ends inside a quoted cell; close the quote, or copy the file again")


def _next_row(lines: _Lines, readers: Sequence[Iterator[list[str]]]) -> list[str] | str | None:
    """Return the next row's cells, or the problem with it, or None at the end."""
    lines.begin_record()
    for reader in readers:
        lines.put_back(keep=0)
        try:
            return next(reader, None)
        except csv.Error as error:
            problem = str(error) if "limit" in str(error) else 'a quoted cell is not closed; double each " in it'
    lines.put_back(keep=1)
    return problem


def distinct_names(names: list[str]) -> list[str]:
    """Return the names up to the last, with underscores after repeats so that no column hides another."""
    width = max(at for at, name in enumerate(names, 1) if name)
    return [name + "_" * names[:at].count(name) for at, name in enumerate(names[:width])]
