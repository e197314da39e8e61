"""Evidence records from other tools as documents, and as rows of the evidence table."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..store.runs import Run
from .changes import Tally, keys
from .keys import LOADED
from .rejects import refused
from .staging import Staged

_FIELDS = tables.columns(tables.RECORD)
_ABOUT = ("file", "title", "date", "url")


def to_documents(records: DataFrame) -> DataFrame:
    """Return `tables.CORPUS` with a `hash`: a row for each document in `tables.LOADED`, and each bad record."""
    # A hash passes over nulls. So each field of format 1 stands behind a null mark, and a record without qualifiers
    # has the hash that format 1 gave it.
    marked = [f"{name} is null, {name}" for name in _FIELDS if name != "qualifiers"]
    hashes = [F.expr(f"xxhash64({seed}, {', '.join(marked)}, qualifiers)") for seed in (1, 2)]
    # No order of the records changes a sum.
    sums = [F.sum(hashed.cast("decimal(20)")) for hashed in hashes]
    documents = (
        records.where("outcome = 'document'")
        .groupBy("source", "id", "outcome")
        .agg(F.md5(F.concat_ws(":", *sums)).alias("hash"), *(F.min(name).alias(name) for name in _ABOUT))
    )
    rows = documents.unionByName(refused(records), allowMissingColumns=True)
    absent = dict.fromkeys(("text", "columns", "text_column"), F.lit(None).cast("string"))
    return rows.withColumns(absent).select(*tables.columns(tables.CORPUS), "hash")


def store_records(run: Run, staged: Staged | None, tally: Tally) -> None:
    """Store the records of each new or edited document, once for all documents that have the same."""
    count = tally.added + tally.edited
    if not staged or staged.records is None or not count:
        return
    run.progress.say("Storing the evidence")
    new = staged.rows.where("outcome = 'document'").select("source", "id", "hash")
    if run.store.delta_version("evidence") is not None:
        new = new.join(run.store.read_delta("evidence").where(F.col("model") == LOADED), "hash", "left_anti")
    chosen = keys(new.dropDuplicates(["hash"]), count)
    evidence = staged.records.where("outcome = 'document'").join(chosen, ["source", "id"], "inner")
    rows = evidence.selectExpr(
        "hash",
        f"'{LOADED}' model",
        f"{run.number} run",
        "string(null) error",
        *_FIELDS,
        "cast(null as array<float>) encoding",
    )
    run.commit(rows, "evidence", "append")
