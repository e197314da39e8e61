"""The local disk, and Hadoop's file systems, behind one interface."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Optional, Protocol

from py4j.protocol import Py4JJavaError

from factmill.conf import disk
from factmill.conf.errors import UnreachableError, UsageError

from .urls import local_path, shown

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Spark = Optional["SparkSession"]
_BUFFER = 1 << 20


class FileSystem(Protocol):
    """What `files.py` needs of a file system. Its functions say what each step promises."""

    def exists(self, path: str) -> bool: ...
    def list_names(self, folder: str) -> list[str]: ...
    def list_sizes(self, folder: str) -> dict[str, int]: ...
    def modified(self, path: str) -> float: ...
    def file_size(self, path: str) -> int | None: ...
    def read(self, path: str, start: int = 0, size: int | None = None) -> bytes: ...
    def create(self, path: str, first: bytes, parts: Sequence[str] = (), last: bytes = b"") -> None: ...
    def rename_new(self, draft: str, target: str) -> bool: ...
    def replace(self, draft: str, target: str) -> None: ...
    def delete(self, path: str) -> None: ...
    def copy(self, source: str, target: str) -> None: ...


def system_of(spark: Spark, *paths: str) -> FileSystem:
    """Return the file system that reaches all of these paths."""
    return LocalDisk() if all(map(local_path, paths)) else Hadoop(spark)


class LocalDisk:
    def exists(self, path: str) -> bool:
        return _local(path).exists()

    def list_names(self, folder: str) -> list[str]:
        return [child.name for child in _local(folder).iterdir()] if _local(folder).is_dir() else []

    def list_sizes(self, folder: str) -> dict[str, int]:
        sizes, root = {}, _local(folder)
        for path in filter(Path.is_file, root.rglob("*")):
            with suppress(FileNotFoundError):  # A writer's draft may go while the folder is listed.
                sizes[path.relative_to(root).as_posix()] = path.stat().st_size
        return sizes

    def modified(self, path: str) -> float:
        inside = [each.stat().st_mtime for each in _local(path).rglob("*") if each.is_file()]
        return max(inside, default=_local(path).stat().st_mtime)

    def file_size(self, path: str) -> int | None:
        return _local(path).stat().st_size if _local(path).is_file() else None

    def read(self, path: str, start: int = 0, size: int | None = None) -> bytes:
        with _local(path).open("rb") as file:
            file.seek(start)
            return file.read(size)

    def create(self, path: str, first: bytes, parts: Sequence[str] = (), last: bytes = b"") -> None:
        _local(path).parent.mkdir(parents=True, exist_ok=True)
        with _local(path).open("xb") as file:
            file.write(first)
            for part in map(_local, parts):
                with part.open("rb") as source:
                    shutil.copyfileobj(source, file, _BUFFER)
                part.unlink()  # So that the disk need not hold an export twice.
            file.write(last)
            file.flush()
            os.fsync(file.fileno())

    def rename_new(self, draft: str, target: str) -> bool:
        if is_new := not self.exists(target):
            _local(draft).rename(_local(target))
        return is_new

    def replace(self, draft: str, target: str) -> None:
        disk.replace(_local(draft), _local(target))

    def delete(self, path: str) -> None:
        disk.remove(_local(path))

    def copy(self, source: str, target: str) -> None:
        _local(target).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if _local(source).is_dir() else shutil.copyfile)(_local(source), _local(target))


class Hadoop:
    """Every file system that Spark's JVM has a connector for."""

    def __init__(self, spark: Spark) -> None:
        self._spark = spark

    @property
    def _package(self) -> Any:
        return self._spark._jvm.org.apache.hadoop  # type: ignore[union-attr]

    def exists(self, path: str) -> bool:
        with explained(self._spark, path):
            system, located = hadoop_path(self._spark, path)
            return system.exists(located)

    def list_names(self, folder: str) -> list[str]:
        return [child.getPath().getName() for child in self._children(folder)]

    def list_sizes(self, folder: str) -> dict[str, int]:
        return {name: status.getLen() for name, status in self._files(folder)}

    def modified(self, path: str) -> float:
        return max((status.getModificationTime() / 1000 for _, status in self._files(path)), default=time.time())

    def file_size(self, path: str) -> int | None:
        system, located = hadoop_path(self._spark, path)
        status = system.getFileStatus(located)
        return status.getLen() if status.isFile() else None

    def read(self, path: str, start: int = 0, size: int | None = None) -> bytes:
        with self._opened(path) as stream:
            stream.seek(start)
            return bytes(stream.readAllBytes() if size is None else stream.readNBytes(size))

    def create(self, path: str, first: bytes, parts: Sequence[str] = (), last: bytes = b"") -> None:
        system, located = hadoop_path(self._spark, path)
        if local_path(path):
            system = system.getRawFileSystem()  # Which leaves no checksum file beside it.
        with closing(system.create(located, False)) as stream:
            stream.write(bytearray(first))
            for part in parts:
                with self._opened(part) as source:
                    self._package.io.IOUtils.copyBytes(source, stream, _BUFFER)
            stream.write(bytearray(last))

    def rename_new(self, draft: str, target: str) -> bool:
        system, source = hadoop_path(self._spark, draft)
        return not self.exists(target) and system.rename(source, hadoop_path(self._spark, target)[1])

    def replace(self, draft: str, target: str) -> None:
        if self.rename_new(draft, target):
            return
        system, source = hadoop_path(self._spark, draft)
        rename = self._package.fs.Options.Rename
        options = self._spark.sparkContext._gateway.new_array(rename, 1)  # type: ignore[union-attr]
        options[0] = rename.OVERWRITE
        context = self._package.fs.FileContext.getFileContext(source.toUri(), system.getConf())
        context.rename(source, hadoop_path(self._spark, target)[1], options)

    def delete(self, path: str) -> None:
        system, located = hadoop_path(self._spark, path)
        system.delete(located, True)

    def copy(self, source: str, target: str) -> None:
        system, located = hadoop_path(self._spark, source)
        self._package.fs.FileUtil.copy(system, located, *hadoop_path(self._spark, target), False, system.getConf())

    def _files(self, folder: str) -> Iterator[tuple[str, Any]]:
        """Yield the status of each file at any depth, with its path inside the folder."""
        for status in self._children(folder):
            name = status.getPath().getName()
            if status.isDirectory():
                yield from ((f"{name}/{inner}", file) for inner, file in self._files(f"{folder}/{name}"))
            else:
                yield name, status

    def _children(self, folder: str) -> list[Any]:
        """Return what a folder holds now. It may go at any moment: some object stores clear away empty folders."""
        with explained(self._spark, folder):
            system, located = hadoop_path(self._spark, folder)
            try:
                return list(system.listStatus(located))
            except Py4JJavaError as error:
                if error.java_exception.getClass().getName() != "java.io.FileNotFoundException":
                    raise
                return []

    def _opened(self, path: str) -> Any:
        system, located = hadoop_path(self._spark, path)
        return closing(system.open(located))


def _local(path: str) -> Path:
    return Path(shown(path))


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
