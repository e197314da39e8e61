"""The user's own knowledge base, to which entities are linked."""

from itertools import islice
from typing import TYPE_CHECKING

from factmill.conf.errors import UsageError
from factmill.udfs.readers import InputFile, check_inputs
from factmill.udfs.readers.seeds import read_triples

from ..runtime.files import local_path
from ..tables import SEED

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_FIX = "A seed base is Turtle, N-Triples, RDF/XML, CSV or TSV."
_SAMPLE = 1000


def check_seed(path: str) -> None:
    """Refuse, without Spark, a local seed base that is missing or begins badly."""
    check_inputs([path])
    if (local := local_path(path)) and local.is_file():
        for *_, problem in islice(read_triples(InputFile("", str(local), local.name), None), _SAMPLE):
            if problem:
                raise _malformed(problem)


def read_seed(spark: "SparkSession", path: str) -> "DataFrame":
    """Return the triples (`SEED`) of a file or a folder, which the executors parse. Refuse a malformed or empty one."""
    from .corpus import list_files, map_files

    triples = map_files(spark, list_files(spark, [path]), read_triples, f"{SEED}, problem string")
    problem, count = triples.selectExpr("min(problem)", "count(subject)").collect()[0]
    if problem:
        raise _malformed(problem)
    if not count:
        raise UsageError(f"The seed base {path} holds no facts and no labels. {_FIX}")
    return triples.drop("problem")


def _malformed(problem: str) -> UsageError:
    return UsageError(f"Cannot read the seed base {' '.join(problem.split()).rstrip('.')}. {_FIX}")
