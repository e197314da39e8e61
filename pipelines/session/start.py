"""Starting Spark with Delta and GraphFrames, under plain `python` and under `spark-submit` alike.

Spark's private names for its JVM, its class loader and its Maven resolver are used in this package only.
"""

import os
import shutil
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import DEVNULL
from threading import Thread, current_thread, main_thread
from typing import Any

import pyspark
from pyspark import SparkConf, SparkContext, SparkFiles
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from factmill.conf.errors import UsageError

from ..runtime.cluster import is_cluster, is_local
from ..runtime.versions import CONF, NO_CONNECT, SPARK, supported
from .jars import load_jars, scala_object

_SMALL_JVM = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m", "-XX:+UseParallelGC")
_EXTENSIONS = "spark.sql.extensions"
_GPU = "spark.task.resource.gpu.amount"
_JAVA_FIX = "Install Java 17 or later, and put it on PATH or set JAVA_HOME."


def start_spark(name: str = "factmill", conf: Mapping[str, str] | None = None, small: bool = False) -> SparkSession:
    """Return a session that has what factmill needs. `conf` holds further Spark settings, which win.

    For `small` tables the JVM runs without its optimising compiler, which would use more time than it saves.
    """
    if active := SparkSession.getActiveSession():
        return active
    if "SPARK_REMOTE" in os.environ:
        raise UsageError(f"SPARK_REMOTE is set. {NO_CONNECT}")
    jvm = _start_jvm(small)
    settings = SparkConf().setAll(list((conf or {}).items())).setIfMissing("spark.master", "local[*]")
    master = settings.get("spark.master", "")
    if is_local(master) and settings.contains(_GPU):
        raise UsageError(f"{_GPU} is set, but the master {master} gives out no GPUs. Submit to a cluster.")
    defaults = dict(SPARK["everywhere"])
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        defaults |= SPARK["local"] | {"spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 1))}
    for key, value in defaults.items():
        settings.setIfMissing(key, value)
    settings.set("spark.ui.showConsoleProgress", "false")  # Spark's launcher turns it on for plain `python`.
    for key, needed in {_EXTENSIONS: [defaults[_EXTENSIONS]], "spark.jars": load_jars(jvm)}.items():
        settings.set(key, ",".join(dict.fromkeys(filter(None, [*settings.get(key, "").split(","), *needed]))))
    on_interrupt = signal.getsignal(signal.SIGINT)
    spark = SparkSession.builder.appName(name).config(conf=settings).getOrCreate()
    if on_interrupt not in (signal.default_int_handler, None) and current_thread() is main_thread():
        signal.signal(signal.SIGINT, on_interrupt)  # PySpark's own calls the JVM in the middle of another call.
    return spark


@cache
def warm_up(spark: SparkSession) -> None:
    """Have a new local JVM load Delta's code on a spare core, while the job's first steps run on one.

    That takes a few seconds, by writing and reading a row in Spark's scratch folder. Nothing waits for it.
    """

    def rehearse() -> None:
        table = Path(SparkFiles.getRootDirectory(), "warm-up")
        with suppress(Exception):  # The job may end first.
            spark.range(1, numPartitions=1).write.format("delta").save(f"file:{table}")
            spark.read.format("delta").load(f"file:{table}").cache().collect()

    if not is_cluster(spark) and spark.sparkContext.defaultParallelism > 1:
        Thread(target=rehearse, daemon=True).start()


def check_java() -> None:
    """Refuse to go on where Spark's launcher would find no Java."""
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=str(Path(home, "bin")) if home else None):
        raise UsageError(f"Spark needs Java, and there is none {f'in {home}' if home else 'on PATH'}. {_JAVA_FIX}")


def _start_jvm(small: bool) -> Any:
    log = (CONF / "log4j2.properties").as_uri()
    quiet = not os.environ.get("FACTMILL_LOG")
    if supported(pyspark.__version__) != "3.5":
        from pyspark.logger import PySparkLogger

        for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
            PySparkLogger.getLogger(name).disabled = quiet
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    if not submitted and SparkContext._gateway is None:
        _launch([f"-Dlog4j2.configurationFile={log}", *(_SMALL_JVM if small else ())], quiet)
    SparkContext._ensure_initialized()
    jvm: Any = SparkContext._jvm
    if submitted and not jvm.java.lang.ClassLoader.getSystemResource("log4j2.properties"):
        scala_object(jvm, "org.apache.spark.util.Utils").initializeLogIfNecessary(False, True)  # Or it would undo this.
        jvm.org.apache.logging.log4j.LogManager.getContext(False).setConfigLocation(jvm.java.net.URI(log))
    return jvm


def _launch(options: list[str], quiet: bool) -> None:
    check_java()
    # Of all the ways to give these, the environment is the one that any other overrides.
    os.environ.setdefault("SPARK_DRIVER_MEMORY", f"{1024 + 256 * (os.cpu_count() or 1)}m")
    os.environ.setdefault("SPARK_SUBMIT_OPTS", " ".join(options))
    log = DEVNULL if quiet else 2  # For standard output too, where Ivy would put a line before a command's JSON.
    try:
        gateway = launch_gateway(popen_kwargs={"stdout": log, "stderr": log})
    except PySparkRuntimeError as error:
        raise UsageError(f"Java stopped before Spark began; FACTMILL_LOG=warn shows why. {_JAVA_FIX}") from error
    SparkContext._ensure_initialized(gateway=gateway)
