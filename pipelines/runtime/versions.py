"""The kinds of Spark that factmill runs on, and the version of all its software."""

import hashlib
import sys
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError

CONF = Path(__file__).parents[2] / "conf"
SPARK = tomllib.loads((CONF / "spark.toml").read_text("utf-8"))
NO_CONNECT = (
    "A knowledge base needs Spark's JVM, which a Spark Connect session cannot reach. Run this in a classic session or "
    "with spark-submit. Under Connect, factmill.evidence(frame) gives the model's records."
)


def supported(version: str) -> str:
    """Return the minor version of a Spark, such as "4.1", or refuse it."""
    minor = ".".join(version.split(".")[:2])
    if minor not in SPARK["jars"]:
        *older, newest = sorted(SPARK["jars"])
        raise UsageError(
            f"This is Spark {version}, and factmill runs on {', '.join(older)} and {newest}. Use one of those, as with "
            f"`pip install 'pyspark=={newest}.*'`. `factmill predict` needs no Spark."
        )
    return minor


@cache
def software_digest() -> str:
    """Return what changes with factmill's code, or with any library's version."""
    from factmill.udfs.executors import code_digests

    code = [*code_digests(), *(path.read_bytes() for path in Path(__file__).parents[1].rglob("*.py"))]
    libraries = {found.name.encode() for folder in sys.path for found in Path(folder).glob("*.dist-info")}
    return hashlib.sha256(b"\0".join(sorted([*code, *libraries]))).hexdigest()[:32]


def check_session(spark: Any) -> None:
    """Refuse a session in which no knowledge base can be opened."""
    if type(spark).__module__.startswith("pyspark.sql.connect"):
        raise UsageError(NO_CONNECT)
    supported(spark.version)
