"""Bytes to text, for every file that a person may have saved."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from resiliparse.parse.encoding import bytes_to_str

from .errors import UsageError


def _codec(data: bytes) -> str:
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"


def to_text(data: bytes, legacy: str = "cp1252") -> str:
    """Return the text of UTF-8, UTF-16 or `legacy` bytes, without a byte-order mark."""
    return bytes_to_str(data, _codec(data), errors="replace", fallback_encodings=[legacy])


def decode(data: bytes) -> str | None:
    """Return the text of UTF-8, UTF-16 or Windows-1252 bytes, or None if they are not text."""
    text = to_text(data)
    return None if "\0" in text else text


def decode_lines(stream: io.BufferedReader, longest: int) -> Iterator[str]:
    """Yield a stream's lines with their endings, in pieces of at most `longest` characters.

    Each is decoded by itself, so a stray byte spoils no other line.
    """
    codec = _codec(stream.peek(2))
    reader = io.TextIOWrapper(stream, codec, "surrogateescape" if codec == "utf-8" else "replace", newline="")
    while line := reader.readline(longest):
        yield line if line.isascii() else to_text(line.encode(errors="surrogateescape"))


def read_text(path: Path) -> str:
    """Return the text of a small local file."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if text is None:
        raise UsageError(f"{path} is not text. Save it as UTF-8.")
    return text
