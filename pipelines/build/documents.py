"""The documents that the next version will have: the published ones without some and with others."""

from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..runtime.batches import Cache
from ..runtime.keys import is_in
from ..store.delta import replace_rows
from ..store.runs import Run
from ..store.version import Version
from .changes import KEY, Tally, compare, count_changes, keys, prune, tell_apart, total
from .staging import Staged

_COLUMNS = tables.columns(tables.DOCUMENTS)
#: Delta writes a whole file again for one edit. So the table is cut into this many, or more, but none of few rows.
_FILES, _FEWEST_ROWS = 64, 500
#: Up to this size the table is quicker to write again than to merge into, unless most of its files would stay.
_SMALL_BYTES = 64 << 20


@dataclass(frozen=True)
class Update:
    #: `tables.DOCUMENTS`, and how many each source has.
    documents: DataFrame
    sources: dict[str, int]
    #: What changes in each source that the run touches.
    tallies: dict[str, Tally] = field(default_factory=dict)
    #: The documents that come, and the published ones that go, if any do.
    coming: DataFrame | None = None
    going: DataFrame | None = None
    #: The `source` and the `id`, as in the input, of each document whose text or records are to be stored.
    needed: DataFrame | None = None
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
    kept, going = (previous.documents.where((F.col("source") == without) == goes) for goes in (False, True))
    return Update(kept, sources, {without: Tally(removed=count, old=count)}, going=going)


def plan_update(previous: Version | None, staged: Staged, cached: Cache) -> Update:
    """Compare the input with the published documents of its sources."""
    derived = {"record_id": F.col("id"), "size": F.octet_length("text").cast("long")}
    found = staged.rows.where("outcome = 'document'").withColumns(derived).select(_COLUMNS)
    changes = cached(_changes(previous, staged, found)) if previous else compare(found, None)
    tallies = _with_unseen(count_changes(changes), previous.sources if previous else {}, staged)
    tally = total(tallies.values())
    sources = (previous.sources if previous else {}) | {source: own.new for source, own in tallies.items()}
    duplicates = _duplicates(staged.rows, changes) if tally.duplicates else None
    if tally.repeats:
        found = tell_apart(found)
    if not previous:
        return Update(found, sources, tallies, coming=found, duplicates=duplicates)

    if not tally.changes_documents:
        return Update(previous.documents, sources, tallies, duplicates=duplicates)

    is_replaced = F.col("change").isin("edited", "metadata") | F.col("moved")
    documents = previous.documents.select(_COLUMNS)
    coming = going = needed = None
    if count := tally.replaced + tally.removed:
        chosen = keys(changes.where(is_replaced | (F.col("change") == "removed")).select(KEY), count)
        going, documents = (documents.join(chosen, KEY, how).select(_COLUMNS) for how in ("left_semi", "left_anti"))
    if count := tally.replaced + tally.added:
        chosen = keys(changes.where(is_replaced | (F.col("change") == "added")).select(KEY), count)
        coming, needed = found.join(chosen, KEY, "left_semi").select(_COLUMNS), chosen.toDF("source", "id")
        documents = documents.union(coming)
    return Update(documents, sources, tallies, coming, going, needed, duplicates)


def write_documents(run: Run, update: Update) -> int:
    """Commit the documents if they have changed, and return the table's version that holds them."""
    previous, tally = run.previous.manifest if run.previous else None, update.tally
    if previous and not tally.changes_documents:
        return previous.documents
    # A run that was killed may have left a later commit, on which nothing can be built.
    is_newest = previous is not None and run.store.delta_version("documents") == previous.documents
    sizes = previous.files.get("documents", {}).values() if previous else []
    is_worth_merging = sum(sizes) > _SMALL_BYTES or 4 * (tally.replaced + tally.removed) <= len(sizes)
    rows_per_file = max(update.count // _FILES, _FEWEST_ROWS)
    if is_newest and update.going is None and update.coming is not None:
        run.commit(update.coming, "documents", "append", rows_per_file)
    elif is_newest and update.going is not None and is_worth_merging:
        run.confirm()
        replace_rows(run.store, "documents", update.going.select(KEY), update.coming)
    else:
        run.commit(update.documents, "documents", "overwrite", rows_per_file)
    return run.store.delta_version("documents") or 0


def _changes(previous: Version, staged: Staged, found: DataFrame) -> DataFrame:
    old = previous.documents.where(is_in("source", staged.sources))
    if not staged.request.prunes:
        is_little = 2 * staged.documents < sum(previous.sources.get(source, 0) for source in staged.sources)
        return compare(
            found, old.join(keys(found.select(KEY), staged.documents), KEY, "left_semi") if is_little else old
        )
    rejected = staged.rows.where("outcome = 'rejected'").selectExpr("source", "id record_id")
    return prune(compare(found, old), staged.partly_read, rejected if staged.rejected else None)


def _with_unseen(tallies: dict[str, Tally], published: dict[str, int], staged: Staged) -> dict[str, Tally]:
    """Count as missing the published documents that were left out of the comparison."""
    whole = dict(tallies)
    for source in published.keys() & staged.sources:
        tally = tallies.get(source, Tally())
        unseen = published[source] - tally.old
        whole[source] = total([tally, Tally(missing=unseen, old=unseen, new=unseen)])
    return whole


def _duplicates(rows: DataFrame, changes: DataFrame) -> DataFrame:
    shared = changes.where("texts > 1").selectExpr("source", "record_id id")
    return (
        rows.where("outcome = 'document'")
        .join(shared, ["source", "id"], "left_semi")
        .withColumn("outcome", F.lit("duplicate"))
        .withColumn("reason", F.expr("concat('another text has this id; kept as ', id, '#', left(hash, 8))"))
        .select(*tables.columns(tables.REJECTS))
    )
