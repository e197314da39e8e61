"""Output for people and for programs."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property
from typing import Any

#: A summary is shorter, so an export that follows one is still written. A stream of records soon passes it.
_UNREAD_RESULTS = 1 << 14


class ReaderGone(BaseException):
    """Nothing reads the command's results any more. Like `SystemExit`, it passes the handlers of failures."""


class _Guarded:
    """A standard stream that goes nowhere once its reader has gone, for up to `most_unread` characters."""

    def __init__(self, stream: Any, most_unread: float) -> None:
        self._stream, self._room, self._is_read = stream, most_unread, True

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @cached_property
    def buffer(self) -> "_Guarded":
        return _Guarded(self._stream.buffer, self._room)

    def write(self, data: Any) -> int:
        if self._is_read:
            self._try(self._stream.write, data)
        elif self._room < 0:
            raise ReaderGone
        else:
            self._room -= len(data)
        return len(data)

    def writelines(self, lines: Any) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, step: Callable[..., object], *arguments: Any) -> None:
        try:
            step(*arguments)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            self._is_read = False


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Let the work go on without a reader of its progress or its summary. Results that go unread raise `ReaderGone`."""
    with redirect_stdout(_Guarded(sys.stdout, _UNREAD_RESULTS)), redirect_stderr(_Guarded(sys.stderr, math.inf)):
        yield


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print rows of text in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))


def printable(text: str) -> str:
    """Escape control characters, so that a name from a document cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
