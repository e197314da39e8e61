"""A file's bytes as a stream: decompressed, with its beginning in view and a limit on each record."""

import io
import shutil
import sys
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile

from factmill.conf.text import decode_lines, to_text

from .inputs import InputFile, Piece
from .rows import ReadError, too_large

BLOCK = 1 << 16
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    **{b"BZh%d" % level + after: "bz2" for level in range(1, 10) for after in (b"1AY", b"\x17rE")},
    b"\xfd7zXZ\0": "lzma",
    b"\x28\xb5\x2f\xfd": _ZSTD,
    b"\x50\x2a\x4d\x18": _ZSTD,
    b"\x5d\x2a\x4d\x18": _ZSTD,
}
_COMPRESSED = {".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd", ".tgz"}


def local_blocks(path: str, start: int = 0, most: int = sys.maxsize) -> Iterator[bytes]:
    """Yield the bytes of a local file, or of standard input for "-"."""
    with open(0, "rb", closefd=False) if path == "-" else Path(path).open("rb") as file:
        if start:
            file.seek(start)
        while block := file.read(min(BLOCK, most)):
            most -= len(block)
            yield block


def open_stream(file: InputFile, blocks: Iterator[bytes] | None, limit: int) -> "Stream":
    """Return a local file or its piece, or one whose bytes are `blocks`."""
    path = None if blocks else file.path
    return Stream(file.name, blocks or local_blocks(file.path, *file.bytes_read), limit, path, file.piece)


class _Blocks(io.RawIOBase):
    """Blocks of bytes as a file. An error among them is raised in its place, after all that came before it."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._error: Exception | None = None
        self._position = 0
        #: The position that may not be passed, and the limit to name if it is.
        self.fence: tuple[int, int] | None = None
        self.head = self._gather()
        self._rest = memoryview(self.head)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._rest = self._rest or memoryview(self._gather())
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self._position += size
        if self.fence and self._position > self.fence[0]:
            raise ReadError(f"a record is {too_large(self.fence[1])}")
        return size

    def _gather(self) -> bytes:
        parts, size = [], 0
        try:
            for block in self._blocks:
                parts.append(block)
                if (size := size + len(block)) >= BLOCK:
                    break
        except Exception as error:
            self._error = error
        if self._error and not size:
            raise self._error
        return b"".join(parts)


def _dictionary(packed: "io.BufferedReader[_Blocks]") -> dict[str, object]:
    """Return zstd's option for the dictionary that a web archive may carry in a first frame, compressed or not."""
    if not packed.peek(4).startswith(b"\x5d\x2a\x4d\x18"):
        return {}
    zstd, most = import_module(_ZSTD), 1 << 25
    stored = packed.read(min(int.from_bytes(packed.read(8)[4:], "little"), most))
    is_compressed = stored.startswith(b"\x28\xb5\x2f\xfd")
    return {"zstd_dict": zstd.ZstdDict(zstd.ZstdDecompressor().decompress(stored, most) if is_compressed else stored)}


def _decompressed(raw: _Blocks, module: str) -> Iterator[bytes]:
    packed = io.BufferedReader(raw)
    with import_module(module).open(packed, **_dictionary(packed)) as file:
        while block := file.read1(BLOCK):
            yield block


def _completed(raw: _Blocks, piece: Piece) -> Iterator[bytes]:
    text = io.BufferedReader(raw)
    text.read(piece.skip)
    yield piece.before
    while block := text.read1(BLOCK):
        yield block
    yield piece.after


class Stream:
    """One file, to be read once from its start."""

    def __init__(
        self, name: str, blocks: Iterator[bytes], limit: int, path: str | None = None, piece: Piece | None = None
    ) -> None:
        self.raw = _Blocks(blocks)
        #: Where the same bytes lie on a local disk, if they do.
        self.path = path if path and Path(path).is_file() else None
        self.piece, self.is_compressed = piece, False
        for magic, module in _COMPRESSIONS.items():
            if self.raw.head.startswith(magic):
                self.raw, self.path, self.is_compressed = _Blocks(_decompressed(self.raw, module)), None, True
                break
        if piece and piece.format != "parquet":
            self.raw, self.path = _Blocks(_completed(self.raw, piece)), None
        plain = PurePosixPath(name.lower())
        self.name = name
        self.suffix = (plain.with_suffix("") if plain.suffix in _COMPRESSED else plain).suffix
        self.limit = limit
        self.head = self.raw.head

    @cached_property
    def head_text(self) -> str:
        return to_text(self.head)

    def _buffered(self) -> "io.BufferedReader[_Blocks]":
        return io.BufferedReader(self.raw, BLOCK)

    def begin_record(self, size: int | None = None) -> None:
        """Fail the stream if more than the limit, or than `size`, is read before the next call."""
        self.raw.fence = self.raw.tell() + (size or self.limit), self.limit

    def on_disk(self) -> str:
        """Return a local path with these bytes, for a format whose index is at its end. A copy ends with the stream."""
        if not self.path:
            self._copy = NamedTemporaryFile()  # noqa: SIM115
            shutil.copyfileobj(self.raw, self._copy)
            self._copy.flush()
            self.path = self._copy.name
        return self.path

    def read(self, limit: int | None = None, setting: str = "max_record_mb") -> bytes:
        """Return the whole of a file that is one record."""
        limit = limit or self.limit
        parts, size = [], 0
        while part := self.raw.read(BLOCK):
            parts.append(part)
            if (size := size + len(part)) > limit:
                raise ReadError(too_large(limit, setting))
        return b"".join(parts)

    def utf8(self) -> io.RawIOBase:
        """Return the text as UTF-8 bytes, for parsers that take nothing else."""
        return _Blocks(map(str.encode, decode_lines(self._buffered())))

    def lines(self) -> Iterator[str | None]:
        """Yield each line with its ending, or None for one that is past the limit."""
        parts: list[str] = []
        size = 0
        for piece in decode_lines(self._buffered()):
            if (size := size + len(piece)) <= self.limit:
                parts.append(piece)
            if piece.endswith(("\n", "\r")):
                yield "".join(parts) if size <= self.limit else None
                parts, size = [], 0
        if size:
            yield "".join(parts) if size <= self.limit else None
