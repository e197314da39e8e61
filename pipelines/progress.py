"""What a run is doing, for a person at a terminal or for a scheduler's log."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TextIO

_LOG_SECONDS = 20


class Progress:
    """Writes to `stream`, or nowhere if that is None. A terminal gets one line that changes; a log gets few."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self._terminal = bool(stream and stream.isatty())
        self._reported = -math.inf

    def say(self, text: str, passing: bool = False) -> None:
        """Show a line. On a terminal the next one replaces it if it is `passing`."""
        if self._stream:
            line = f"\r{text}\033[K" if self._terminal else text
            print(line, end="" if passing and self._terminal else "\n", file=self._stream, flush=True)

    def report(self, text: str, passing: bool) -> None:
        """Do as `say` does, but leave out of a log the `passing` lines that come too soon after another."""
        if self._terminal or not passing or time.monotonic() > self._reported + _LOG_SECONDS:
            self._reported = time.monotonic()
            self.say(text, passing)

    @contextmanager
    def counting(self, documents: int, size: int, done: Callable[[], tuple[int, int]]) -> Iterator[None]:
        """Show, while the block runs, how far `done()` has come towards this many documents and bytes."""
        began, ended = time.monotonic(), threading.Event()

        def line() -> str:
            return rate_line(*done(), documents, size, time.monotonic() - began)

        def tick() -> None:
            while not ended.wait(1 if self._terminal else _LOG_SECONDS):
                self.say(line(), passing=True)

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        self.say(line(), passing=True)
        try:
            yield
        finally:
            ended.set()
            ticker.join()
            self.say(line())


def rate_line(documents: int, size: int, all_documents: int, all_size: int, seconds: float) -> str:
    """Return the documents done, the rate and the time left, which goes by bytes because documents differ."""
    line = f"Extracting: {min(documents, all_documents):,} of {all_documents:,} documents"
    if size:
        left = timedelta(seconds=round(max(0, all_size - size) * seconds / size))
        line += f", {documents / seconds:,.1f} a second, {size / seconds / 1000:,.0f} kB/s, {left} left"
    return line
