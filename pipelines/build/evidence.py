"""Running the model on the texts that it has not read, in slices that are each committed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from factmill.conf.errors import UsageError
from factmill.udfs.evidence import ModelTask
from factmill.udfs.parts import PART_BYTES, cut_batches

from .. import tables
from ..runtime.batches import repartition_by_id, struct_type
from ..runtime.cluster import ship
from ..runtime.keys import Keys
from ..store.manifest import Remembered
from ..store.runs import Run
from .changes import keys
from .documents import Update
from .keys import model_key
from .model import local_model

#: A task is given at least this many bytes of text, so that a few short documents load the model only once.
_SMALLEST_TASK = 48_000
#: The driver plans with the sizes of buckets of texts, whose number does not grow with the corpus.
_BUCKETS_PER_CORE, _MOST_BUCKETS = 512, 65_536


class _Work(NamedTuple):
    #: The bytes of distinct text in each bucket.
    sizes: dict[int, int]
    texts: int
    parts: int


@dataclass(frozen=True)
class Extracted:
    #: The distinct texts that the model read.
    texts: int = 0
    #: The documents that still lack evidence, and their rows of `tables.REJECTS`.
    failed: int = 0
    rejects: DataFrame | None = None

    def check(self, documents: int) -> None:
        """Refuse to go on if these are all the documents."""
        if self.rejects is not None and self.failed == documents:
            raise UsageError(f"The model failed on every document. {self.rejects.head(1)[0]['reason'].rstrip('.')}.")


def add_evidence(run: Run, remembered: Remembered, update: Update, new_texts: bool) -> Extracted:
    """Store the model's evidence for each text that lacks it. `new_texts` says that the run's input is of texts."""
    brings_texts = new_texts and bool(update.tally.added or update.tally.edited)
    only_new = _stored_texts_are_read(run, remembered)
    documents = update.coming if only_new else update.documents
    if not remembered.model or documents is None or (only_new and not brings_texts):
        return Extracted()
    store = run.store
    cores = store.spark.sparkContext.defaultParallelism
    bucket = f"pmod(xxhash64(hash, part), {min(_BUCKETS_PER_CORE * cores, _MOST_BUCKETS)})"
    texts = documents.where("size is not null").select("hash", "title", "text", "size")
    pending = texts.select("hash", "size")
    if resumed := store.delta_version("evidence") is not None:
        evidence = store.read_delta("evidence").where(F.col("model") == model_key(remembered))
        evidence = Keys(pending.select("hash")).among(evidence, "hash") if only_new else evidence
        pending = pending.join(evidence.where("relation is null and error is null"), "hash", "left_anti")
    work = _measure(pending, bucket)
    if not work.texts:
        return Extracted()
    if resumed:
        texts = texts.join(keys(pending.select("hash"), work.texts), "hash", "left_semi")

    task = _model_task(run, remembered)
    per_core = run.settings.store.slice_mb * (1 << 20)
    size = sum(work.sizes.values())
    with run.progress.counting(work.texts, size, lambda: (task.texts.value, task.size.value)):
        for some in _slices(run, texts, ceil(size / (per_core * cores))):
            share = work if some is texts else _measure(some, bucket)
            if plan := plan_tasks(share.sizes, cores, per_core / 16):
                found = _run_model(task, some, plan, bucket, has_long=share.parts > share.texts)
                run.commit(run.settle(found, "evidence"), "evidence", "append")
    if not task.failed.value:
        return Extracted(work.texts)
    failures = _failures(run, documents)
    return Extracted(work.texts, failures.count(), failures)


def plan_tasks(sizes: Mapping[int, int], cores: int, largest: float) -> dict[int, int]:
    """Return a task number for each bucket, such that the cores end together.

    Spark starts tasks in order. The biggest buckets go first, and each task takes a share of what is left, so that the
    last ones are short.
    """
    plan, task, room, left = {}, -1, 0.0, sum(sizes.values())
    for bucket in sorted(sizes, key=lambda bucket: (-sizes[bucket], bucket)):
        if room <= 0:
            task, room = task + 1, max(_SMALLEST_TASK, min(largest, left / (2 * cores)))
        plan[bucket] = task
        room, left = room - sizes[bucket], left - sizes[bucket]
    return plan


def _stored_texts_are_read(run: Run, remembered: Remembered) -> bool:
    """Return whether the last version vouches for its evidence. In format 1, `load` could publish without it."""
    if not run.previous:
        return False
    previous = run.previous.manifest
    return previous.format > 1 and not previous.failed and model_key(previous.remembered) == model_key(remembered)


def _run_model(task: ModelTask, texts: DataFrame, plan: Mapping[int, int], bucket: str, has_long: bool) -> DataFrame:
    """Return `tables.EVIDENCE`, with each bucket of the texts read by the task that `plan` gives it."""
    numbers = ",".join(str(plan.get(at, 0)) for at in range(max(plan) + 1))
    number = F.expr(f"cast(split('{numbers}', ',') as array<int>)[{bucket}]")
    parts = repartition_by_id(_as_parts(texts, has_long), max(plan.values()) + 1, number)
    found = parts.mapInArrow(task, tables.EVIDENCE)
    return _whole(found) if has_long else found


def _measure(texts: DataFrame, bucket: str) -> _Work:
    count = f"greatest(1, int(ceil(size / {PART_BYTES})))"
    parts = texts.selectExpr("hash", f"size div {count} size", f"explode(sequence(0, {count} - 1)) part")
    distinct = parts.withColumn("bucket", F.expr(bucket)).repartition("bucket").distinct()
    rows = distinct.groupBy("bucket").agg(F.sum("size"), F.count_if(F.col("part") == 0), F.count("*")).collect()
    return _Work({row[0]: row[1] for row in rows}, sum(row[2] for row in rows), sum(row[3] for row in rows))


def _as_parts(texts: DataFrame, has_long: bool) -> DataFrame:
    """Return `tables.PARTS`."""
    uncut = texts.selectExpr("hash", "title", "text", "size", "0 part", "0 start")
    if not has_long:
        return uncut
    is_long = F.col("size") > PART_BYTES
    return uncut.where(~is_long).union(uncut.where(is_long).mapInArrow(cut_batches, tables.PARTS))


def _whole(found: DataFrame) -> DataFrame:
    """Of a text that failed in any part, keep only one error, so that the next run reads all of it again."""
    errors_first = Window.partitionBy("hash").orderBy(F.asc_nulls_last("error"))
    is_kept = F.first("error").over(errors_first).isNull() | (F.row_number().over(errors_first) == 1)
    return found.withColumn("is_kept", is_kept).where("is_kept").select(*tables.columns(tables.EVIDENCE))


def _slices(run: Run, texts: DataFrame, count: int) -> Iterator[DataFrame]:
    """Yield the texts in `count` parts. Several are first written apart, so that none has to read the others."""
    if count <= 1:
        yield texts
        return
    numbered = texts.withColumn("slice", F.expr(f"pmod(hash(hash), {count})")).hint("rebalance", "slice")
    sliced = run.store.write_parquet(numbered, run.staging("slices"), "slice")
    for number in range(count):
        yield sliced.where(F.col("slice") == number).drop("slice")


def _model_task(run: Run, remembered: Remembered) -> ModelTask:
    context = run.store.spark.sparkContext
    schema = struct_type(tables.EVIDENCE)
    return ModelTask(
        ship(context, local_model(run.store, str(remembered.model)), str(remembered.model)),
        replace(run.settings.model, floor=remembered.floor),
        model_key(remembered),
        run.number,
        to_arrow_schema(schema),
        *(context.accumulator(0) for _ in range(3)),
    )


def _failures(run: Run, documents: DataFrame) -> DataFrame:
    errors = run.store.read_delta("evidence").where(f"run = {run.number} and error is not null")
    return documents.join(errors.select("hash", "error"), "hash", "inner").selectExpr(
        "source", "id", "file", "string(null) position", "'failed' outcome", "error reason"
    )
