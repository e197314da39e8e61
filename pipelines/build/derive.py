"""From the stored documents and evidence to a version's derived tables."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import parse_schema

from .. import tables
from ..graph.facts import count_facts
from ..resolution import count_changed_ids, resolve
from ..store.layers import Table
from ..store.manifest import Layer, Remembered
from ..store.runs import Run
from ..store.summary import Report
from ..store.version import ORDERS, TABLES, Version, shown
from .changes import keys
from .keys import LOADED, model_key, names_key
from .model import model_manifest
from .pooling import pooled


@dataclass(frozen=True)
class Derived:
    layers: dict[str, list[Layer]]
    facts: int
    entities: int
    report: Report
    changed_ids: int = 0


def published(version: Version) -> Derived:
    summary = version.manifest.summary
    return Derived(version.manifest.layers, summary["facts"], summary["entities"], Report.of(summary))


def derive(
    run: Run, remembered: Remembered, documents: int, count: int, last: Version | None, new_evidence: bool
) -> Derived:
    """Write the tables that differ from those of `last`. `documents` is that table's version, with `count` rows."""
    layers = dict(last.manifest.layers) if last else {}

    def write(rows: DataFrame, name: str) -> DataFrame:
        table = Table(run.store, TABLES[name], order=ORDERS.get(name))
        table = table.rewritten(rows, f"graphs/{run.number}/{name}", run.number)
        layers[name] = list(table.layers)
        return shown(table.rows, table.schema)

    changed_ids = 0
    if last is None or new_evidence or names_key(last.manifest.remembered) != names_key(remembered):
        run.progress.say("Resolving names")
        statements = _statements(run, remembered, keys(_dates(run, documents), count))
        seed = run.store.read_parquet(remembered.seed, tables.SEED) if remembered.seed else None
        with resolve(statements, parse_schema(remembered.schema), seed, remembered.overrides or None) as resolved:
            entities, support = write(resolved.entities, "entities"), write(resolved.support, "support")
        report = resolved.report
        if last:
            changed_ids = count_changed_ids(last.entities, entities)
    elif last.min_confidence != remembered.min_confidence:
        support, report = last.support, published(last).report
    else:
        return published(last)
    run.progress.say("Counting facts")
    facts = write(count_facts(support, remembered.min_confidence), "facts")
    ends = facts.select(F.explode(F.array("head_id", "tail_id")).alias("id"))
    all_ends, distinct_ends = ends.agg(F.count("id"), F.count_distinct("id")).collect()[0]
    return Derived(layers, all_ends // 2, distinct_ends, report, changed_ids)


def to_statements(evidence: DataFrame, documents: DataFrame, model: str) -> DataFrame:
    """Return `tables.STATEMENTS` and `encoding`: what this model found in each document, or what was loaded for it."""
    records = evidence.where(F.col("model").isin(model, LOADED) & F.col("relation").isNotNull())
    joined = records.join(documents.withColumnsRenamed({"id": "document", "date": "document_date"}), "hash", "inner")
    return joined.select(*tables.columns(tables.STATEMENTS), "encoding")


def _dates(run: Run, documents: int) -> DataFrame:
    return run.store.read_delta("documents", documents).select("source", "id", "hash", "date")


def _statements(run: Run, remembered: Remembered, documents: DataFrame) -> DataFrame:
    statements = to_statements(run.store.read_delta("evidence"), documents, model_key(remembered))
    if remembered.model:
        statements = pooled(statements, model_manifest(run.store, remembered.model), remembered.floor)
    return statements.drop("encoding")
