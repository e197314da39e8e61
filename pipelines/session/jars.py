"""The jars that Spark lacks: fetched from Maven once, and put on a running JVM's class path."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from py4j.protocol import Py4JJavaError

from factmill.conf.disk import cache_folder, caching
from factmill.conf.errors import UnreachableError

from ..runtime.versions import SPARK, supported


def lacking_jars(version: str, scala: str, has_file: Callable[[str], object]) -> list[str]:
    """Return the Maven coordinates of the jars to add to this Spark. A platform's own libraries are left alone."""
    libraries = SPARK["jars"][supported(version)]
    lacking = (library for library, probe in SPARK["probes"].items() if not has_file(probe))
    return [id.format(scala=scala) for library in lacking for id in libraries[library]]


def load_jars(jvm: Any) -> list[str]:
    """Put the jars that Spark lacks on the driver's class path, and return their URLs for the executors."""
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    version = scala_object(jvm, "org.apache.spark.package").SPARK_VERSION()
    scala = scala_object(jvm, "scala.util.Properties").versionNumberString().rpartition(".")[0]
    urls = [fetch_jar(jvm, id).as_uri() for id in lacking_jars(version, scala, loader.getResource)]
    for url in urls:
        loader.addURL(jvm.java.net.URL(url))
    return urls


def fetch_jar(jvm: Any, id: str) -> Path:
    """Return the jar with these Maven coordinates, without its dependencies. It is downloaded once."""
    jar = cache_folder() / "jars" / f"{id.replace(':', '_')}.jar"
    if _is_whole(jar):
        return jar
    print(f"Fetching {id} (once)", file=sys.stderr)
    fetched = _resolve(jvm, id, jar)
    if not _is_whole(fetched):  # Ivy keeps what it has fetched, and never looks at it again.
        fetched.unlink()
        for kept in fetched.parents[1].glob("cache/{0}/{1}/*/{1}-{2}.jar".format(*id.split(":"))):
            kept.unlink()
        if not _is_whole(fetched := _resolve(jvm, id, jar)):
            raise UnreachableError(f"Maven gives a damaged {id}. Remove it from ~/.m2, or copy the jar to {jar}.")
    with caching(jar) as draft:
        shutil.copyfile(fetched, draft)
    return jar


def _is_whole(jar: Path) -> bool:
    """A zip file's index is at its end, so one that was cut has none."""
    return is_zipfile(jar)


def _resolve(jvm: Any, id: str, jar: Path) -> Path:
    submit = scala_object(jvm, "org.apache.spark.deploy.SparkSubmit")
    report_to, stream = getattr(submit, "printStream_$eq"), submit.printStream()
    report_to(jvm.java.io.PrintStream(jvm.java.io.ByteArrayOutputStream()))  # Ivy reports at length.
    try:
        uri = jvm.java.net.URI(f"ivy://{id}?transitive=false")
        return Path(jvm.org.apache.spark.util.DependencyUtils.resolveMavenDependencies(uri).head())
    except Py4JJavaError as error:
        raise UnreachableError(
            f"Cannot fetch {id} from Maven. Check the network, set spark.jars.repositories, or copy the jar to {jar}."
        ) from error
    finally:
        report_to(stream)


def scala_object(jvm: Any, name: str) -> Any:
    return getattr(getattr(jvm, f"{name}$"), "MODULE$")
