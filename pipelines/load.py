"""From evidence records that any tool made to a knowledge base, or to its next version."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError
from factmill.conf.flags import GraphFlags, with_flags
from factmill.conf.settings import Settings
from factmill.udfs.readers.evidence import FIELDS, frame_evidence, read_source_evidence

from . import tables
from .build.loaded import to_documents
from .build.request import Inputs, Request
from .build.sources import Sources
from .build.staging import Staged, stage
from .building import build
from .inputs.corpus import FRAME, list_sources, map_files
from .progress import Progress
from .runtime.batches import map_batches, observed
from .store.manifest import Remembered
from .store.runs import Run
from .store.summary import Summary


def load(
    spark: SparkSession,
    inputs: Inputs,
    kb: str | Path,
    *,
    source: str | None = None,
    prune: bool = False,
    force_prune: bool = False,
    qualifier_columns: str | Sequence[str] | None = None,
    seed_kb: str | Path | None = None,
    overrides: str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **flags: Unpack[GraphFlags],
) -> Summary:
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
    )
    return build(spark, request, progress, _read)


def _read(run: Run, request: Request, remembered: Remembered, sources: Sources) -> Staged:
    run.progress.say("Reading the records")
    columns = {source: remembered.qualifier_columns.get(source, []) for source in sources.names}
    seen = Observation()
    found = _records(run, request, sources, columns).observe(seen, F.collect_set("new_fields").alias("fields"))
    records = run.store.write_parquet(found.drop("new_fields"), run.staging("records"))
    staged = stage(run, request, to_documents(records), sources.names)
    fields = {name for names in observed(seen)["fields"] for name in names}
    if unknown := sorted(set(request.qualifier_names or ()) - fields):
        raise UsageError(
            f"No record has the column {unknown[0]}. They have {', '.join(sorted(fields)):.300}; "
            "correct --qualifier-columns."
        )
    return replace(staged, records=records, left_out=sorted(fields.difference(FIELDS, *columns.values())))


def _records(run: Run, request: Request, sources: Sources, columns: dict[str, list[str]]) -> DataFrame:
    """Return `tables.LOADED`."""
    if request.frame is not None:
        [source] = sources.names
        return map_batches(request.frame, partial(frame_evidence, source, FRAME, columns[source]), tables.LOADED)
    files = list_sources(run.store.spark, sources.by_input, run.store.path)
    return map_files(run.store.spark, files, partial(read_source_evidence, run.settings.read, columns), tables.LOADED)
