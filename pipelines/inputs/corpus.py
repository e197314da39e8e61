"""The inputs as one DataFrame of documents, and of what is not one."""

import pickle
import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from functools import partial, reduce
from heapq import heapreplace
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from factmill.conf.errors import UsageError
from factmill.conf.settings import ReadSettings
from factmill.udfs.executors import read_shared
from factmill.udfs.readers import InputFile, Row, batches
from factmill.udfs.readers.columns import needed_columns
from factmill.udfs.readers.inputs import is_url, list_local, local_source
from factmill.udfs.readers.pieces import ReadBytes, cut
from factmill.udfs.readers.rows import MB, ReadError

from ..runtime import hadoop
from ..runtime.batches import empty_frame, from_arrow, repartition_by_id, struct_type
from ..runtime.cluster import is_cluster
from ..runtime.files import read_bytes
from ..tables import CORPUS, columns

#: What stands for a DataFrame where a file's name would.
FRAME = "a DataFrame"
#: Work is measured in bytes of JSON Lines. These say what a file's name adds to its size, and what opening it costs.
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zstd?|parquet|zip|tgz|xlsx)$", re.IGNORECASE)
_MARKUP = re.compile(r"\.(xml|warc|wet|html?|pdf|docx)\b", re.IGNORECASE)
_PER_FILE = 16_384
#: The least work that is worth a second task, the least that is worth a shuffle, and the most for one task.
_SMALL, _LARGE, _TASK = 2 * MB, 64 * MB, 128 * MB


class Corpus(NamedTuple):
    #: `tables.CORPUS`. Every action on it reads the inputs again.
    rows: DataFrame
    sources: list[str]
    files: list[InputFile]


def read_corpus(
    spark: SparkSession,
    inputs: Sequence[str],
    settings: ReadSettings,
    source: str | None = None,
    exclude: str | None = None,
) -> Corpus:
    """Return the rows of files, folders, globs and Hadoop URLs, apart from those under the folder `exclude`."""
    sources = {typed: source or source_of(spark, typed) for typed in map(str, inputs)}
    files = list_sources(spark, sources, exclude)
    return Corpus(read_files(spark, files, settings), sorted(set(sources.values())), files)


def read_files(spark: SparkSession, files: Sequence[InputFile], settings: ReadSettings) -> DataFrame:
    """Return `tables.CORPUS`. Every action on it reads the files again."""
    plain = in_pieces(spark, [file for file in files if not file.delta])
    cores = spark.sparkContext.defaultParallelism
    work = [*map(_work, plain)]
    if max(work, default=0) > max(_LARGE, 1.5 * sum(work) / cores) and cores > 1:
        # A compressed file can only be gone through by one task, so that task leaves the cleaning to all cores.
        raw = map_files(spark, plain, partial(batches.split_file, settings=settings), CORPUS)
        spread = raw.repartition(max(cores, sum(work) // _TASK))
        rows = spread.mapInArrow(partial(batches.finish_batches, settings=settings), CORPUS)
    else:
        rows = map_files(spark, plain, partial(batches.read_file, settings=settings), CORPUS)
    tables = [_read_delta(spark, file, settings) for file in files if file.delta]
    return reduce(DataFrame.union, tables, rows)


def read_frame(frame: DataFrame, source: str, settings: ReadSettings) -> DataFrame:
    """Return `tables.CORPUS` of a user's DataFrame, whose columns are found as a file's are."""
    try:
        return _read_table(frame, InputFile(source, FRAME, FRAME), settings)
    except ReadError as error:
        raise UsageError(f"Cannot read the DataFrame: {error}. In Python that flag is a keyword.") from error


def list_files(
    spark: SparkSession, inputs: Sequence[str], source: str | None = None, exclude: str | None = None
) -> list[InputFile]:
    """Return the files and Delta tables of the inputs, each with its source."""
    return list_sources(spark, dict.fromkeys(map(str, inputs), source), exclude)


def source_of(spark: SparkSession, typed: str) -> str:
    """Return an input's default source, which is the same however it was typed, without listing its files."""
    _refuse_standard_input([typed])
    return hadoop.remote_source(spark, typed) if is_url(typed) else local_source(typed)


def map_files(spark: SparkSession, files: Sequence[InputFile], read: batches.FileReader, schema: str) -> DataFrame:
    """Return the tuples that `read(file, blocks)` yields on the executors, in tasks of equal work.

    `blocks` are the bytes of a file on a Hadoop file system, and None for a local file.
    """
    struct = struct_type(schema)
    arrow = to_arrow_schema(struct)
    local, remote = ([file for file in files if is_url(file.path) == far] for far in (False, True))
    frames = []
    if local or not remote:
        read_local = partial(read_shared, read) if is_cluster(spark) else read
        frames.append(
            _tasks(spark, local).select("file").mapInArrow(partial(batches.local_files, read_local, arrow), struct)
        )
    if remote:
        blocks = hadoop.read_blocks(_tasks(spark, remote))
        frames.append(blocks.mapInArrow(partial(batches.remote_files, read, arrow), struct))
    return reduce(DataFrame.union, frames)


def in_pieces(spark: SparkSession, files: Sequence[InputFile]) -> list[InputFile]:
    """Return the files with each large one as its pieces, if it can be cut."""

    def reader(path: str) -> ReadBytes:
        return partial(read_bytes, spark, path if is_url(path) else f"file:{path}")

    return [piece for file in files for piece in cut(file, reader(file.path))]


def _tasks(spark: SparkSession, files: Sequence[InputFile]) -> DataFrame:
    """Return `hadoop.FILES`, with a partition for each task, so that none is sent the others' files."""
    if not files:
        return empty_frame(spark, hadoop.FILES)
    shares = _share(files, spark.sparkContext.defaultParallelism)
    dealt = [(task, file) for task, share in enumerate(shares) for file in share]
    rows = [
        (task, number, pickle.dumps(file), file.path if is_url(file.path) else "", *file.bytes_read)
        for number, (task, file) in enumerate(dealt)
    ]
    frame = from_arrow(spark, pa.table([*zip(*rows, strict=True)], names=["task", *columns(hadoop.FILES)]))
    return repartition_by_id(frame, len(shares), F.col("task").cast("int")) if len(shares) > 1 else frame.coalesce(1)


def list_sources(spark: SparkSession, sources: Mapping[str, str | None], exclude: str | None = None) -> list[InputFile]:
    """Return the files of each input under its own source, apart from those in the folder `exclude`."""
    _refuse_standard_input(sources)
    listings = [
        hadoop.list_remote(spark, typed, source) if is_url(typed) else list_local(typed, source)
        for typed, source in sources.items()
    ]
    files = {(file.source, file.path): file for _, found in listings for file in found}
    excluded = f"{exclude.removeprefix('file:').rstrip('/')}/" if exclude else ()
    return [file for file in files.values() if not f"{file.path}/".startswith(excluded)]


def is_little(files: Sequence[InputFile]) -> bool:
    """Return whether these files are read in about the time that any Spark job takes."""
    return sum(map(_work, files)) < _SMALL


def _refuse_standard_input(inputs: Collection[str]) -> None:
    if "-" in inputs:
        raise UsageError("Only `predict` and `read` take standard input. Save it to a file, and give that.")


def _work(file: InputFile) -> int:
    packed, markup = _COMPRESSED.search(file.path), _MARKUP.search(file.path.rpartition("/")[2])
    return _PER_FILE + (file.piece or file).size * (4 if packed else 1) * (16 if markup else 1)


def _share(files: Sequence[InputFile], cores: int) -> list[list[InputFile]]:
    """Deal files out to tasks, each next largest to the task with the least work."""
    total = sum(map(_work, files))
    count = min(len(files), max(1, min(cores, total // _SMALL), total // _TASK))
    shares: list[list[InputFile]] = [[] for _ in range(count)]
    loads = [(0, task) for task in range(count)]
    for file in sorted(files, key=_work, reverse=True):
        load, task = loads[0]
        shares[task].append(file)
        heapreplace(loads, (load + _work(file), task))
    return shares


def _read_delta(spark: SparkSession, file: InputFile, settings: ReadSettings) -> DataFrame:
    try:
        table = spark.read.format("delta").load(file.path if is_url(file.path) else f"file:{file.path}")
        return _read_table(table, file, settings)
    except (ReadError, PySparkException, Py4JJavaError) as error:
        reason = str(error).strip().partition("\n")[0]
        row = Row(file.source, file=file.path, outcome="unreadable", reason=reason)
        return spark.range(1, numPartitions=1).select(
            [F.lit(value).cast("string").alias(name) for name, value in row._asdict().items()]
        )


def _read_table(table: DataFrame, file: InputFile, settings: ReadSettings) -> DataFrame:
    nested = [field.name for field in table.schema if isinstance(field.dataType, StructType)]
    names = needed_columns(table.columns, settings, nested)
    records = table.select(["`{}`".format(name.replace("`", "``")) for name in names])
    return records.mapInArrow(partial(batches.delta_batches, file=file, settings=settings), CORPUS)


def as_list(inputs: str | Path | Sequence[str | Path]) -> list[str]:
    """Return one input or several as a list."""
    is_many = isinstance(inputs, Sequence | Set | Iterator) and not isinstance(inputs, str | bytes)
    paths: list[Any] = list(inputs) if is_many else [inputs]  # type: ignore[arg-type]
    for path in paths:
        if not isinstance(path, str | PathLike):
            kind = f"{type(path).__module__.partition('.')[0]}.{type(path).__name__}".removeprefix("builtins.")
            raise UsageError(
                f"An input is of type {kind}. Give paths. `extract` and `load` also take one Spark DataFrame, "
                "which spark.createDataFrame makes from records or a pandas frame."
            )
    return [*map(fspath, paths)]
