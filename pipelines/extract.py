"""The main job: from documents to a knowledge base, or to its next version."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial, reduce
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from factmill.conf.settings import Settings, load_settings
from factmill.models.folder import find_model

from .build.evidence import add_evidence
from .build.refresh import Input, refresh, stage
from .build.remember import check_threshold, read_settings, remember, remember_model, remember_reading
from .inputs.corpus import as_list, read_corpus, source_of
from .progress import Progress
from .store.layout import Store, check_no_inputs
from .store.manifest import Remembered
from .store.runs import Run, Summary, start_run


def extract(
    spark: SparkSession,
    inputs: str | Path | Sequence[str | Path],
    kb: str | Path,
    *,
    model: str | Path | None = None,
    source: str | None = None,
    prune: bool = False,
    seed_kb: str | Path | None = None,
    overrides: str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Build the knowledge base `kb` from the documents in `inputs`, or refresh it.

    `model`, `seed_kb`, `overrides` and the settings are remembered until they are given again. With no `inputs`, they
    are applied to the documents that the knowledge base holds. `model="default"` is this release's default model.
    """
    inputs, settings = as_list(inputs), settings or load_settings()
    if not inputs:
        check_no_inputs(spark, kb, prune)
    arguments = {"inputs": inputs, "model": model, "source": source, "prune": prune}
    arguments |= {"seed_kb": seed_kb, "overrides": overrides}
    with start_run(Store(spark, kb), "extract", arguments, settings, progress) as run:
        remembered = _choose_model(run, remember(run, seed_kb, overrides), model, bool(inputs))
        check_threshold(remembered)
        given = None
        if inputs:
            sources = {typed: source or source_of(spark, typed) for typed in inputs}
            remembered = remember_reading(remembered, settings, list(sources.values()))
            given = _read(run, remembered, sources, source, prune)
        refresh(run, given, remembered, partial(add_evidence, run, remembered))
    return run.summary


def _choose_model(run: Run, remembered: Remembered, name: str | Path | None, is_needed: bool) -> Remembered:
    if name is not None or (is_needed and remembered.model is None):
        is_default = name in (None, "default")
        return remember_model(run.store, remembered, find_model(None if is_default else name), is_default)
    run.summary.newer_model = remembered.default_model and find_model().id != remembered.model
    return remembered


def _read(run: Run, remembered: Remembered, sources: dict[str, str], name: str | None, prune: bool) -> Input:
    """Read the inputs, each with the settings that are remembered for its source."""
    run.progress.say("Reading the input")
    groups = defaultdict(list)
    for typed, source in sources.items():
        groups[read_settings(remembered, run.settings, source)].append(typed)
    corpora = [
        read_corpus(run.store.spark, inputs, settings, name, run.store.path) for settings, inputs in groups.items()
    ]
    rows = reduce(DataFrame.union, (corpus.rows for corpus in corpora))
    content = F.expr("left(sha2(concat(md5(coalesce(title, '')), text), 256), 32)")
    return stage(run, rows.withColumn("hash", content), sorted(set(sources.values())), prune)
