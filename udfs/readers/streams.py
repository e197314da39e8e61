"""A file's bytes as a stream: decompressed, with its beginning in view and a limit on each record."""

import io
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path, PurePosixPath

from ...conf.text import decode, decode_lines, to_text
from .rows import MB, ReadError, too_large

_BLOCK = 1 << 16
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    **{b"BZh%d" % level + after: "bz2" for level in range(1, 10) for after in (b"1AY", b"\x17rE")},
    b"\xfd7zXZ\0": "lzma",
    b"\x28\xb5\x2f\xfd": "backports.zstd",
    b"\x50\x2a\x4d\x18": "backports.zstd",
}
_COMPRESSED = {".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd"}
NOT_TEXT = "binary data, or UTF-16 without a byte-order mark; if it is text, save it as UTF-8"


def local_blocks(path: str) -> Iterator[bytes]:
    """Yield the bytes of a local file, or of standard input for "-"."""
    with open(0, "rb", closefd=False) if path == "-" else Path(path).open("rb") as file:
        while block := file.read(_BLOCK):
            yield block


class _Blocks(io.RawIOBase):
    """Blocks of bytes as a file, which counts what is read."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._error = blocks, None
        self.head = b""
        try:
            while len(self.head) < _BLOCK and (block := next(blocks, b"")):
                self.head += block
        except Exception as error:
            if not self.head:
                raise
            self._error = error  # Raised in its place, after what came before it has been read.
        self._rest = memoryview(self.head)
        self._position = 0
        #: The position that may not be passed, and the limit to name if it is.
        self.fence: tuple[int, int] | None = None

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if not self._rest:
            if self._error:
                raise self._error
            self._rest = memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self._position += size
        if self.fence and self._position > self.fence[0]:
            raise ReadError(f"a record is {too_large(self.fence[1])}")
        return size


def _decompressed(raw: _Blocks, module: str) -> Iterator[bytes]:
    with import_module(module).open(io.BufferedReader(raw, _BLOCK)) as file:
        while block := file.read1(_BLOCK):
            yield block


class Stream:
    """One file, to be read once from its start."""

    def __init__(self, name: str, blocks: Iterator[bytes], limit: int, path: str | None = None) -> None:
        self._raw = _Blocks(blocks)
        #: Where the same bytes lie on a local disk, if they do.
        self.path = path if path and Path(path).is_file() else None
        for magic, module in _COMPRESSIONS.items():
            if self._raw.head.startswith(magic):
                self._raw, self.path = _Blocks(_decompressed(self._raw, module)), None
                break
        plain = PurePosixPath(name.lower())
        self.name = name
        self.suffix = (plain.with_suffix("") if plain.suffix in _COMPRESSED else plain).suffix
        self.limit = limit
        self.head = self._raw.head
        self.head_text = to_text(self.head)
        self.binary = io.BufferedReader(self._raw, _BLOCK)

    def begin_record(self) -> None:
        """Fail the stream if more than the limit is read before the next call."""
        self._raw.fence = self._raw.tell() + self.limit, self.limit

    def read(self, limit: int | None = None, setting: str = "max_record_mb") -> bytes:
        """Return the whole of a file that is one record."""
        limit = limit or self.limit
        parts, size = [], 0
        while part := self.binary.read(MB):
            parts.append(part)
            if (size := size + len(part)) > limit:
                raise ReadError(too_large(limit, setting))
        return b"".join(parts)

    def read_text(self, limit: int | None = None, setting: str = "max_record_mb") -> str:
        """Return the whole of a text file that is one record."""
        text = decode(self.read(limit, setting))
        if text is None:
            raise ReadError(NOT_TEXT)
        return text

    def utf8(self) -> io.BufferedReader:
        """Return the text as UTF-8 bytes, for parsers that take nothing else."""
        pieces = (piece.encode() for piece in decode_lines(self.binary, _BLOCK) if piece)
        return io.BufferedReader(_Blocks(pieces), _BLOCK)

    def lines(self) -> Iterator[str | None]:
        """Yield each line with its ending, or None for one that is past the limit."""
        parts: list[str] = []
        size = 0
        for piece in decode_lines(self.binary, MB):
            if (size := size + len(piece)) <= self.limit:
                parts.append(piece)
            if piece.endswith(("\n", "\r")):
                yield "".join(parts) if size <= self.limit else None
                parts, size = [], 0
        if size:
            yield "".join(parts) if size <= self.limit else None
