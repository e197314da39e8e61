"""The local disk: the cache folder, and files that appear whole or not at all."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

from .errors import UsageError


def cache_folder() -> Path:
    """Return where things that are downloaded or derived once are kept."""
    return user_cache_path("factmill", appauthor=False)


def check_writable(path: Path, fix: str = "Give another.") -> None:
    """Refuse a folder, which need not exist yet, that this user cannot make or write in."""
    nearest = next(each for each in (path, *path.absolute().parents) if os.access(each, os.F_OK))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise UsageError(f"Cannot write to {path}: {nearest} is not a folder that you may write to. {fix}")


def draft_name() -> str:
    """Return a new name for something unfinished, which is hidden from whatever lists its folder."""
    return f".factmill-{uuid4().hex}.tmp"


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a new path beside `path`. The file or folder that the block makes there then becomes `path`, in one step.

    A file replaces any earlier one. A folder gives way to one that another process has finished first.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(draft_name())
    try:
        yield draft
        try:
            replace(draft, path)
        except OSError:
            if not (draft.is_dir() and path.is_dir()):
                raise
    finally:
        remove(draft)


@contextmanager
def caching(path: Path) -> Iterator[Path]:
    """Do as `drafting` does, for a path in the cache folder."""
    check_writable(path.parent, "Set XDG_CACHE_HOME to another.")
    with drafting(path) as draft:
        yield draft


def replace(draft: Path, path: Path) -> None:
    """Rename `draft` to `path`, with the permissions of any file that it replaces."""
    if path.is_file():
        shutil.copymode(path, draft)
    draft.replace(path)


def remove(path: Path) -> None:
    """Remove a file, or a folder with all that it holds, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def checksum(path: Path) -> int | None:
    """Return a number that shows whether a file was cut or damaged, or None if there is no such file."""
    if not path.is_file():
        return None
    found = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            found = zlib.crc32(block, found)
    return found
