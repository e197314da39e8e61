"""What all commands share: their arguments' forms, their summaries and how they fail."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from factmill.conf.errors import FactmillError, UsageError, describe, from_worker
from factmill.conf.settings import Settings, load_settings
from factmill.pipelines.files import Spark, needs_spark, qualify, shown

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

#: About a million evidence records as JSON, which Parquet holds in a quarter of the bytes.
_SMALL_BYTES = 256 << 20
#: The settings that also have a flag of their own, with its placeholder and help.
_FLAGS = {
    "graph.min_confidence": ("X", "the confidence from which evidence counts, from 0 to 1"),
    "graph.base_iri": ("IRI", "what the IRIs of entities begin with"),
    "read.text_column": ("NAME", "the column that holds the text"),
    "read.id_column": ("NAME", "the column that holds a document's id"),
    "read.title_column": ("NAME", "the column that holds the title"),
}
COLUMN_FLAGS = ("read.text_column", "read.id_column", "read.title_column")


class Parser(argparse.ArgumentParser):
    """A command's arguments. A mistake in them is a `UsageError`."""

    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(f"factmill {name}", description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")

    def add_settings(self, *names: str) -> None:
        """Add `--set`, `--config`, and for each setting named its own flag, such as `--min-confidence`."""
        for name in names:
            placeholder, text = _FLAGS[name]
            self.add_argument(f"--{name.split('.')[1].replace('_', '-')}", dest=name, metavar=placeholder, help=text)
        self.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE", help="change a setting")
        self.add_argument("--config", metavar="FILE", help="a TOML file of settings")

    def add_knowledge_base(self) -> None:
        """Add `--kb` and `--json`."""
        self.add_argument("--kb", required=True, metavar="DIR", type=_not_empty, help="the knowledge base")
        self.add_argument("--json", action="store_true", help="print JSON in place of text")


def read_settings(arguments: argparse.Namespace) -> Settings:
    """Return the settings that the flags of `Parser.add_settings` gave."""
    flags = [f"{name}={value}" for name, value in vars(arguments).items() if name in _FLAGS and value is not None]
    return load_settings([*arguments.set, *flags], arguments.config)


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
        handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            run(argv)
            sys.stdout.flush()
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except Exception as error:
            if not isinstance(error, FactmillError) and os.environ.get("FACTMILL_LOG"):
                raise
            return _fail(from_worker(error), as_json="--json" in argv)
        finally:
            signal.signal(signal.SIGTERM, handler)
        return 0

    return main


def _fail(error: BaseException, as_json: bool) -> int:
    if not isinstance(error, FactmillError):
        error = FactmillError(f"{describe(error)} (set FACTMILL_LOG=warn for the full trace)")
    print(printable(f"factmill: {error}"), file=sys.stderr, flush=True)
    if as_json:
        print_json({"error": str(error), "exit_code": error.exit_code})
    return error.exit_code


def _not_empty(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return text
