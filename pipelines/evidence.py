"""Running the model on the texts that it has not read, in slices that are each committed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import ceil
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from ..udfs.evidence import ModelTask
from . import tables
from .changes import keys
from .derive import model_key
from .remember import local_model
from .runs import Run
from .shipping import ship
from .store import Remembered

#: A task is given at least this many bytes of text, so that a few short documents load the model only once.
_SMALLEST_TASK = 48_000
#: The driver plans with the sizes of buckets of texts, whose number does not grow with the corpus.
_BUCKETS_PER_CORE, _MOST_BUCKETS = 512, 65_536


def add_evidence(run: Run, remembered: Remembered, documents: DataFrame) -> DataFrame | None:
    """Store the model's evidence for each text that lacks it. Return the failures (`tables.REJECTS`), if any."""
    store = run.store
    cores = store.spark.sparkContext.defaultParallelism
    bucket = f"pmod(xxhash64(hash), {min(_BUCKETS_PER_CORE * cores, _MOST_BUCKETS)})"
    texts = documents.where("size is not null").select("hash", "title", "text", "size")
    pending = texts.select("hash", "size")
    if resumed := store.delta_version("evidence") is not None:
        evidence = store.read_delta("evidence").where(F.col("model") == model_key(remembered))
        pending = pending.join(evidence.where("relation is null and error is null"), "hash", "left_anti")
    sizes, count = _measure(pending, bucket)
    if not count:
        return None
    if resumed:
        texts = texts.join(keys(pending.select("hash"), count), "hash", "left_semi")

    task = _model_task(run, remembered)
    per_core = run.settings.store.slice_mb * (1 << 20)
    size = sum(sizes.values())
    with run.progress.counting(count, size, lambda: (task.texts.value, task.size.value)):
        for part in _slices(run, texts, ceil(size / (per_core * cores))):
            if plan := plan_tasks(sizes if part is texts else _measure(part, bucket)[0], cores, per_core / 16):
                numbers = ",".join(str(plan.get(at, 0)) for at in range(max(plan) + 1))
                number = F.expr(f"cast(split('{numbers}', ',') as array<int>)[{bucket}]")
                found = part.repartitionById(max(plan.values()) + 1, number).mapInArrow(task, tables.EVIDENCE)
                run.confirm()
                store.write_delta(found, "evidence", "append")
    run.summary.extracted = count
    return _failures(run, documents) if task.failed.value else None


def plan_tasks(sizes: Mapping[int, int], cores: int, largest: float) -> dict[int, int]:
    """Return a task number for each bucket, such that the cores end together.

    Spark starts tasks in order. The biggest buckets go first, so that a long book begins at once, and each task takes
    a share of what is left, so that the last ones are short.
    """
    plan, task, room, left = {}, -1, 0.0, sum(sizes.values())
    for bucket in sorted(sizes, key=lambda bucket: (-sizes[bucket], bucket)):
        if room <= 0:
            task, room = task + 1, max(_SMALLEST_TASK, min(largest, left / (2 * cores)))
        plan[bucket] = task
        room, left = room - sizes[bucket], left - sizes[bucket]
    return plan


def _measure(texts: DataFrame, bucket: str) -> tuple[dict[int, int], int]:
    """Return the bytes of distinct text in each bucket, and the number of distinct texts."""
    distinct = texts.select(F.expr(bucket).alias("bucket"), "hash", "size").repartition("bucket").distinct()
    rows = distinct.groupBy("bucket").agg(F.sum("size"), F.count("*")).collect()
    return {bucket: size for bucket, size, _ in rows}, sum(count for _, _, count in rows)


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
    schema: Any = StructType.fromDDL(tables.EVIDENCE)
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
    failed = documents.join(errors.select("hash", "error"), "hash", "inner").selectExpr(
        "source", "id", "file", "string(null) position", "'failed' outcome", "error reason"
    )
    run.summary.failed = failed.count()
    return failed
