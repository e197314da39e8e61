"""From the stored documents and evidence to a version's derived tables."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import parse_schema
from factmill.models.folder import MANIFEST

from .. import tables
from ..graph.facts import count_facts
from ..inputs.seed import SEED
from ..resolution import count_changed_ids, resolve
from ..store.manifest import Remembered
from ..store.runs import Run
from .changes import keys
from .pooling import pooled

#: What stands for the model in the evidence that `load` stores.
LOADED = "loaded"


def model_key(remembered: Remembered) -> str:
    """Return what the model's evidence is stored under: all that decides it, apart from the text."""
    return f"{remembered.model}@{remembered.floor}"


def derive(run: Run, documents: int, remembered: Remembered, new_evidence: bool) -> dict[str, str]:
    """Write the derived tables that differ from the last version's, and return the folder of each table."""
    store, previous, summary = run.store, run.previous, run.summary
    old = previous.remembered if previous else None
    folders = dict(previous.folders) if previous else {}

    def write(table: str, frame: DataFrame) -> DataFrame:
        folders[table] = f"graphs/{run.number}/{table}"
        return store.write_parquet(frame, folders[table])

    if new_evidence or old is None or _decides_names(old) != _decides_names(remembered):
        run.progress.say("Resolving names")
        held = keys(store.read_delta("documents", documents).select("source", "id", "hash", "date"), summary.documents)
        statements = to_statements(store.read_delta("evidence"), held, model_key(remembered))
        if remembered.model:
            statements = pooled(statements, store.read_json(f"models/{remembered.model}/{MANIFEST}"), remembered.floor)
        statements = statements.drop("encoding")
        seed = store.read_parquet(remembered.seed, SEED) if remembered.seed else None
        with resolve(statements, parse_schema(remembered.schema), seed, remembered.overrides or None) as resolved:
            entities, support = map(write, ("entities", "support"), resolved)
        if previous:
            before = store.read_parquet(previous.folders["entities"], tables.ENTITIES)
            summary.changed_ids = count_changed_ids(before, entities)
    elif old.min_confidence != remembered.min_confidence:
        support = store.read_parquet(folders["support"], tables.SUPPORT)
    else:
        return folders
    run.progress.say("Counting facts")
    ends = write("facts", count_facts(support, remembered.min_confidence)).selectExpr(
        "explode(array(head_id, tail_id))"
    )
    counts = ends.agg(F.count("col"), F.count_distinct("col")).collect()[0]
    summary.facts, summary.entities = counts[0] // 2, counts[1]
    return folders


def to_statements(evidence: DataFrame, documents: DataFrame, model: str) -> DataFrame:
    """Return `tables.STATEMENTS` and `encoding`: what this model found in each document, or what was loaded for it."""
    records = evidence.where(F.col("model").isin(model, LOADED) & F.col("relation").isNotNull())
    joined = records.join(documents.withColumnsRenamed({"id": "document", "date": "document_date"}), "hash", "inner")
    return joined.select(*tables.columns(tables.STATEMENTS), "encoding")


def _decides_names(remembered: Remembered) -> tuple:
    return model_key(remembered), remembered.schema, remembered.seed, remembered.overrides
