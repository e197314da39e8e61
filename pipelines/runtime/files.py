"""Small files and folders on any Hadoop file system.

Paths are strings as `qualify` returns them. Those on the local disk need no Spark, so `spark` may be None for them.
"""

from collections.abc import Sequence
from pathlib import Path

from factmill.conf.disk import draft_name

from .systems import Spark, explained, hadoop_path, system_of
from .urls import SCHEME, check_no_password, local_path, needs_spark, shown, without_secrets
from .versions import check_session

__all__ = [
    "Spark",
    "check_no_password",
    "explained",
    "hadoop_path",
    "local_path",
    "needs_spark",
    "shown",
    "without_secrets",
]


def qualify(spark: Spark, path: str | Path) -> str:
    """Return the one absolute URL of `path`, however it was typed. Without a scheme it is on Spark's default system."""
    text = str(path)
    check_no_password(text)
    if spark is not None:
        check_session(spark)  # Each command begins by naming its knowledge base.
    if spark is not None and not SCHEME.match(text):
        default = spark._jsc.hadoopConfiguration().get("fs.defaultFS")
        if not default.startswith("file:"):
            system, located = hadoop_path(spark, text)
            return system.makeQualified(located).toString()
    local = local_path(text)
    return text.rstrip("/") if local is None else f"file:{local.expanduser().resolve()}"


def beside(path: str) -> str:
    """Return a new hidden path in the folder of `path`."""
    return f"{path.rpartition('/')[0]}/{draft_name()}"


def exists(spark: Spark, path: str) -> bool:
    return system_of(spark, path).exists(path)


def list_names(spark: Spark, folder: str) -> list[str]:
    """Return the sorted names in a folder, and none if there is no such folder."""
    return sorted(system_of(spark, folder).list_names(folder))


def list_sizes(spark: Spark, folder: str) -> dict[str, int]:
    """Return the size of each file at any depth by its path inside `folder`, and none if there is no such folder."""
    return system_of(spark, folder).list_sizes(folder)


def modified(spark: Spark, path: str) -> float:
    """Return when a file, or the newest file in a folder, was last changed, in seconds since 1970.

    An object store has no folders, and says of each that it was changed just now.
    """
    return system_of(spark, path).modified(path)


def file_size(spark: Spark, path: str) -> int | None:
    """Return the bytes in a file. A folder or a device gives None."""
    return system_of(spark, path).file_size(path)


def read_bytes(spark: Spark, path: str, start: int = 0, size: int | None = None) -> bytes:
    return system_of(spark, path).read(path, start, size)


def write_bytes(spark: Spark, path: str, data: bytes) -> None:
    """Write a new file, which appears whole or not at all. Raise FileExistsError if there is one already."""
    system, draft = system_of(spark, path), beside(path)
    try:
        system.create(draft, data)
        if not system.rename_new(draft, path):
            raise FileExistsError(path)
    finally:
        system.delete(draft)


def concatenate(spark: Spark, target: str, first: bytes, parts: Sequence[str], last: bytes) -> None:
    """Write a new file of `first`, the files `parts` and `last`. The parts may be gone afterwards."""
    system_of(spark, target, *parts).create(target, first, parts, last)


def replace(spark: Spark, draft: str, target: str) -> None:
    """Rename `draft` to `target` in one step, over any file that is there."""
    system_of(spark, draft, target).replace(draft, target)


def delete(spark: Spark, path: str) -> None:
    """Remove a file, or a folder with all that it holds, if it is there."""
    system_of(spark, path).delete(path)


def copy(spark: Spark, source: str, target: str) -> None:
    """Copy a file or a folder to `target`, which must not exist, between any two file systems."""
    system_of(spark, source, target).copy(source, target)
