"""What an executor on another machine checks, since its disk and its factmill may not be the driver's."""

import hashlib
import os
import socket
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from factmill.conf.errors import UsageError

from .readers.inputs import InputFile

SHARE = "Give a URL such as s3a:// or hdfs://, or a folder that every executor has at the same path."


@cache
def code_digests() -> frozenset[bytes]:
    """Return a hash of each module and word list that decides what an executor makes of a document."""
    root = Path(__file__).parents[1]
    patterns = ("conf/*.py", "models/resolution/words/*", "models/**/*.py", "udfs/**/*.py")
    return frozenset(hashlib.sha256(path.read_bytes()).digest() for pattern in patterns for path in root.glob(pattern))


def check_executor(digests: frozenset[bytes], marker: str | None, _rows: Iterable) -> None:
    """Refuse to work with other code than the driver's, or without a sight of the file `marker`."""
    if digests - code_digests():  # It may have more: setuptools also packs what an earlier build left.
        raise UsageError(
            f"The executor on {socket.gethostname()} has another factmill than the driver. "
            "Pack its environment again, from the code that the driver runs."
        )
    if marker and not os.access(marker, os.F_OK):
        raise _unseen(str(Path(marker).parent))


def read_shared(read: Callable[..., Iterable[tuple]], file: InputFile, blocks: Iterator[bytes] | None) -> Iterable:
    """Return `read` of a local file. If it is not the one that the driver listed, the fault is not the file's."""
    if file.size and not (os.access(file.path, os.F_OK) and Path(file.path).stat().st_size == file.size):
        raise _unseen(file.path)
    return read(file, blocks)


def _unseen(path: str) -> UsageError:
    return UsageError(f"The executor on {socket.gethostname()} does not see {path} as the driver does. {SHARE}")
