"""A driver for spark-submit that does what a test asks of it, so that many commands share one set of executors."""

import io
import os
import subprocess
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from multiprocessing.connection import Client

from factmill.conf.errors import UsageError
from factmill.jobs.cli import main
from factmill.pipelines.runtime import files
from factmill.pipelines.session import start_spark
from factmill.pipelines.store.layout import Store
from factmill.pipelines.store.lock import writing


def command(*arguments):
    """Return a command's exit code, and what it printed on each stream."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        return main([*map(str, arguments)]), out.getvalue(), err.getvalue()


def second_writer(kb, *arguments):
    with writing(Store(spark, kb), 300):
        return command(*arguments)


def copy(source, target):
    source, target = files.qualify(spark, source), files.qualify(spark, target)
    files.delete(spark, target)
    files.copy(spark, source, target)


def download(url, target):
    """Copy each object. For a while SeaweedFS still lists a deleted folder, on which a folder's copy would fail."""
    system, located = files.hadoop_path(spark, url)
    objects = system.listFiles(located, True)
    while objects.hasNext():
        source = objects.next().getPath().toString()
        files.copy(spark, source, f"file:{target}{source.removeprefix(url)}")


def write_unchecked(kb):
    """Write as executors would that joined after the check."""
    try:
        Store(spark, kb).write_parquet(spark.range(9, numPartitions=2), "numbers")
    except UsageError as error:
        return str(error)


def look_around(folders):
    """Return what each executor has to hand."""

    def look(_):
        import factmill.udfs

        yield {
            "home": os.environ["HOME"],
            "factmill": factmill.udfs.__file__,
            "installed": [name for name in ("factmill", "numpy", "pyarrow") if importable(name)],
            "seen": [path for folder in folders for path in folder.glob("*")],
            "offline": os.environ.get("HF_HUB_OFFLINE"),
        }

    def importable(name):
        return not subprocess.run([sys.executable, "-I", "-c", f"import {name}"], capture_output=True).returncode

    return spark.sparkContext.parallelize([], 2).barrier().mapPartitions(look).collect()


if __name__ == "__main__":
    test = Client(sys.argv[1])
    spark = start_spark()
    while True:
        name, arguments = test.recv()
        try:
            test.send(globals()[name](*arguments))
        except Exception:
            test.send(RuntimeError(traceback.format_exc()))
