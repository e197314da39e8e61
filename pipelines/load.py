"""From evidence records that any tool made to a knowledge base, or to its next version."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError
from factmill.conf.settings import Settings, load_settings
from factmill.udfs.readers.evidence import read_evidence

from . import tables
from .build.changes import keys
from .build.derive import LOADED
from .build.refresh import refresh, stage
from .build.remember import check_threshold, remember
from .inputs.corpus import as_list, list_files, map_files, source_of
from .progress import Progress
from .store.layout import Store
from .store.runs import Run, Summary, start_run

_FIELDS = tables.columns(tables.RECORD)
_ROWS = f"source string, id string, file string, position string, outcome string, reason string, {tables.RECORD}"


def load(
    spark: SparkSession,
    inputs: str | Path | Sequence[str | Path],
    kb: str | Path,
    *,
    source: str | None = None,
    prune: bool = False,
    seed_kb: str | Path | None = None,
    overrides: str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Build the knowledge base `kb` from the evidence records in `inputs`, or refresh it.

    The records that name one document replace all that it had. The other arguments are those of `extract`.
    """
    inputs, settings, store = as_list(inputs), settings or load_settings(), Store(spark, kb)
    if not inputs:
        raise UsageError("There is nothing to load. Give a file, a folder or a glob of evidence records.")
    arguments = {"inputs": inputs, "source": source, "prune": prune, "seed_kb": seed_kb, "overrides": overrides}
    with start_run(store, "load", arguments, settings, progress) as run:
        remembered = remember(run, seed_kb, overrides)
        check_threshold(remembered)
        run.progress.say("Reading the records")
        read = partial(read_evidence, settings=settings.read)
        found = map_files(spark, list_files(spark, inputs, source, store.path), read, _ROWS)
        records = store.write_parquet(found, run.staging("records"))
        sources = sorted({source or source_of(spark, typed) for typed in inputs})
        given = stage(run, to_documents(records), sources, prune)
        refresh(run, given, remembered, lambda _: _add_evidence(run, records, given.rows))
    return run.summary


def to_documents(records: DataFrame) -> DataFrame:
    """Return `tables.CORPUS` with a `hash`: a row for each document that the records name, and each bad record."""
    # Two sums of 64-bit hashes, which no order of the records changes. Each field is hashed behind a null mark.
    fields = ", ".join(f"{name} is null, {name}" for name in _FIELDS)
    sums = ", ".join(f"sum(cast(xxhash64({seed}, {fields}) as decimal(20)))" for seed in (1, 2))
    documents = (
        records.where("outcome = 'document'")
        .groupBy("source", "id", "file")
        .agg(F.expr(f"array({sums}) sums"))
        .groupBy("source", "id")
        .agg(F.expr("md5(concat_ws(':', sum(sums[0]), sum(sums[1]))) hash"), F.expr("min(file) file"))
        .withColumn("outcome", F.lit("document"))
    )
    refused = records.where("outcome != 'document'").select(*tables.columns(tables.REJECTS))
    rows = documents.unionByName(refused, allowMissingColumns=True)
    return rows.selectExpr(
        "source",
        "id",
        "string(null) title",
        "string(null) text",
        "file",
        "position",
        "outcome",
        "reason",
        *(f"string(null) {name}" for name in tables.columns(tables.METADATA)),
        "hash",
    )


def _add_evidence(run: Run, records: DataFrame, rows: DataFrame) -> None:
    """Store the records of each new or changed document, once for all documents that have the same."""
    store, count = run.store, run.summary.added + run.summary.changed
    if not count:
        return
    run.progress.say("Storing the evidence")
    new = rows.where("outcome = 'document'").select("source", "id", "hash")
    if store.delta_version("evidence") is not None:
        new = new.join(store.read_delta("evidence").where(F.col("model") == LOADED), "hash", "left_anti")
    chosen = keys(new.dropDuplicates(["hash"]), count)
    evidence = records.where("outcome = 'document'").join(chosen, ["source", "id"], "inner")
    run.confirm()
    columns = (
        "hash",
        f"'{LOADED}' model",
        f"{run.number} run",
        "string(null) error",
        *_FIELDS,
        "cast(null as array<float>) encoding",
    )
    store.write_delta(evidence.selectExpr(*columns), "evidence", "append")
