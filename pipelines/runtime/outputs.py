"""A local file that a command writes whole, and never over a file of the user's own."""

import re
from collections.abc import Mapping
from pathlib import Path

from factmill.conf.disk import check_writable, drafting
from factmill.conf.errors import UsageError

from . import files


def check_output(to: str | Path, marks: Mapping[str, bytes]) -> Path:
    """Return the path to write. `marks` has a pattern for the start of an earlier output, by its extension."""
    local = files.local_path(to)
    if not local or local.suffix.lower() not in marks:
        name = local or "a URL"
        raise UsageError(f"Cannot write to {name}. Give a file on this machine that ends in {' or '.join(marks)}.")
    path = local.expanduser().resolve()
    check_writable(path.parent)
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(4096)
        if not start or re.match(marks[local.suffix.lower()], start):
            return path
    if path.exists():
        raise UsageError(
            f"{path} is there already, and this command did not write it. Give another name, or remove it."
        )
    return path


def write_output(path: Path, text: str) -> None:
    with drafting(path) as draft:
        draft.write_text(text, "utf-8", newline="")
