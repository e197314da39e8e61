"""Evidence records from other tools as documents, and as rows of the evidence table."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..runtime.keys import Keys
from ..store.runs import Run
from .changes import keys
from .documents import Update
from .keys import LOADED
from .rejects import refused
from .staging import Staged

_FIELDS = tables.columns(tables.RECORD)
_ABOUT = ("title", "date", "url")


def to_parts(records: DataFrame) -> DataFrame:
    """Return `tables.CATALOGUE` of `tables.LOADED`. A part's `hash` is two sums over its records.

    A part is the records of one document in one file that agree on its title, date and URL. To take the least of each
    text here would make Spark sort every record.
    """
    # A hash passes over nulls. So each field of format 1 stands behind a null mark, and a record without qualifiers
    # has the hash that format 1 gave it.
    marked = [f"{name} is null, {name}" for name in _FIELDS if name != "qualifiers"]
    hashes = [F.expr(f"xxhash64({seed}, {', '.join(marked)}, qualifiers)") for seed in (1, 2)]
    parts = (
        records.where("outcome = 'document'")
        .withColumns({f"hash{number}": own for number, own in enumerate(hashes)})
        .groupBy("source", "id", "outcome", "file", *_ABOUT)
        .agg(F.concat_ws(":", *(_long_sum(F.col(f"hash{number}")) for number in range(2))).alias("hash"))
    )
    fields = records.selectExpr("source", "file", "'column' outcome", "explode(new_fields) text_column")
    rows = parts.unionByName(refused(records), allowMissingColumns=True).unionByName(fields, allowMissingColumns=True)
    return rows.withColumn("columns", F.lit(None).cast("string")).select(tables.columns(tables.CATALOGUE))


def to_documents(parts: DataFrame) -> DataFrame:
    """Return `tables.CORPUS` with a `hash`, with one row for all the parts of a document."""
    # No order or grouping of the records changes a sum.
    sums = F.concat_ws(":", *(F.sum(F.split("hash", ":")[at].cast("decimal(28)")) for at in range(2)))
    documents = (
        parts.where("outcome = 'document'")
        .groupBy("source", "id", "outcome")
        .agg(F.md5(sums).alias("hash"), *(F.min(name).alias(name) for name in ("file", *_ABOUT)))
    )
    rows = documents.unionByName(parts.where("outcome != 'document'"), allowMissingColumns=True)
    return rows.withColumn("text", F.lit(None).cast("string")).select(*tables.columns(tables.CORPUS), "hash")


def _long_sum(number: Column) -> Column:
    """Add up 64-bit numbers by their halves, which neither overflows nor needs a slow decimal for each."""
    high, low = F.sum(F.shiftright(number, 32)), F.sum(number.bitwiseAND(0xFFFFFFFF))
    return high.cast("decimal(19)") * (1 << 32) + low.cast("decimal(19)")


def store_records(run: Run, staged: Staged | None, update: Update) -> None:
    """Store the records of each new or edited document, once for all documents that have the same."""
    count = update.tally.added + update.tally.edited
    if not staged or staged.records is None or update.coming is None or not count:
        return
    run.progress.say("Storing the evidence")
    new = update.coming.select("source", "id", "hash")
    if run.store.delta_version("evidence") is not None:
        stored = run.store.read_delta("evidence").where(F.col("model") == LOADED)
        new = new.join(Keys(new.select("hash")).among(stored, "hash"), "hash", "left_anti")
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
