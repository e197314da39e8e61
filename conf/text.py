"""Bytes to text, for every file that a person may have saved."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from resiliparse.parse.encoding import bytes_to_str

from .errors import UsageError


def decode_lines(stream: "io.BufferedReader[Any]", legacy: str = "cp1252") -> Iterator[str]:
    """Yield the lines of UTF-8, UTF-16 or `legacy` bytes with their endings; a very long one comes in pieces.

    Each is decoded by itself, so a stray byte spoils no other line.
    """
    wide = stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = io.TextIOWrapper(stream, *(("utf-16", "replace") if wide else ("utf-8", "surrogateescape")), newline="")
    while line := lines.readline(1 << 20):
        yield (
            line
            if line.isascii()
            else bytes_to_str(line.encode(errors="surrogateescape"), "utf-8", "replace", [legacy])
        )


def to_text(data: bytes, legacy: str = "cp1252") -> str:
    """Return the text of UTF-8, UTF-16 or `legacy` bytes, without a byte-order mark."""
    return "".join(decode_lines(io.BufferedReader(io.BytesIO(data)), legacy))


def decode(data: bytes) -> str | None:
    """Return the text of UTF-8, UTF-16 or Windows-1252 bytes, or None if they are not text."""
    text = to_text(data)
    return None if "\0" in text else text


def read_text(path: Path) -> str:
    """Return the text of a small local file."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if text is None:
        raise UsageError(f"{path} is not text. Save it as UTF-8.")
    return text
