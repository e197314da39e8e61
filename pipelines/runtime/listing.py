"""The files under a folder, with their sizes and times, on any file system."""

from typing import NamedTuple

from . import files


class Listed(NamedTuple):
    size: int
    #: In seconds since 1970.
    modified: float


def list_tree(spark: files.Spark, folder: str) -> dict[str, Listed]:
    """Return each file at any depth by its path inside `folder`, and none if there is no such folder."""
    if local := files.local_path(folder):
        found = {path.relative_to(local).as_posix(): path.stat() for path in local.rglob("*") if path.is_file()}
        return {name: Listed(status.st_size, status.st_mtime) for name, status in found.items()}
    if not files.exists(spark, folder):
        return {}
    system, located = files.hadoop_path(spark, folder)
    listed: dict[str, Listed] = {}
    for status in system.listStatus(located):
        name = status.getPath().getName()
        if status.isDirectory():
            listed |= {f"{name}/{inner}": file for inner, file in list_tree(spark, f"{folder}/{name}").items()}
        else:
            listed[name] = Listed(status.getLen(), status.getModificationTime() / 1000)
    return listed
