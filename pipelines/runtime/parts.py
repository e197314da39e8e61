"""Single files that the executors write in parts, and that appear whole or not at all."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import reduce
from typing import Any
from uuid import uuid4

from pyspark.sql import DataFrame, SparkSession

from . import files
from .cluster import delivered

_BUFFER = 1 << 20


@contextmanager
def scratch_beside(spark: SparkSession, path: str) -> Iterator[str]:
    """Yield a new hidden path in the folder of `path`, and afterwards remove whatever is at it."""
    scratch = f"{path.rpartition('/')[0]}/.factmill-{uuid4().hex}.tmp"
    try:
        yield scratch
    finally:
        files.delete(spark, scratch)


def write_text(sections: Sequence[DataFrame], folder: str, *, compress: bool = False) -> None:
    """Write the rows of `sections`, one after the other, as lines of the parts in a new folder."""
    with delivered(reduce(DataFrame.union, sections), folder) as lines:
        lines.write.text(folder, compression="gzip" if compress else "none")


def join_parts(
    spark: SparkSession, folder: str, target: str, header: str = "", footer: str = "", *, compress: bool = False
) -> None:
    """Copy the parts in `folder`, in their order, to a new file. Gzip files that are joined are one gzip file."""
    parts = [f"{folder}/{name}" for name in files.list_names(spark, folder) if name.startswith("part-")]
    first, last = (
        gzip.compress(text.encode(), mtime=0) if compress and text else text.encode() for text in (header, footer)
    )
    if (local := files.local_path(target)) and files.local_path(folder):
        local.parent.mkdir(parents=True, exist_ok=True)
        with local.open("xb") as file:
            file.write(first)
            for part in filter(None, map(files.local_path, parts)):
                with part.open("rb") as source:
                    shutil.copyfileobj(source, file, _BUFFER)
                part.unlink()  # So that the disk need not hold the export twice.
            file.write(last)
            file.flush()
            os.fsync(file.fileno())
        return
    jvm: Any = spark._jvm
    system, located = files.hadoop_path(spark, target)
    with closing((system.getRawFileSystem() if local else system).create(located, False)) as stream:
        stream.write(bytearray(first))
        for name in parts:
            with _opened(spark, name) as source:
                jvm.org.apache.hadoop.io.IOUtils.copyBytes(source, stream, _BUFFER)
        stream.write(bytearray(last))


def replace(spark: SparkSession, draft: str, target: str) -> None:
    """Rename `draft` to `target` in one step, over any file that is there."""
    if (local := files.local_path(target)) and (local_draft := files.local_path(draft)):
        if local.exists():
            shutil.copymode(local, local_draft)
        local_draft.replace(local)
        return
    jvm: Any = spark._jvm
    system, source = files.hadoop_path(spark, draft)
    options = spark.sparkContext._gateway.new_array(jvm.org.apache.hadoop.fs.Options.Rename, 1)  # type: ignore[union-attr]
    options[0] = jvm.org.apache.hadoop.fs.Options.Rename.OVERWRITE
    destination = files.hadoop_path(spark, target)[1]
    if not files.exists(spark, target) and system.rename(source, destination):
        return
    context = jvm.org.apache.hadoop.fs.FileContext.getFileContext(source.toUri(), system.getConf())
    context.rename(source, destination, options)


def sample(spark: files.Spark, path: str, *, from_end: bool = False) -> bytes | None:
    """Return the start of a file, without any gzip compression, or its end. A folder or a device gives None."""
    if local := files.local_path(path):
        if not local.is_file():
            return None
        with local.open("rb") as file:
            file.seek(max(local.stat().st_size - _BUFFER, 0) if from_end else 0)
            data = file.read(_BUFFER)
    else:
        system, located = files.hadoop_path(spark, path)
        status = system.getFileStatus(located)
        if not status.isFile():
            return None
        with _opened(spark, path) as stream:
            stream.seek(max(status.getLen() - _BUFFER, 0) if from_end else 0)
            data = bytes(stream.readNBytes(_BUFFER))
    if not path.lower().endswith(".gz"):
        return data
    try:
        return zlib.decompressobj(wbits=31).decompress(data, _BUFFER)
    except zlib.error:
        return data


def _opened(spark: files.Spark, path: str) -> Any:
    system, located = files.hadoop_path(spark, path)
    return closing(system.open(located))
