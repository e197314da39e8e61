"""From what the user typed to files, with their sources."""

import glob
import os
import re
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from factmill.conf.errors import UsageError

DELTA_LOG = "_delta_log"
#: What Spark, Hadoop, Office and file managers leave beside documents. Other names that begin with `_` are read.
_BOOKKEEPING = re.compile(
    r"\..*|~\$.*|_SUCCESS|_temporary|_spark_metadata|_(common_)?metadata|_(started|committed)_(vacuum)?\d+"
    r"|__MACOSX|Thumbs\.db|desktop\.ini|.*_\$folder\$",
    re.DOTALL,
)
#: A file's `size`, `delta` and `stamp`.
_About = tuple[int, bool, str]
_SECOND = 10**9


class Piece(NamedTuple):
    """A part of a file that can be read by itself."""

    format: str
    #: A range of bytes, or in Parquet of row groups, and its size in bytes.
    start: int
    end: int
    size: int
    #: Its text is `before`, what the range holds but for the first `skip` bytes, and `after`. In Parquet, `skip` is
    #: the number of rows before the range.
    skip: int = 0
    before: bytes = b""
    after: bytes = b""


class InputFile(NamedTuple):
    source: str
    #: An absolute local path, or a URL.
    path: str
    #: The path relative to the input, which is the id of a file that is one document.
    name: str
    size: int = 0
    #: The path is the folder of a Delta table.
    delta: bool = False
    #: What changes with any edit of the file. It is empty where nothing is known to.
    stamp: str = ""
    piece: Piece | None = None

    @property
    def bytes_read(self) -> tuple[int, int]:
        """The offset of the first byte to read, and how many at most."""
        is_range = self.piece and self.piece.format != "parquet"
        return (self.piece.start, self.piece.size) if self.piece and is_range else (0, sys.maxsize)

    def place(self, position: str | None) -> str | None:
        """Return a position in what was read as one in the file. The lines before a piece are not counted."""
        start, _ = self.bytes_read
        return f"{position} from byte {start}" if position and start else position


def is_url(path: str) -> bool:
    """Return whether only a Hadoop file system can open this path."""
    return bool(re.match(r"(?!file:)[a-zA-Z][\w+.-]+:/", path))


def is_bookkeeping(name: str) -> bool:
    """Return whether a file or folder of this name is passed over when a folder is read."""
    return bool(_BOOKKEEPING.fullmatch(name))


def check_inputs(inputs: Sequence[str]) -> None:
    """Refuse a local input that does not exist."""
    for typed in map(str, inputs):
        if typed != "-" and not is_url(typed):
            _matches(typed)


def local_source(typed: str) -> str:
    """Return one local file, folder or glob with its links resolved."""
    return str(_matches(typed).resolved)


def local_place(typed: str) -> str:
    """Return one local file, folder or glob as an absolute path that keeps its links, wherever they lead today."""
    found = _matches(typed)
    if ".." in found.spelled.parts:  # After a link, that is not the folder before it.
        return str(found.resolved)
    return str(found.spelled if found.spelled.is_absolute() else _working_folder() / found.spelled)


def list_local(typed: str, source: str | None = None) -> tuple[str, list[InputFile]]:
    """Return the source and the files of one local file, folder or glob."""
    _, resolved, root, matches = _matches(typed)
    source = source or str(resolved)
    prefix = len(str(root).rstrip(os.sep)) + 1
    found = {path: about for match in matches for path, about in _walk(str(match), ())}
    files = [InputFile(source, path, path[prefix:] or root.name, *found[path]) for path in sorted(found)]
    return source, files


def _working_folder() -> Path:
    """Return it as the shell names it, which keeps a link that `cd` went through."""
    named = os.environ.get("PWD", "")
    is_true = named.startswith(os.sep) and ".." not in named and Path(named).resolve() == Path.cwd()
    return Path(named) if is_true else Path.cwd()


class _Matches(NamedTuple):
    spelled: Path
    resolved: Path
    #: The folder that names are relative to.
    root: Path
    paths: list[Path]


def _matches(typed: str) -> _Matches:
    spellings = [typed]
    if typed.startswith("file:"):
        plain = re.sub(r"^file:(//(localhost)?)?", "", typed)
        spellings = [plain, unquote(plain)]
    for path in (Path(spelling).expanduser() for spelling in spellings if spelling):
        if os.access(path, os.F_OK):  # A name with brackets is a name before it is a pattern.
            resolved = path.absolute() if path.is_fifo() else path.resolve()
            return _Matches(path, resolved, resolved if resolved.is_dir() else resolved.parent, [resolved])
        if glob.has_magic(str(path)):
            fixed = [*takewhile(lambda folder: os.access(folder, os.F_OK), reversed(path.parents))][-1]
            root, pattern = fixed.resolve(), path.relative_to(fixed)
            if matches := _glob(root, pattern):
                return _Matches(path, root / pattern, root, [*matches, *_closed_folders(root, pattern)])
            raise UsageError(f"No file matches {typed}. Check the pattern.")
    raise UsageError(f"The input {typed or repr(typed)} does not exist. Check the path.")


def _glob(root: Path, pattern: Path) -> list[Path]:
    names = glob.glob(str(pattern), root_dir=root, recursive=True)  # noqa: PTH207
    return [root / name for name in names if not any(map(is_bookkeeping, Path(name).parts))]


def _closed_folders(root: Path, pattern: Path) -> list[Path]:
    """Return the folders on a pattern's way that a glob passes over in silence: those that are away or forbidden."""
    on_the_way = (path for above in pattern.parents[:-1] for path in _glob(root, above))
    return [path for path in on_the_way if not os.access(path, os.R_OK | os.X_OK) and not path.is_file()]


def _walk(path: str, above: tuple[str, ...]) -> Iterator[tuple[str, _About]]:
    """Yield everything at or under `path`, following links but not loops."""
    if not os.path.isdir(path):  # noqa: PTH112
        yield path, _about(path, Path(path).stat()) if os.access(path, os.F_OK) else (0, False, "")
        return
    real = os.path.realpath(path)
    if real in above:
        return
    try:
        entries = list(os.scandir(path))
    except OSError as error:
        raise UsageError(f"Cannot list the folder {path}: {error.strerror}. Check its permissions.") from error
    if any(entry.name == DELTA_LOG for entry in entries):
        yield path, (0, True, "")
        return
    for entry in entries:
        if is_bookkeeping(entry.name):
            continue
        if entry.is_file():
            yield entry.path, _about(entry.path, entry.stat())
        elif entry.is_dir() or entry.is_symlink():
            yield from _walk(entry.path, (*above, real))


def _about(path: str, status: os.stat_result) -> _About:
    """No program can set a file's ctime. But a disk that keeps it in whole seconds could hide a second edit."""
    changed = status.st_ctime_ns
    is_too_fresh = changed % _SECOND == 0 and abs(time.time_ns() - changed) < 3 * _SECOND
    is_valid_name = path.isascii() or path.encode(errors="replace").decode() == path
    is_known = stat.S_ISREG(status.st_mode) and is_valid_name and not is_too_fresh
    return status.st_size, False, f"{status.st_ino} {status.st_mtime_ns} {changed}" if is_known else ""
