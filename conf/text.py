"""Bytes to text, for every file that a person may have saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from .errors import UsageError


def decode(data: bytes) -> str | None:
    """Return the text of UTF-8, UTF-16 or Windows-1252 bytes, or None if they are not text."""
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    return None if best is None else str(best)


def read_text(path: Path) -> str:
    """Return the text of a small local file."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if text is None:
        raise UsageError(f"{path} is not text. Save it as UTF-8.")
    return text
