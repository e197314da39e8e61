"""Choosing what to export, and sending it to a file or a store."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from pyspark.sql import SparkSession

from factmill.conf.errors import UsageError
from factmill.conf.flags import with_flags
from factmill.conf.settings import Settings, load_settings

from ..graph.choice import Choice, choose
from ..graph.iris import graph_iri
from ..graph.rows import Graph, chosen_facts, graph_of
from ..runtime import files
from ..runtime.batches import caching
from ..runtime.cluster import is_cluster
from ..store import Version, open_version
from .files import check_file, file_format, output_paths, write_file


@dataclass(frozen=True)
class ExportSummary:
    #: The files that were written, or the store's URL without its query.
    to: list[str]
    version: int
    facts: int
    min_confidence: float
    #: For a store: the named graph, and how many triples were sent.
    graph: str | None = None
    added: int | None = None
    removed: int | None = None

    def __str__(self) -> str:
        what = f"{self.facts:,} fact{'s' * (self.facts != 1)} of version {self.version}"
        if self.graph is None:
            return f"Exported {what} to {' and '.join(self.to)}."
        return (
            f"Synced {what} to <{self.graph}> at {self.to[0]}: {self.added:,} triples added, {self.removed:,} removed."
        )


def check_target(
    to: str | Path, *, graph: str | None = None, settings: Settings | None = None, spark: SparkSession | None = None
) -> None:
    """Refuse a target that an export would fail on, before any costly work. A store is asked whether it is there.

    Without `spark`, only the name of a file that is not on the local disk can be checked.
    """
    settings = settings or load_settings()
    graph_iri(settings.graph.base_iri, graph)
    if _is_url(to):
        from .sparql import TripleStore  # The HTTP client is slow to import.

        with TripleStore(str(to), settings.sync) as store:
            graph_iri(settings.graph.base_iri, store.graph)
    else:
        format = file_format(str(to))
        check_file(spark, files.qualify(spark, to))
        if graph is not None and format != "nq":
            raise UsageError(f"{to} cannot hold the named graph {graph}. Export to .nq, or leave out --graph.")


def export(
    spark: SparkSession,
    kb: str | Path,
    to: str | Path,
    *,
    min_confidence: float | None = None,
    min_weight: int = 1,
    as_of: str | date | None = None,
    status: str | Sequence[str] = "asserted",
    provenance: bool = False,
    version: int | None = None,
    graph: str | None = None,
    base_iri: str | None = None,
    full: bool = False,
    settings: Settings | None = None,
) -> ExportSummary:
    """Write the facts of `kb` to the file `to`, in the format of its extension, or sync them to the store at `to`.

    The threshold and the base IRI are the knowledge base's own, unless they are given here or in `settings`.
    `as_of` leaves out what had not begun or had ended by that day. `status` may add what is "uncertain" or "negated".
    `full` compares all that a store holds, even if it seems to be as it was last sent.
    """
    settings = with_flags(settings, {"base_iri": base_iri})
    published = open_version(spark, kb, version)
    base_iri = settings.graph.base_iri if "graph.base_iri" in settings.given else published.base_iri
    if min_confidence is None and "graph.min_confidence" in settings.given:
        min_confidence = settings.graph.min_confidence
    choice = choose(published, min_confidence, min_weight, as_of, status)
    selection, min_confidence = _select(published, choice, base_iri, provenance), choice.min_confidence
    if _is_url(to):
        from .between import Selection
        from .sparql import TripleStore
        from .sync import sync

        with TripleStore(str(to), settings.sync) as store, selection as (chosen, size):
            name, origin = graph or store.graph, Selection(published, choice, provenance, base_iri)
            added, removed = sync(chosen, store, name, published.path, settings.sync.batch_triples, origin, full)
        iri = graph_iri(base_iri, name)
        return ExportSummary([store.shown], published.number, size, min_confidence, iri, added, removed)
    check_target(to, graph=graph, settings=settings, spark=spark)
    path = files.qualify(spark, to)
    # A cluster's executors can all reach the knowledge base, but not the driver's disk.
    out_of_reach = files.local_path(path) and is_cluster(spark)
    parts_beside = f"{published.path}/sync/" if out_of_reach else path
    with selection as (chosen, size):
        write_file(chosen, path, graph_iri(base_iri, graph), parts_beside)
    return ExportSummary(list(map(files.shown, output_paths(path))), published.number, size, min_confidence)


@contextmanager
def _select(published: Version, choice: Choice, base_iri: str, provenance: bool) -> Iterator[tuple[Graph, int]]:
    """Give the chosen graph and its number of facts."""
    facts = chosen_facts(published, choice)
    is_costly = replace(choice, min_weight=1) != Choice(published.min_confidence)
    with published.reading(), caching() as cached:
        facts = cached(facts) if is_costly else facts
        size = published.manifest.summary["facts"] if facts is published.facts else facts.count()
        yield replace(graph_of(published, choice, facts, provenance), size=size, base_iri=base_iri), size


def _is_url(to: str | Path) -> bool:
    return str(to).lower().startswith(("http://", "https://"))
