"""From the stored documents and evidence to a version's derived tables."""

from dataclasses import dataclass, field, replace
from math import ceil

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import parse_schema

from .. import tables
from ..resolution import count_changed_ids, index_seed, resolve
from ..resolution.reach import ChangeReach, Reach, Stored
from ..runtime.batches import Cache
from ..runtime.keys import Keys
from ..runtime.versions import software_digest
from ..store.manifest import Layer, Remembered
from ..store.runs import Run
from ..store.summary import Report
from ..store.version import Version, shown
from . import edits as editing
from .changes import keys
from .counting import count_all, count_changed
from .draft import Draft
from .edits import Edits
from .keys import LOADED, model_key, names_key
from .model import model_manifest
from .pooling import pooled

#: A task reads each distinct name once, so few large tasks are quicker than many. These are bytes of stored evidence.
_LEAST_PER_TASK, _MOST_PER_TASK = 1 << 20, 128 << 20


@dataclass(frozen=True)
class Documents:
    #: The version of their table, and its rows.
    version: int
    count: int
    #: Whether they or their evidence differ from the last version's; and how, if only that need be worked through.
    have_changed: bool
    edits: Edits | None


@dataclass(frozen=True)
class Derived:
    layers: dict[str, list[Layer]]
    facts: int
    entities: int
    report: Report
    #: As in `Manifest`.
    software: str | None
    named: list[str] = field(default_factory=list)
    changed_ids: int = 0


def published(version: Version) -> Derived:
    manifest, summary = version.manifest, version.manifest.summary
    counts = summary["facts"], summary["entities"]
    return Derived(manifest.layers, *counts, Report.of(summary), manifest.software, manifest.named)


def derive(run: Run, remembered: Remembered, documents: Documents, last: Version | None, cached: Cache) -> Derived:
    """Write what differs from the tables of `last`."""
    if last is None or documents.have_changed or names_key(last.manifest.remembered) != names_key(remembered):
        draft = Draft(run, last.manifest.layers if last and documents.edits else {}, cached)
        derived = _resolve(draft, remembered, documents, last)
    elif last.min_confidence != remembered.min_confidence:
        draft, derived = Draft(run, last.manifest.layers, cached), published(last)
    else:
        return published(last)
    run.progress.say("Counting facts")
    if last and documents.edits and last.min_confidence == remembered.min_confidence:
        entities = published(last).entities + count_changed(draft, remembered.min_confidence)
    else:
        entities = count_all(draft, remembered.min_confidence)
    return replace(derived, layers=draft.layers, facts=draft.table("facts").size, entities=entities)


def _resolve(draft: Draft, remembered: Remembered, documents: Documents, last: Version | None) -> Derived:
    """Write all tables but the facts."""
    run, schema = draft.run, parse_schema(remembered.schema)
    run.progress.say("Resolving names")
    seed = run.store.read_parquet(remembered.seed, tables.SEED) if remembered.seed else None
    if seed is not None and last and _has_same_index(last, remembered):
        draft.layers["subjects"] = last.manifest.layers["subjects"]
    elif seed is not None:
        draft.replace("subjects", None, index_seed(seed, schema))
    subjects = shown(draft.table("subjects").rows, tables.SUBJECTS) if seed is not None else None

    statements, reach = _reach(draft, remembered, documents, last, subjects)
    with resolve(statements, schema, seed, remembered.overrides or None, reach) as resolved:
        for name in ("entities", "support"):
            draft.replace(name, *reach.results[name])
        if documents.edits or draft.table("support").size > editing.FEW_RECORDS:
            for name in ("notes", "links"):
                draft.replace(name, *reach.results[name])
    changed_ids = 0
    if change := draft.changes.get("entities"):
        changed_ids = count_changed_ids(change.going, change.coming) if change.size else 0
    elif last:
        changed_ids = count_changed_ids(last.entities, draft.table("entities").rows)
    return Derived({}, 0, 0, resolved.report, software_digest(), reach.named, changed_ids)


def _reach(
    draft: Draft, remembered: Remembered, documents: Documents, last: Version | None, subjects: DataFrame | None
) -> tuple[DataFrame, Reach]:
    """Return the statements that are new, and what they reach."""
    store, edits = draft.run.store, documents.edits
    evidence = store.read_delta("evidence")
    if not (last and edits):
        dates = store.read_delta("documents", documents.version).select("source", "id", "hash", "date")
        return _statements(draft.run, remembered, evidence, keys(dates, documents.count)), Reach(
            _tasks(draft.run, 1), subjects
        )

    evidence = draft.cached(Keys(edits.rows.select("hash"), cached=draft.cached).among(evidence, "hash"))
    coming, going = (keys(edits.rows.where(F.col("is_new") == is_new), edits.size) for is_new in (True, False))
    retracted = _statements(draft.run, remembered, evidence.where(F.col("run") <= last.manifest.run), going)
    notes, links, entities, support = (draft.table(name).rows for name in ("notes", "links", "entities", "support"))
    stored = Stored(notes, links, entities, support, last.manifest.named)
    tasks = _tasks(draft.run, edits.size / max(documents.count, 1))
    reach = ChangeReach(
        stored,
        going.selectExpr("source", "id document"),
        retracted if edits.any_go else None,
        draft.cached,
        tasks,
        subjects,
    )
    return _statements(draft.run, remembered, evidence, coming), reach


def _tasks(run: Run, share: float) -> int:
    """Return how many tasks should read this share of the evidence."""
    size = share * sum(size for name, size in run.store.sizes("evidence").items() if name.startswith("part-"))
    cores = run.store.spark.sparkContext.defaultParallelism
    return max(min(cores, int(size // _LEAST_PER_TASK) + 1), ceil(size / _MOST_PER_TASK))


def _has_same_index(last: Version, remembered: Remembered) -> bool:
    old = last.manifest.remembered
    is_same_seed = (old.seed, old.schema, old.name_rules) == (remembered.seed, remembered.schema, remembered.name_rules)
    return is_same_seed and last.manifest.software == software_digest()


def to_statements(evidence: DataFrame, documents: DataFrame, model: str) -> DataFrame:
    """Return `tables.STATEMENTS` and `encoding`: what this model found in each document, or what was loaded for it."""
    records = evidence.where(F.col("model").isin(model, LOADED) & F.col("relation").isNotNull())
    joined = records.join(documents.withColumnsRenamed({"id": "document", "date": "document_date"}), "hash", "inner")
    return joined.select(*tables.columns(tables.STATEMENTS), "encoding")


def _statements(run: Run, remembered: Remembered, evidence: DataFrame, documents: DataFrame) -> DataFrame:
    statements = to_statements(evidence, documents, model_key(remembered))
    if remembered.model:
        statements = pooled(statements, model_manifest(run.store, remembered.model), remembered.floor)
    return statements.drop("encoding")
