"""A run of `extract` or `load`, from its request to its summary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pyspark.sql import SparkSession

from .build.model import has_newer_default
from .build.reading import Input, Reader
from .build.refresh import refresh
from .build.remember import remember
from .build.request import Request
from .build.sources import find_sources, record_places
from .explore.changes import CHANGES, Comparison, Side
from .export.target import ExportSummary, check_target, export
from .progress import Progress
from .store import Version
from .store.inventory import find_damage
from .store.layout import Store
from .store.manifest import Manifest, Remembered
from .store.runs import Run, perform
from .store.summary import Summary

MakeReader = Callable[[Run, Request, Remembered, list[str]], Reader]
#: Two versions are compared in the driver's memory, which a run does unasked only up to this many facts.
_MOST_COMPARED = 500_000


@dataclass(frozen=True)
class Built(Summary):
    """A run's summary, and that of the export that followed it."""

    export: ExportSummary | None = None


def build(
    spark: SparkSession, request: Request, progress: Progress | None, make_reader: MakeReader, to: str | Path | None
) -> Built:
    """Carry out a request as one run, and then export its graph if there is somewhere `to`."""

    def work(run: Run) -> Summary:
        sources = find_sources(run, request)
        remembered = remember(run, request, sources.names)
        reader = make_reader(run, request, remembered, sources.names)
        given = Input(run, request, sources, reader) if request.has_input else None
        summary = refresh(run, remembered, given)
        if given:
            given.record(summary)
        record_places(run, sources)
        newer_model = request.command == "extract" and has_newer_default(remembered)
        return replace(with_fact_changes(run, summary), newer_model=newer_model)

    request.check(spark)
    kb, settings = request.kb, request.settings
    if to is not None:
        check_target(to, settings=settings, spark=spark)
    summary = perform(Store(spark, kb), request.command, request.recorded(), settings, progress, work)
    exported = None if to is None else export(spark, kb, to, version=summary.version, settings=settings)
    return Built(**vars(summary), export=exported)


def with_fact_changes(run: Run, summary: Summary) -> Summary:
    """Return the summary with the counts that `diff` gives, unless the graph is large or the last one is damaged."""
    old, newest = run.previous, run.store.latest()
    assert newest
    if old is None:
        counts = [_size(newest), 0, 0]
    elif old.manifest.layers == newest.layers:
        counts = [0, 0, 0]
    elif max(_size(old.manifest), _size(newest)) > _MOST_COMPARED or find_damage(run.store, old.manifest):
        return summary
    else:
        comparison = Comparison(Side(old), Side(Version(run.store, newest)), None, None)
        counts = [*map(comparison.count, CHANGES)]
    added, removed, changed = counts
    return replace(summary, facts_added=added, facts_removed=removed, facts_changed=changed)


def _size(manifest: Manifest) -> int:
    return manifest.summary["facts"]
