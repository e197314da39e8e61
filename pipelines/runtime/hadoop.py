"""Files on any Hadoop file system as streams of bytes for Python workers.

Spark has no such source: `binaryFile` holds a whole file in memory, and every source passes over names that begin
with `_`. So each executor's JVM opens the files, with the cluster's own connectors and credentials, and hands them to
its worker in small blocks. That takes one small Java class, built on first use by the compiler inside Spark.
"""

import atexit
import re
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from pyspark.sql import DataFrame, SparkSession

from factmill.conf.errors import UsageError
from factmill.udfs.readers.inputs import DELTA_LOG, InputFile, is_bookkeeping

from .. import tables
from .files import check_no_password, exists, explained, hadoop_path, without_secrets
from .globs import FOLDER, Entry, matching

_MAGIC = r"[*?\[{]"
#: What to read: at `most` this many bytes from `start`. `number` and `file` are passed on.
FILES = "number long, file binary, path string, start long, most long"
_BLOCKS = "number long, file binary, data binary, error string"
_LISTINGS = 16


def remote_source(spark: SparkSession, typed: str) -> str:
    """Return the default source of one file, folder or glob on a Hadoop file system."""
    check_no_password(typed)
    if typed.lower().startswith(("http:", "https:")):
        raise UsageError(f"{without_secrets(typed)} is a web address, which is not read. Download the file first.")
    with explained(spark, typed):
        system, path = hadoop_path(spark, typed)
        return system.makeQualified(path).toString()


def list_remote(spark: SparkSession, typed: str, source: str | None) -> tuple[str, list[InputFile]]:
    """Return the source and the files of one file, folder or glob on a Hadoop file system."""
    resolved = remote_source(spark, typed)
    with explained(spark, typed):
        system, path = hadoop_path(spark, resolved)
        if system.exists(path):
            status = system.getFileStatus(path)
            size = FOLDER if status.isDirectory() else str(status.getLen())
            matches = [(resolved, size, "" if size == FOLDER else str(_java_class(spark).stamp(system, status)))]
            root = resolved if status.isDirectory() else resolved.rpartition("/")[0]
        else:
            root = re.split(_MAGIC, resolved)[0].rpartition("/")[0]
            has_root = bool(re.search(_MAGIC, resolved)) and exists(spark, f"{root}/")
            matches = matching(partial(_entries, spark), root, resolved[len(root) + 1 :]) if has_root else []
        files = set(_walk(spark, matches))
    if not matches:
        raise UsageError(f"The input {typed} does not exist. Check the URL.")
    source, prefix = source or resolved, len(root.rstrip("/")) + 1
    return source, [
        InputFile(source, url, url[prefix:], size, delta, stamp) for url, size, delta, stamp in sorted(files)
    ]


def read_blocks(files: DataFrame) -> DataFrame:
    """Return the bytes of each of `FILES` in order, the first block with its `file`. A failure ends a file's blocks."""
    spark = files.sparkSession
    jvm: Any = spark._jvm
    session: Any = spark._jsparkSession
    reader = _java_class(spark)(session.sessionState().newHadoopConf())
    encoder = jvm.org.apache.spark.sql.Encoders.row(jvm.org.apache.spark.sql.types.StructType.fromDDL(_BLOCKS))
    rows: Any = files.select(tables.columns(FILES))
    return DataFrame(rows._jdf.flatMap(reader, encoder), spark)


def _entries(spark: SparkSession, url: str) -> list[Entry]:
    fields = _java_class(spark).list(*hadoop_path(spark, f"{url}/")).split("\0")
    return [*zip(fields[::3], fields[1::3], fields[2::3], strict=False)]


def _walk(spark: SparkSession, entries: list[Entry]) -> Iterator[tuple[str, int, bool, str]]:
    """Yield the URL, size, Delta flag and stamp of all at or under these. Folders of one depth are listed at once."""
    _java_class(spark)
    with ThreadPoolExecutor(_LISTINGS) as pool:
        while entries:
            yield from ((url, int(size), False, stamp) for url, size, stamp in entries if size != FOLDER)
            folders = [url for url, size, _ in entries if size == FOLDER]
            entries = []
            for url, inside in zip(folders, pool.map(partial(_entries, spark), folders), strict=True):
                named = {entry[0].rpartition("/")[2]: entry for entry in inside}
                if DELTA_LOG in named:
                    yield url, 0, True, ""
                else:
                    entries += [entry for name, entry in named.items() if not is_bookkeeping(name)]


@cache
def _java_class(spark: SparkSession) -> Any:
    """Compile HadoopFiles.java, and make it known to the driver and to the Spark session's tasks."""
    jvm: Any = spark._jvm
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    compiler = jvm.org.codehaus.janino.SimpleCompiler()
    compiler.setParentClassLoader(loader)
    compiler.cook(Path(__file__).with_name("HadoopFiles.java").read_text("utf-8"))
    folder = Path(tempfile.mkdtemp(prefix="factmill-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    jar = folder / f"{folder.name}.jar"
    with ZipFile(jar, "w") as archive:
        for name, code in compiler.getBytecodes().items():
            archive.writestr(f"{name.replace('.', '/')}.class", code)
    loader.addURL(jvm.java.net.URL(jar.as_uri()))
    # A jar added to the context would not reach a session that has its own class loader.
    spark.sql(f"ADD JAR '{jar.as_uri()}'")
    return getattr(jvm, "factmill.HadoopFiles")
