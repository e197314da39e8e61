"""The main job: from documents to a knowledge base, or to its next version."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Unpack

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from factmill.conf.flags import ExtractFlags, with_flags
from factmill.conf.settings import ReadSettings, Settings
from factmill.udfs.readers import InputFile

from .build.remember import read_settings
from .build.request import Inputs, Request
from .build.staging import Staged, stage
from .building import Built, build
from .inputs.corpus import read_files, read_frame
from .progress import Progress
from .store.manifest import Remembered
from .store.runs import Run


def extract(
    spark: SparkSession,
    inputs: Inputs,
    kb: str | Path,
    *,
    model: str | Path | None = None,
    source: str | None = None,
    prune: bool = False,
    force_prune: bool = False,
    reread: bool = False,
    seed_kb: str | Path | None = None,
    overrides: str | Path | None = None,
    export: str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **flags: Unpack[ExtractFlags],
) -> Built:
    """Build the knowledge base `kb` from the documents in `inputs`, or refresh it.

    `inputs` are paths, or a Spark DataFrame, which needs a `source`. `model`, `seed_kb`, `overrides` and the settings
    are remembered until they are given again. With no `inputs`, they are applied to the documents that the knowledge
    base holds. `model="default"` is this release's default model. `reread` also reads the files that have
    not changed. `export` is a file or a store's URL for the graph. The `flags` are the command's, such as
    `min_confidence` and `text_column`.
    """
    settings = with_flags(settings, flags)
    request = Request(
        "extract", inputs, kb, settings, source, prune, force_prune, seed_kb, overrides, model=model, reread=reread
    )
    return build(spark, request, progress, _Reader, export)


@dataclass(frozen=True)
class _Reader:
    run: Run
    request: Request
    remembered: Remembered
    sources: list[str]

    def settings(self, source: str) -> ReadSettings:
        return read_settings(self.remembered, self.run.settings, source)

    def stage(self, files: list[InputFile], known: DataFrame | None, folder: str) -> Staged:
        content = F.concat(F.md5(F.coalesce("title", F.lit(""))), "text")
        rows = self._rows(files).withColumn("hash", F.sha2(content, 256).substr(1, 32))
        if known is not None:
            rows = rows.unionByName(known, allowMissingColumns=True)
        return stage(self.run, self.request, rows, self.sources, folder)

    def _rows(self, files: list[InputFile]) -> DataFrame:
        """Return `tables.CORPUS`, read with the settings that are remembered for each source."""
        settings = {source: self.settings(source) for source in self.sources}
        if self.request.frame is not None:
            return read_frame(self.request.frame, *settings.popitem())
        groups: dict[ReadSettings, list[InputFile]] = {how: [] for how in settings.values()}
        for file in files:
            groups[settings[file.source]].append(file)
        return reduce(DataFrame.union, (read_files(self.run.store.spark, own, how) for how, own in groups.items()))
