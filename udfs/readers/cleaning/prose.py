"""Telling sentences from the labels, menus and captions around them, in text that has lost its markup."""

import re
from collections.abc import Iterable

_CLOSED = re.compile(r"""[.!?:;…。！？।؟]["'”’»)\]]*$""")
_LEGAL = re.compile(r"©|all rights reserved|\b(uses?|accept) cookies\b|\benable javascript\b", re.IGNORECASE)


def is_closed(line: str) -> bool:
    """Return whether a line ends as a sentence does."""
    return bool(_CLOSED.search(line[-6:]))


def is_prose(line: str, fewest: int) -> bool:
    """Return whether a line is a sentence, or has at least `fewest` words and reads like one with no full stop."""
    words = line.split()
    if len(words) < 40 and _LEGAL.search(line):
        return False
    if is_closed(line):
        return len(words) > 2 or (len(line) > 10 and not line.isascii())
    return len(words) >= fewest and sum(word.islower() for word in words) * 5 >= len(words) * 2 and " | " not in line


def unwrapped(lines: Iterable[str]) -> list[str]:
    """Join each line that breaks off in the middle of a sentence to the next."""
    joined: list[list[str]] = []
    for line in map(str.strip, lines):
        if joined and (last := joined[-1][-1]) and line[:1].islower() and " " in last and not is_closed(last):
            joined[-1].append(line)
        else:
            joined.append([line])
    return [*map(" ".join, joined)]


def paragraphs(lines: Iterable[str]) -> str:
    """Return one text of the lines that are not blank, with single spaces in them and an empty line between."""
    return "\n\n".join(filter(None, (" ".join(line.split()) for line in lines)))
