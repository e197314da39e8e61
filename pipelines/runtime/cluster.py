"""Working with executors that may share no disk with the driver. Nothing here imports Spark until it is used."""

import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from factmill.conf.disk import cache_folder, caching, checksum
from factmill.conf.errors import UsageError, describe, from_worker

from . import files

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import DataFrame, SparkSession


def is_local(master: str | None) -> bool:
    """Return whether this master runs tasks in the driver's own process."""
    return str(master).partition("[")[0] == "local"


def is_cluster(spark: "SparkSession") -> bool:
    return not is_local(spark.sparkContext.master)


def ship(context: "SparkContext", model: Path, id: str) -> str:
    """Send a model to executors, which may share no disk with the driver. Return where they will find it."""
    if is_local(context.master):
        return str(model)
    paths = sorted(model.iterdir())
    content = zlib.crc32(str([*map(checksum, paths)]).encode())
    archive = cache_folder() / "archives" / f"factmill-{id}-{content:08x}.tar"
    is_whole = archive.exists() and archive.stat().st_size > sum(
        path.stat().st_size for path in paths if path.is_file()
    )
    if not is_whole:
        with caching(archive) as draft, tarfile.open(draft, "w", dereference=True) as packed:
            for path in paths:  # Hadoop refuses an archive with an entry for "." itself.
                packed.add(path, path.name)
    context.addArchive(archive.as_uri())
    return archive.name


def check_executors(spark: files.Spark, folder: str, name: str) -> None:
    """Refuse executors that lack the driver's factmill, or that do not see this file of a local folder."""
    if spark is None or not is_cluster(spark):
        return
    from factmill.udfs.executors import check_executor, code_digests

    marker = files.local_path(f"{folder}/{name}")
    check = partial(check_executor, code_digests(), str(marker) if marker else None)
    try:
        spark.sparkContext.parallelize([]).foreachPartition(check)
    except Exception as error:
        if re.match("(ModuleNotFound|Import)Error", cause := describe(error)):
            fix = "Ship the environment with --archives, as docs/cluster.md shows."
            raise UsageError(f"The executors' Python cannot load factmill: {cause}. {fix}") from error
        raise from_worker(error) from None


@contextmanager
def delivered(frame: "DataFrame", folder: str) -> Iterator["DataFrame"]:
    """Give `frame`, to be written to the new `folder`. Fail if a part of it went to a disk that the driver lacks.

    An executor may join after `check_executors`, and Spark would commit the folder without its part, in silence.
    """
    if not (local := files.local_path(folder)) or not is_cluster(frame.sparkSession):
        yield frame
        return
    from pyspark.sql import Observation
    from pyspark.sql import functions as F

    from factmill.udfs.executors import SHARE

    from .batches import observed

    seen, numbered = Observation(), frame.withColumn("_part", F.spark_partition_id())
    yield numbered.observe(seen, F.collect_set("_part").alias("parts")).drop("_part")
    if set(observed(seen)["parts"]) - {int(part.name.split("-")[1]) for part in local.rglob("part-*")}:
        raise UsageError(f"An executor wrote {local} to a disk of its own. {SHARE}")
