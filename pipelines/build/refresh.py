"""The steps that `extract` and `load` share, from the rows that they read to a published version.

Only the evidence is committed as the run goes. All else is worked out from the last published version and this run's
input, so whatever else a killed run left behind is simply not used.
"""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import reduce
from typing import Any

from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError

from .. import tables
from ..store.manifest import Manifest, Remembered
from ..store.runs import Run, Summary
from .changes import KEY, compare, digest, hold, keys, tell_apart
from .derive import derive

#: Stores the evidence that the documents lack. Returns those that failed, as `tables.REJECTS`, if any did.
AddEvidence = Callable[[DataFrame], DataFrame | None]
_REFUSED = ("skipped", "rejected", "unreadable")


@dataclass(frozen=True)
class Input:
    """What a run read: `tables.CORPUS` with each document's `hash`, on disk."""

    rows: DataFrame
    sources: list[str]
    prune: bool
    digest: str


def stage(run: Run, rows: DataFrame, sources: list[str], prune: bool) -> Input:
    """Read the input, once, and count it. Refuse an input that gave no document."""
    seen = Observation()
    counted = rows.observe(
        seen,
        digest("source", "id", "hash", "file", "position", "reason").alias("digest"),
        *(F.count_if(F.col("outcome") == outcome).alias(outcome) for outcome in _REFUSED),
        F.expr("collect_set(if(outcome in ('document', 'unreadable'), source, null)) present"),
        F.expr("any(outcome = 'document') any_document"),
        F.expr("min(if(reason is null, null, concat_ws(': ', concat_ws(', ', file, position), reason))) problem"),
    )
    rows = run.store.write_parquet(counted, run.staging("input"))
    counts = seen.get
    run.summary.skipped, run.summary.rejected, run.summary.unreadable = (counts[outcome] for outcome in _REFUSED)
    empty = sorted(set(sources) - set(counts["present"]))
    if not counts["any_document"] or (prune and empty):
        if counts["problem"]:
            _list_rejects(run, [_refused(rows)])
        if counts["problem"] and not counts["any_document"]:
            raise UsageError(f"No document could be read. {counts['problem'].rstrip('.')}.")
        consequence = ", so --prune would remove all of its own" if prune else ""
        raise UsageError(f"There are no documents in {empty[0]}{consequence}. Check the input.")
    return Input(rows, sources, prune, hashlib.sha256(repr((counts["digest"], sources, prune)).encode()).hexdigest())


def refresh(run: Run, given: Input | None, remembered: Remembered, add_evidence: AddEvidence) -> None:
    """Bring the knowledge base in step with the input and the settings, and publish a version if that changes it."""
    previous, summary = run.previous, run.summary
    before = Summary(**previous.summary) if previous else Summary()
    summary.version, summary.documents = before.version, before.documents
    summary.entities, summary.facts = before.entities, before.facts
    same_settings = previous is not None and previous.remembered == remembered
    if previous and given and same_settings and given.digest == previous.input_digest:
        for name in ("read", "duplicates", "missing", "held", "failed", "listed_in"):
            setattr(summary, name, getattr(before, name))
        summary.unchanged = before.read
        return

    old = run.store.read_delta("documents", previous.documents) if previous else None
    update = _Update(run, given, old)
    try:
        failed = add_evidence(update.documents)
        _list_rejects(run, [*update.rejects, *([] if failed is None else [failed])])
        if summary.failed == summary.documents and failed is not None:
            raise UsageError(f"The model failed on every document. {failed.head(1)[0]['reason'].rstrip('.')}.")
        changed = bool(summary.added or summary.changed or summary.removed)
        new_evidence = changed or summary.failed < before.failed  # A document that failed is tried again.
        if same_settings and not new_evidence:
            return
        documents = update.write() if changed or not previous else previous.documents
    finally:
        update.close()
    folders = derive(run, documents, remembered, new_evidence)
    summary.version, summary.published = before.version + 1, True
    run.confirm()
    input_digest = given.digest if given else None
    run.store.publish(
        Manifest(summary.version, run.number, input_digest, asdict(summary), documents, folders, remembered)
    )


class _Update:
    """The documents that the next version will have, as the published ones without some and with others."""

    def __init__(self, run: Run, given: Input | None, old: DataFrame | None) -> None:
        self._run, self._changes = run, None
        self.rejects: list[DataFrame] = []
        self._appended: DataFrame | None = None
        if given is None:
            self.documents: DataFrame = old  # type: ignore[assignment]
            return
        summary = run.summary
        found = given.rows.where("outcome = 'document'").selectExpr(
            "source",
            "id",
            "id record_id",
            "title",
            "text",
            "hash",
            "bigint(octet_length(text)) size",
            "file",
            *tables.columns(tables.METADATA),
        )
        changes = compare(found, None if old is None else old.where(F.col("source").isin(given.sources)))
        if old is not None and given.prune and (summary.rejected or summary.unreadable):
            changes = hold(changes, given.rows)
        if old is not None:
            self._changes = changes = changes.persist()
        counts = _count(changes)
        for name in ("added", "changed", "unchanged", "held", "duplicates"):
            setattr(summary, name, counts[name])
        summary.read = summary.added + summary.changed + summary.unchanged
        summary.removed, summary.missing = (counts["missing"], 0) if given.prune else (0, counts["missing"])
        summary.documents += counts["growth"] - summary.removed

        if summary.skipped or summary.rejected or summary.unreadable:
            self.rejects.append(_refused(given.rows))
        if summary.duplicates:
            self.rejects.append(_duplicates(given.rows, changes))
        if counts["copies"] > counts["keys"]:
            found = tell_apart(found)
        if old is None:
            self.documents = found
            return
        # A document that has moved to another file is replaced too, so that `hold` knows where it is.
        replaced = summary.changed + counts["moved"]
        coming = changes.where("change in ('added', 'changed') or moved").select(*KEY)
        going = changes.where(f"change = 'changed' or moved or (change = 'missing' and {given.prune})").select(*KEY)
        new = found.join(keys(coming, summary.added + replaced), KEY, "left_semi").select(found.columns)
        if replaced + summary.removed:
            old = old.join(keys(going, replaced + summary.removed), KEY, "left_anti").select(found.columns)
        else:
            self._appended = new
        self.documents = old.union(new) if summary.added + replaced else old

    def write(self) -> int:
        """Commit the documents, and return the table's version."""
        store, previous = self._run.store, self._run.previous
        self._run.confirm()
        if previous and self._appended is not None and store.delta_version("documents") == previous.documents:
            store.write_delta(self._appended, "documents", "append")
        else:
            store.write_delta(self.documents, "documents", "overwrite")
        return store.delta_version("documents") or 0

    def close(self) -> None:
        if self._changes is not None:
            self._changes.unpersist()


def _count(changes: DataFrame) -> dict[str, Any]:
    sums = {
        **{change: f"if(change = '{change}', texts, 0)" for change in ("added", "changed", "unchanged")},
        **{change: f"if(change = '{change}', old_texts, 0)" for change in ("missing", "held")},
        "duplicates": "if(texts > 1, texts, 0)",
        "growth": "if(texts > 0, texts - old_texts, 0)",
        "moved": "int(moved)",
        "keys": "int(texts > 0)",
        "copies": "copies",
    }
    return changes.selectExpr(*(f"sum({term}) {name}" for name, term in sums.items())).collect()[0].asDict()


def _refused(rows: DataFrame) -> DataFrame:
    return rows.where("outcome != 'document'").select(*tables.columns(tables.REJECTS))


def _duplicates(rows: DataFrame, changes: DataFrame) -> DataFrame:
    shared = changes.where("texts > 1").selectExpr("source", "record_id id")
    return (
        rows.where("outcome = 'document'")
        .join(shared, ["source", "id"], "left_semi")
        .withColumn("outcome", F.lit("duplicate"))
        .withColumn("reason", F.expr("concat('another text has this id; kept as ', id, '#', left(hash, 8))"))
        .select(*tables.columns(tables.REJECTS))
    )


def _list_rejects(run: Run, frames: list[DataFrame]) -> None:
    if frames:
        run.store.write_parquet(reduce(DataFrame.union, frames), f"rejects/{run.number}")
        run.summary.listed_in = run.number
