"""Single files that the executors write in parts, and that appear whole or not at all."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

from pyspark.sql import DataFrame, SparkSession

from . import files
from .cluster import delivered
from .files import replace

__all__ = ["join_parts", "replace", "sample", "scratch_beside", "write_text"]
_SAMPLE = 1 << 20


@contextmanager
def scratch_beside(spark: SparkSession, path: str) -> Iterator[str]:
    """Yield a new hidden path in the folder of `path`, and afterwards remove whatever is at it."""
    scratch = files.beside(path)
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
    files.concatenate(spark, target, first, parts, last)


def sample(spark: files.Spark, path: str, *, from_end: bool = False) -> bytes | None:
    """Return the start of a file, without any gzip compression, or its end. A folder or a device gives None."""
    if (size := files.file_size(spark, path)) is None:
        return None
    data = files.read_bytes(spark, path, max(size - _SAMPLE, 0) if from_end else 0, _SAMPLE)
    if not path.lower().endswith(".gz"):
        return data
    try:
        return zlib.decompressobj(wbits=31).decompress(data, _SAMPLE)
    except zlib.error:
        return data
