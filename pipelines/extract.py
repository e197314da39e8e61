"""The main job: from documents to a knowledge base, or to its next version."""

from collections import defaultdict
from functools import reduce
from pathlib import Path
from typing import Unpack

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from factmill.conf.flags import ExtractFlags, with_flags
from factmill.conf.settings import ReadSettings, Settings

from .build.remember import read_settings
from .build.request import Inputs, Request
from .build.sources import Sources
from .build.staging import Staged, stage
from .building import build
from .inputs.corpus import list_sources, read_files, read_frame
from .progress import Progress
from .store.manifest import Remembered
from .store.runs import Run
from .store.summary import Summary


def extract(
    spark: SparkSession,
    inputs: Inputs,
    kb: str | Path,
    *,
    model: str | Path | None = None,
    source: str | None = None,
    prune: bool = False,
    force_prune: bool = False,
    seed_kb: str | Path | None = None,
    overrides: str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **flags: Unpack[ExtractFlags],
) -> Summary:
    """Build the knowledge base `kb` from the documents in `inputs`, or refresh it.

    `inputs` are paths, or a Spark DataFrame, which needs a `source`. `model`, `seed_kb`, `overrides` and the settings
    are remembered until they are given again. With no `inputs`, they are applied to the documents that the knowledge
    base holds. `model="default"` is this release's default model. The `flags` are the command's, such as
    `min_confidence` and `text_column`.
    """
    settings = with_flags(settings, flags)
    request = Request("extract", inputs, kb, settings, source, prune, force_prune, seed_kb, overrides, model=model)
    return build(spark, request, progress, _read)


def _read(run: Run, request: Request, remembered: Remembered, sources: Sources) -> Staged:
    """Read the inputs, each with the settings that are remembered for its source."""
    run.progress.say("Reading the input")
    spark = run.store.spark
    groups: dict[ReadSettings, dict[str, str]] = defaultdict(dict)
    for typed, source in sources.by_input.items():
        groups[read_settings(remembered, run.settings, source)][typed] = source
    if request.frame is not None:
        [settings], [source] = groups, sources.names
        rows = read_frame(request.frame, source, settings)
    else:
        parts = (read_files(spark, list_sources(spark, own, run.store.path), how) for how, own in groups.items())
        rows = reduce(DataFrame.union, parts)
    content = F.concat(F.md5(F.coalesce("title", F.lit(""))), "text")
    return stage(run, request, rows.withColumn("hash", F.sha2(content, 256).substr(1, 32)), sources.names)
