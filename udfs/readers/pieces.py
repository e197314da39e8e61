"""Cutting a large file into pieces that are each read by themselves.

JSON Lines, MediaWiki's XML and WikiExtractor's output are cut between two records, if they are plain or in bzip2 of
many streams. Parquet is cut between row groups.
"""

import bz2
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from .detection import find_format
from .formats.tables import is_json_lines
from .inputs import InputFile, Piece, is_url
from .rows import MB
from .streams import Stream

#: The least bytes of a plain piece. A compressed one has a quarter of them.
PIECE = 32 * MB
_MOST_PIECES = 1000
#: How far to look for the start of a record, or of a stream.
_WINDOWS = (1 << 16, MB, 4 * MB)
_BZIP2_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
#: Returns up to this many bytes from that offset.
ReadBytes = Callable[[int, int], bytes]


class _Format(NamedTuple):
    #: It ends where a record begins.
    boundary: bytes
    #: What makes a whole file of some records.
    opening: bytes = b""
    closing: bytes = b""


_FORMATS = {
    "json": _Format(rb"\n(?=\{)"),
    "wikiextractor": _Format(rb'</doc>\s*\n(?=<doc id=")'),
    "mediawiki": _Format(rb"(?=<page>)", b"<mediawiki>", b"</mediawiki>"),
}


def cut(file: InputFile, read: ReadBytes) -> list[InputFile]:
    """Return a file as its pieces, or whole. Whatever is wrong with it is left for its reader to tell."""
    if file.size < PIECE // 2:
        return [file]
    try:
        pieces = _pieces(file, read)
    except Exception:
        return [file]
    return [file._replace(piece=piece) for piece in pieces] if len(pieces) > 1 else [file]


def _pieces(file: InputFile, read: ReadBytes) -> list[Piece]:
    head = read(0, MB)
    if head.startswith(b"PAR1"):
        return [] if is_url(file.path) else [*_row_groups(file.path)]
    stream, is_bzip2 = Stream(file.name, iter([head]), MB), bool(_BZIP2_STREAM.match(head))
    if (stream.is_compressed and not is_bzip2) or (kind := find_format(stream)) not in _FORMATS:
        return []
    if kind == "json" and not is_json_lines(stream):
        return []
    boundary, opening, closing = _FORMATS[kind]
    count = min(file.size // (PIECE // 4 if is_bzip2 else PIECE), _MOST_PIECES)
    #: Where each piece begins, and the text from there on that belongs to the piece before.
    starts = {0: b""}
    for number in range(1, count):
        if found := _next_record(read, number * file.size // count, boundary, is_bzip2):
            starts[found[0]] = found[1]
        elif number == 1:  # Such as bzip2 of one stream.
            return []
    return [
        Piece(
            kind,
            start,
            end,
            size=end - start,
            skip=len(starts[start]),
            before=opening if start else b"",
            after=starts[end] + closing if end in starts else b"",
        )
        for start, end in pairwise([*starts, file.size])
    ]


def _next_record(read: ReadBytes, offset: int, boundary: bytes, is_bzip2: bool) -> tuple[int, bytes] | None:
    """Return the next offset from which the file can be read, and the text between there and the first record."""
    for size in _WINDOWS:
        data = read(offset, size)
        if not is_bzip2 and (record := re.search(boundary, data)):
            return offset + record.end(), b""
        if is_bzip2 and (stream := _BZIP2_STREAM.search(data)):
            start = offset + stream.start()
            text = bz2.BZ2Decompressor().decompress(read(start, MB), MB)
            return (start, text[: record.end()]) if (record := re.search(boundary, text)) else None
    return None


def _row_groups(path: str) -> Iterator[Piece]:
    from pyarrow.parquet import read_metadata

    metadata = read_metadata(path)
    start = rows = skipped = size = 0
    for end in range(1, metadata.num_row_groups + 1):
        group = metadata.row_group(end - 1)
        rows += group.num_rows
        size += sum(group.column(at).total_compressed_size for at in range(group.num_columns))
        if size >= PIECE // 4 or end == metadata.num_row_groups:
            yield Piece("parquet", start, end, size, skipped)
            start, skipped, size = end, rows, 0
