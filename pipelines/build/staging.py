"""A run's input, read once and put on disk."""

import hashlib
from dataclasses import dataclass, field

from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError

from .. import tables
from ..runtime.batches import observed
from ..store.runs import Run
from .changes import digest
from .rejects import REFUSED, refused, write_rejects
from .request import Request

_DIGESTED = ("source", "id", "hash", "title", "file", "position", "reason", *tables.columns(tables.METADATA))


@dataclass(frozen=True)
class Staged:
    request: Request
    #: `tables.CORPUS`, with each document's `hash`. That of a file which was not read again has no text.
    rows: DataFrame
    #: `tables.CATALOGUE`, of at least the files that were read.
    found: DataFrame
    sources: list[str]
    #: The sources with a part that could not be read, and that could be any document.
    partly_read: list[str]
    digest: str
    documents: int
    skipped: int
    rejected: int
    unreadable: int
    text_columns: list[str]
    #: Only from `load`: the records, and the names of their fields that are not stored.
    records: DataFrame | None = None
    left_out: list[str] = field(default_factory=list)

    @property
    def rejects(self) -> DataFrame | None:
        return refused(self.rows) if self.skipped or self.rejected or self.unreadable else None


def stage(run: Run, request: Request, rows: DataFrame, sources: list[str], folder: str) -> Staged:
    """Read the input, once, and count it. Refuse an input that gave no document."""
    outcome, source = F.col("outcome"), F.col("source")
    is_unreadable = outcome == "unreadable"
    is_unknown_record = (outcome == "rejected") & F.col("id").isNull()
    problem = F.concat_ws(": ", F.concat_ws(", ", "file", "position"), "reason")
    seen = Observation()
    counted = rows.observe(
        seen,
        digest(*_DIGESTED).alias("digest"),
        *(F.count_if(outcome == name).alias(name) for name in ("document", *REFUSED)),
        F.collect_set(F.when((outcome == "document") | is_unreadable, source)).alias("present"),
        F.collect_set(F.when(is_unreadable | is_unknown_record, source)).alias("partly_read"),
        F.collect_set("text_column").alias("text_columns"),
        F.min(F.when(F.col("reason").isNotNull(), problem)).alias("problem"),
    )
    rows = run.store.write_parquet(counted, f"{folder}/rows")
    found = observed(seen)
    empty = sorted(set(sources) - set(found["present"]))
    if not found["document"] or (request.prunes and empty):
        write_rejects(run, refused(rows) if found["problem"] else None)
        if found["problem"] and not found["document"]:
            raise UsageError(f"No document could be read. {found['problem'].rstrip('.')}.")
        consequence = ", so --prune would remove all of its own" if request.prunes else ""
        raise UsageError(f"There are no documents in {empty[0]}{consequence}. Check the input.")
    whole = hashlib.sha256(repr((found["digest"], sources, request.prunes)).encode()).hexdigest()
    refusals = {name: found[name] for name in REFUSED}
    text_columns = sorted(found["text_columns"])
    return Staged(
        request,
        rows,
        rows,
        sources,
        found["partly_read"],
        whole,
        found["document"],
        text_columns=text_columns,
        **refusals,
    )
