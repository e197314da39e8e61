"""Running a command: the Spark that it needs, and how it fails."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

from factmill.conf.errors import FactmillError, describe, disk_full, from_worker
from factmill.jobs.common.printing import ReaderGone, guarded_streams, print_json, printable
from factmill.pipelines.runtime.files import Spark, needs_spark, qualify, shown

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

#: About a million evidence records as JSON, which Parquet holds in a quarter of the bytes.
_SMALL_BYTES = 256 << 20


def spark_for(kb: str) -> Spark:
    """Return what a command needs to read a knowledge base's small files: nothing, if it is on the local disk."""
    return session_for("factmill", kb) if needs_spark(kb) else None


def session_for(name: str, kb: str, records: Sequence[str] = ()) -> "SparkSession":
    """Start Spark for work on the evidence in a knowledge base, and in these further files of `records`."""
    from factmill.pipelines.session import start_spark
    from factmill.udfs.readers.inputs import list_local

    if any(map(needs_spark, (kb, *records))):
        return start_spark(name)
    stored = sum(path.stat().st_size for path in Path(shown(qualify(None, kb)), "evidence").glob("*.parquet"))
    given = sum(file.size for typed in records for file in list_local(typed)[1])
    return start_spark(name, small=4 * stored + given < _SMALL_BYTES)


def command(run: Callable[[Sequence[str]], None]) -> Callable[..., int]:
    """Turn a command's body into its `main(argv) -> exit code`, in which every failure is one line."""

    @wraps(run)
    def main(argv: Sequence[str] | None = None) -> int:
        argv = sys.argv[1:] if argv is None else argv
        with _signals() as received, guarded_streams():
            try:
                run(argv)
                sys.stdout.flush()
            except ReaderGone:  # Such as `head`, which has all that it wants.
                pass
            except KeyboardInterrupt:
                return 128 + signal.SIGINT
            except Exception as error:
                if received:  # What was under way failed for having been stopped.
                    return 128 + received[0]
                if not isinstance(error, FactmillError) and os.environ.get("FACTMILL_LOG"):
                    raise
                return _fail(from_worker(error), as_json="--json" in argv)
        return 0

    return main


@contextmanager
def _signals() -> Iterator[list[int]]:
    """Have Ctrl-C and SIGTERM unwind the command without a trace. Yield the list of the signals that came."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        logging.disable()  # Py4J logs a call that is interrupted, with its trace.
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        logging.disable(logging.NOTSET)
        for number, handler in before.items():
            signal.signal(number, handler)


def _fail(error: BaseException, as_json: bool) -> int:
    if not isinstance(error, FactmillError):
        error = disk_full(error) or FactmillError(f"{describe(error)} (set FACTMILL_LOG=warn for the full trace)")
    print(printable(f"factmill: {error}"), file=sys.stderr, flush=True)
    if as_json:
        with suppress(ReaderGone):
            print_json({"error": str(error), "exit_code": error.exit_code})
    return error.exit_code
