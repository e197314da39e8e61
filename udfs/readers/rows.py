"""What the readers give, and how they fail."""

import re
from typing import Any, NamedTuple

MB = 1 << 20


class Row(NamedTuple):
    """A document, or something that is not one and the reason: one row of `pipelines.tables.CORPUS`.

    Until `documents.finish` has seen a row, its `outcome` may instead name the markup that `text` is in.
    """

    source: str = ""
    id: str | None = None
    title: str = ""
    text: str | None = None
    file: str = ""
    position: str | None = None
    outcome: str = "text"
    reason: str | None = None
    #: See `tables.METADATA`.
    date: str | None = None
    url: str | None = None
    columns: str | None = None
    #: Where a record's text was found.
    text_column: str | None = None


class Record(NamedTuple):
    """One row of a table: its fields, or else the problem with it."""

    position: str
    fields: dict[str, Any]
    problem: str | None = None


class ReadError(Exception):
    """A file, or the rest of it, cannot be read. The message gives the cause and, if there is one, the fix."""


def too_large(limit: int, setting: str = "max_record_mb") -> str:
    """Return the reason for refusing something larger than `limit` bytes."""
    return f"larger than the limit of {limit // MB} MB; split it, or raise read.{setting}"


def with_fixed_limit(reason: str) -> str:
    """Return a reason as it is for a file that is no document's, on whose records the setting has no effect."""
    return reason.removesuffix(", or raise read.max_record_mb")


def stated_title(title: str) -> str:
    """Return the title in a file's properties, unless a program put a file's name there."""
    is_file_name = re.fullmatch(r"untitled|word document|.*\.(docx?|pdf|tex|dvi|indd|odt)", title.strip(), re.I)
    return "" if is_file_name else title.strip()


def explain(error: Exception) -> str:
    """Return one line that says why reading failed."""
    if isinstance(error, EOFError):
        return "the file is truncated; copy or download it again"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    message = str(error).strip().partition("\n")[0] or type(error).__name__
    return message if isinstance(error, ReadError) else f"damaged: {message}"
