"""The documents whose statements change, where it is quicker to work through those than through all."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..runtime.batches import Cache
from ..runtime.keys import unmatched
from ..runtime.versions import software_digest
from ..store.manifest import Remembered
from ..store.runs import Run
from ..store.version import Version
from .documents import Update
from .keys import names_key
from .model import model_manifest
from .pooling import pools

#: A knowledge base of up to this many records is resolved whole, and so is one of which over this share changes.
FEW_RECORDS, LARGE_SHARE = 100_000, 0.25
#: All that a document adds to its statements.
_STATED = ["source", "id", "hash", "date"]


@dataclass(frozen=True)
class Edits:
    #: `_STATED` of each document that comes or goes, and `is_new`. An edited one does both.
    rows: DataFrame
    size: int
    any_go: bool


def find_edits(run: Run, remembered: Remembered, last: Version | None, update: Update, cached: Cache) -> Edits | None:
    """Return how the documents differ from those of `last`, or None if all are to be resolved."""
    tally = update.tally
    is_large = tally.added + tally.edited + tally.metadata + tally.removed > LARGE_SHARE * update.count
    if last is None or is_large or not _can_build_on(run, remembered, last):
        return None
    none = update.documents.limit(0)
    going, coming = ((none if own is None else own).select(_STATED) for own in (update.going, update.coming))
    rows = unmatched(going, coming)
    if last.manifest.failed:  # A text that the model has now read is new, though its document is not.
        read = run.store.read_delta("evidence").where((F.col("run") > last.manifest.run) & F.isnull("error"))
        mended = update.documents.join(read, "hash", "left_semi").select(*_STATED, F.lit(True).alias("is_new"))
        rows = rows.union(mended).distinct()
    rows = cached(rows)
    size, gone = rows.selectExpr("count(*)", "count_if(not is_new)").collect()[0]
    return Edits(rows, size, gone > 0)


def _can_build_on(run: Run, remembered: Remembered, last: Version) -> bool:
    """A document is taken back by working out again what it added, which needs the very same rules."""
    manifest = last.manifest
    has_same_rules = names_key(manifest.remembered) == names_key(remembered) and manifest.software == software_digest()
    # A bag model's evidence in one document depends on all others.
    is_pooled = remembered.model is not None and pools(model_manifest(run.store, remembered.model))
    return "notes" in manifest.layers and has_same_rules and not is_pooled
