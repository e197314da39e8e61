"""Small files and folders on any Hadoop file system.

Paths are strings as `qualify` returns them. Those on the local disk need no Spark, so `spark` may be None for them.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Optional
from uuid import uuid4

from py4j.protocol import Py4JJavaError

from factmill.conf.errors import UnreachableError, UsageError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Spark = Optional["SparkSession"]
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")
#: A secret key may hold a slash. A port, and a path with "@" after it, is no password.
_PASSWORD = re.compile(r"(?<=://)[^/@:\s]*:(?!\d{2,5}/)\S*@")
_QUERY = re.compile(r"^(https?://[^?]*)\?.*", re.IGNORECASE)


def local_path(path: str | Path) -> Path | None:
    """Return the path on the local disk that `path` names, or None for another file system's URL."""
    text = re.sub(r"^file:(//)?(?=/)", "", str(path))
    return None if _SCHEME.match(text) else Path(text)


def needs_spark(path: str) -> bool:
    """Return whether `path`, as typed, may be on another file system, which only a SparkSession can open."""
    return local_path(path) is None or ("HADOOP_CONF_DIR" in os.environ and not path.startswith("file:"))


def without_secrets(text: str) -> str:
    """Return a path or a URL without a password, and without a web address's query, which may be a signature."""
    return _QUERY.sub(r"\1", _PASSWORD.sub("", text))


def check_no_password(url: str) -> None:
    if _PASSWORD.search(url):
        raise UsageError(
            f"The URL of {without_secrets(url)} holds a password, which would be stored. Put it in Hadoop's settings."
        )


@contextmanager
def explained(spark: Spark, url: str) -> Iterator[None]:
    """Turn a Hadoop file system's failure to open `url` into an error that says what to check."""
    try:
        yield
    except Py4JJavaError as error:
        cause = error.java_exception.toString().partition("\n")[0]
        if "S3AFileSystem not found" in cause:
            version = spark._jvm.org.apache.hadoop.util.VersionInfo.getVersion()  # type: ignore[union-attr]
            fix = f"Set spark.jars.packages to org.apache.hadoop:hadoop-aws:{version}."
            raise UsageError(f"Cannot open {url}: Spark has no connector for S3. {fix}") from error
        if re.search(r"Connect|Timeout|UnknownHost|Status Code: 5", cause):
            raise UnreachableError(f"Cannot reach {url}: {cause}. Check the address, or try later.") from error
        raise UsageError(f"Cannot open {url}: {cause}. Check the URL, its connector and its credentials.") from error


def hadoop_path(spark: Spark, path: str) -> tuple[Any, Any]:
    """Return Hadoop's `FileSystem` and `Path` objects for `path`."""
    if spark is None:
        raise UsageError(f"{path} is not on the local disk, so reading it needs a SparkSession.")
    jvm: Any = spark._jvm
    located = getattr(jvm, "org.apache.hadoop.fs.Path")(path)
    return located.getFileSystem(spark._jsc.hadoopConfiguration()), located


def qualify(spark: Spark, path: str | Path) -> str:
    """Return the one absolute URL of `path`, however it was typed. Without a scheme it is on Spark's default system."""
    text = str(path)
    check_no_password(text)
    if spark is not None and not _SCHEME.match(text):
        default = spark._jsc.hadoopConfiguration().get("fs.defaultFS")
        if not default.startswith("file:"):
            system, located = hadoop_path(spark, text)
            return system.makeQualified(located).toString()
    local = local_path(text)
    return text.rstrip("/") if local is None else f"file:{local.expanduser().resolve()}"


def shown(path: str) -> str:
    """Return `path` as a person would write it."""
    return str(local_path(path) or path)


def exists(spark: Spark, path: str) -> bool:
    if local := local_path(path):
        return local.exists()
    with explained(spark, path):
        system, located = hadoop_path(spark, path)
        return system.exists(located)


def list_names(spark: Spark, folder: str) -> list[str]:
    """Return the sorted names in a folder, and none if there is no such folder."""
    if local := local_path(folder):
        return sorted(child.name for child in local.iterdir()) if local.is_dir() else []
    if not exists(spark, folder):
        return []
    system, located = hadoop_path(spark, folder)
    return sorted(child.getPath().getName() for child in system.listStatus(located))


def modified(spark: Spark, path: str) -> float:
    """Return when a file or folder was last changed, in seconds since 1970."""
    if local := local_path(path):
        return local.stat().st_mtime
    system, located = hadoop_path(spark, path)
    return system.getFileStatus(located).getModificationTime() / 1000


def read_bytes(spark: Spark, path: str) -> bytes:
    if local := local_path(path):
        return local.read_bytes()
    system, located = hadoop_path(spark, path)
    stream = system.open(located)
    try:
        return bytes(stream.readAllBytes())
    finally:
        stream.close()


def write_bytes(spark: Spark, path: str, data: bytes) -> None:
    """Write a new file, which appears whole or not at all. Raise FileExistsError if there is one already."""
    folder, _, name = path.rpartition("/")
    draft = f"{folder}/.{name}.{uuid4().hex}"
    try:
        if (local := local_path(path)) and (local_draft := local_path(draft)):
            local.parent.mkdir(parents=True, exist_ok=True)
            with local_draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if local.exists():
                raise FileExistsError(path)
            local_draft.rename(local)
            return
        system, located = hadoop_path(spark, draft)
        stream = system.create(located, False)
        stream.write(bytearray(data))
        stream.close()
        if exists(spark, path) or not system.rename(located, hadoop_path(spark, path)[1]):
            raise FileExistsError(path)
    finally:
        delete(spark, draft)


def delete(spark: Spark, path: str) -> None:
    """Remove a file, or a folder with all that it holds, if it is there."""
    if local := local_path(path):
        shutil.rmtree(local) if local.is_dir() else local.unlink(missing_ok=True)
    else:
        system, located = hadoop_path(spark, path)
        system.delete(located, True)


def copy(spark: Spark, source: str, target: str) -> None:
    """Copy a file or a folder to `target`, which must not exist, between any two file systems."""
    if (local := local_path(source)) and (local_target := local_path(target)):
        local_target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if local.is_dir() else shutil.copyfile)(local, local_target)
        return
    system, located = hadoop_path(spark, source)
    util = getattr(spark._jvm, "org.apache.hadoop.fs.FileUtil")  # type: ignore[union-attr]
    util.copy(system, located, *hadoop_path(spark, target), False, system.getConf())
