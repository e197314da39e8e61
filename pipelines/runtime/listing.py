"""The files under a folder, with their sizes, on any file system."""

from contextlib import suppress
from pathlib import Path

from . import files


def list_sizes(spark: files.Spark, folder: str) -> dict[str, int]:
    """Return the size of each file at any depth by its path inside `folder`, and none if there is no such folder."""
    sizes: dict[str, int] = {}
    if local := files.local_path(folder):
        for path in filter(Path.is_file, local.rglob("*")):
            with suppress(FileNotFoundError):  # A writer's draft may go while the folder is listed.
                sizes[path.relative_to(local).as_posix()] = path.stat().st_size
        return sizes
    if not files.exists(spark, folder):
        return {}
    system, located = files.hadoop_path(spark, folder)
    for status in system.listStatus(located):
        name = status.getPath().getName()
        if status.isDirectory():
            sizes |= {f"{name}/{inner}": size for inner, size in list_sizes(spark, f"{folder}/{name}").items()}
        else:
            sizes[name] = status.getLen()
    return sizes
