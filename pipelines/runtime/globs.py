"""Patterns on a Hadoop file system. Hadoop's own take `**` for `*`, and fail on a name with a colon."""

import glob
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from factmill.udfs.readers.inputs import is_bookkeeping

#: A URL; the file's size in digits, or else `FOLDER`; and its stamp.
Entry = tuple[str, str, str]
FOLDER = "/"


def matching(list_folder: Callable[[str], list[Entry]], root: str, pattern: str) -> list[Entry]:
    """Return what a pattern matches under the folder `root`, as on a local disk, and with Hadoop's `{a,b}`."""
    listed = cache(list_folder)

    def under(entry: Entry, steps: list[str]) -> Iterator[Entry]:
        url, size, _ = entry
        if not steps:
            yield entry
            return
        if size != FOLDER:
            return
        step, *rest = steps
        if step == "**":
            yield from under(entry, rest)
        for child in listed(url):
            name = child[0].rpartition("/")[2]
            if fnmatchcase(name, step) and not is_bookkeeping(name):
                yield from under(child, steps if step == "**" else rest)

    unescaped = re.sub(r"\\([^{},])", lambda found: glob.escape(found[1]), pattern.replace("[^", "[!"))
    return sorted({entry for each in _expanded(unescaped) for entry in under((root, FOLDER, ""), each.split("/"))})


def _expanded(pattern: str) -> Iterator[str]:
    """Yield a pattern for each choice in braces."""
    if not (braces := re.search(r"(?<!\\)\{([^{}]*)\}", pattern)):
        yield re.sub(r"\\([{},])", r"\1", pattern)
        return
    for choice in braces[1].split(","):
        yield from _expanded(pattern[: braces.start()] + choice + pattern[braces.end() :])
