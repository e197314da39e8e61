"""The documents that the next version will have: the published ones without some and with others."""

from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..runtime.batches import Cache
from ..store.runs import Run
from ..store.version import Version
from .changes import KEY, Tally, compare, count_changes, keys, prune, tell_apart, total
from .staging import Staged

_COLUMNS = tables.columns(tables.DOCUMENTS)


@dataclass(frozen=True)
class Update:
    #: `tables.DOCUMENTS`, and how many each source has.
    documents: DataFrame
    sources: dict[str, int]
    #: What changes in each source that the run touches.
    tallies: dict[str, Tally] = field(default_factory=dict)
    #: The new documents, where nothing else changes.
    appended: DataFrame | None = None
    #: The documents that share an id, as `tables.REJECTS`.
    duplicates: DataFrame | None = None

    @property
    def tally(self) -> Tally:
        return total(self.tallies.values())

    @property
    def count(self) -> int:
        return sum(self.sources.values())


def stored_documents(previous: Version, without: str | None = None) -> Update:
    """Return the published documents, less those of the source `without`."""
    if without is None:
        return Update(previous.documents, previous.sources)
    sources = dict(previous.sources)
    count = sources.pop(without)
    kept = previous.documents.where(F.col("source") != without)
    return Update(kept, sources, {without: Tally(removed=count, old=count)})


def plan_update(previous: Version | None, staged: Staged, cached: Cache) -> Update:
    """Compare the input with the published documents of its sources."""
    derived = {"record_id": F.col("id"), "size": F.octet_length("text").cast("long")}
    found = staged.rows.where("outcome = 'document'").withColumns(derived).select(_COLUMNS)
    changes = cached(_changes(previous, staged, found)) if previous else compare(found, None)
    tallies = count_changes(changes)
    tally = total(tallies.values())
    sources = (previous.sources if previous else {}) | {source: own.new for source, own in tallies.items()}
    duplicates = _duplicates(staged.rows, changes) if tally.duplicates else None
    if tally.repeats:
        found = tell_apart(found)
    if not previous:
        return Update(found, sources, tallies, None, duplicates)

    is_replaced = F.col("change").isin("edited", "metadata") | F.col("moved")
    replaced = tally.edited + tally.metadata + tally.moved
    coming = keys(changes.where(is_replaced | (F.col("change") == "added")).select(KEY), replaced + tally.added)
    going = keys(changes.where(is_replaced | (F.col("change") == "removed")).select(KEY), replaced + tally.removed)
    new, old = found.join(coming, KEY, "left_semi").select(_COLUMNS), previous.documents.select(_COLUMNS)
    only_adds = not (replaced or tally.removed)
    kept = old if only_adds else old.join(going, KEY, "left_anti").select(_COLUMNS)
    documents = kept.union(new) if replaced or tally.added else kept
    return Update(documents, sources, tallies, new if only_adds else None, duplicates)


def write_documents(run: Run, update: Update) -> int:
    """Commit the documents if they have changed, and return the table's version that holds them."""
    published = run.previous.manifest.documents if run.previous else None
    if published is not None and not update.tally.changes_documents:
        return published
    if update.appended is not None and run.store.delta_version("documents") == published:
        run.commit(update.appended, "documents", "append")
    else:
        run.commit(update.documents, "documents", "overwrite")
    return run.store.delta_version("documents") or 0


def _changes(previous: Version, staged: Staged, found: DataFrame) -> DataFrame:
    changes = compare(found, previous.documents.where(F.col("source").isin(staged.sources)))
    if not staged.request.prunes:
        return changes
    rejected = staged.rows.where("outcome = 'rejected'").selectExpr("source", "id record_id")
    return prune(changes, staged.partly_read, rejected if staged.rejected else None)


def _duplicates(rows: DataFrame, changes: DataFrame) -> DataFrame:
    shared = changes.where("texts > 1").selectExpr("source", "record_id id")
    return (
        rows.where("outcome = 'document'")
        .join(shared, ["source", "id"], "left_semi")
        .withColumn("outcome", F.lit("duplicate"))
        .withColumn("reason", F.expr("concat('another text has this id; kept as ', id, '#', left(hash, 8))"))
        .select(*tables.columns(tables.REJECTS))
    )
