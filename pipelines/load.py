"""From evidence records that any tool made to a knowledge base, or to its next version."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from pyspark.sql import DataFrame, SparkSession

from factmill.conf.errors import UsageError
from factmill.conf.flags import GraphFlags, with_flags
from factmill.conf.settings import Settings
from factmill.udfs.readers import InputFile
from factmill.udfs.readers.evidence import FIELDS, frame_evidence, read_source_evidence

from . import tables
from .build.loaded import to_documents, to_parts
from .build.request import Inputs, Request
from .build.staging import Staged, stage
from .building import Built, build
from .inputs.corpus import FRAME, in_pieces, map_files
from .progress import Progress
from .runtime.batches import map_batches
from .store.manifest import Remembered
from .store.runs import Run


def load(
    spark: SparkSession,
    inputs: Inputs,
    kb: str | Path,
    *,
    source: str | None = None,
    prune: bool = False,
    force_prune: bool = False,
    reread: bool = False,
    qualifier_columns: str | Sequence[str] | None = None,
    seed_kb: str | Path | None = None,
    overrides: str | Path | None = None,
    export: str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **flags: Unpack[GraphFlags],
) -> Built:
    """Build the knowledge base `kb` from the evidence records in `inputs`, or refresh it.

    The records that name one document replace all that it had. The values of the `qualifier_columns` join each record's
    qualifiers; their names are remembered for the source. The other arguments are those of `extract`.
    """
    settings = with_flags(settings, flags)
    request = Request(
        "load",
        inputs,
        kb,
        settings,
        source,
        prune,
        force_prune,
        seed_kb,
        overrides,
        qualifier_columns=qualifier_columns,
        reread=reread,
    )
    return build(spark, request, progress, _Reader, export)


class _Reader:
    def __init__(self, run: Run, request: Request, remembered: Remembered, sources: list[str]) -> None:
        self._run, self._request, self._sources = run, request, sources
        self._columns = {source: remembered.qualifier_columns.get(source, []) for source in sources}

    def settings(self, source: str) -> object:
        return self._run.settings.read, self._columns[source]

    def stage(self, files: list[InputFile], known: DataFrame | None, folder: str) -> Staged:
        store = self._run.store
        records = store.write_parquet(self._records(files), f"{folder}/records")
        parts = found = to_parts(records)
        if known is not None:
            found = store.write_parquet(found, f"{folder}/parts")
            parts = found.unionByName(known)
        staged = stage(self._run, self._request, to_documents(parts), self._sources, folder)
        fields = set(staged.text_columns)
        if unknown := sorted(set(self._request.qualifier_names or ()) - fields):
            raise UsageError(
                f"No record has the column {unknown[0]}. They have {', '.join(sorted(fields)):.300}; "
                "correct --qualifier-columns."
            )
        left_out = sorted(fields.difference(FIELDS, *self._columns.values()))
        return replace(staged, found=found, records=records, text_columns=[], left_out=left_out)

    def _records(self, files: list[InputFile]) -> DataFrame:
        """Return `tables.LOADED`."""
        if (frame := self._request.frame) is not None:
            [source] = self._sources
            return map_batches(frame, partial(frame_evidence, source, FRAME, self._columns[source]), tables.LOADED)
        spark = self._run.store.spark
        read = partial(read_source_evidence, self._run.settings.read, self._columns)
        return map_files(spark, in_pieces(spark, files), read, tables.LOADED)
