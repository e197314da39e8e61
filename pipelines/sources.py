"""A knowledge base's sources: listing them, and dropping one."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from factmill.conf.errors import UsageError
from factmill.conf.settings import Settings, load_settings

from .progress import Progress
from .runtime import files
from .store import Version, open_version
from .store.runs import Run, perform
from .store.summary import Summary

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def list_sources(spark: files.Spark, kb: str | Path, version: int | None = None) -> dict[str, int]:
    """Return the number of documents of each source."""
    return open_version(spark, kb, version).sources


def drop_source(
    spark: "SparkSession",
    kb: str | Path,
    source: str,
    *,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Publish a version without this source's documents, and forget how it was read."""
    # Listing starts no Spark, so these are imported here.
    from .build.refresh import refresh
    from .build.remember import inherited, with_this_release
    from .building import with_fact_changes

    def work(run: Run) -> Summary:
        assert run.previous
        check_source(run.previous, source)
        old = with_this_release(run, inherited(run))
        read = {name: given for name, given in old.read.items() if name != source}
        columns = {name: given for name, given in old.qualifier_columns.items() if name != source}
        remembered = replace(old, read=read, qualifier_columns=columns)
        return with_fact_changes(run, refresh(run, remembered, None, dropped=source))

    store = open_version(spark, kb).store
    return perform(store, "sources", {"inputs": [], "drop": source}, settings or load_settings(), progress, work)


def check_source(version: Version, source: str) -> None:
    if source not in version.sources:
        raise UsageError(f"{version.store} has no source {source}. `factmill sources` lists their names.")
