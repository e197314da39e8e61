"""Removing old versions, and everything that only they need."""

import time
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError
from factmill.conf.settings import Settings, load_settings

from .build.catalogue import compact_catalogue
from .build.keys import LOADED, model_key
from .runtime import files
from .store import open_version
from .store.compaction import compact_versions
from .store.layout import Store
from .store.lock import writing
from .store.manifest import Manifest
from .store.runs import explained

_DAY = 86_400


@dataclass(frozen=True)
class Reclaimed:
    kb: str
    removed: list[int]
    kept: list[int]


def reclaim(spark: SparkSession, kb: str | Path, *, keep: int = 2, settings: Settings | None = None) -> Reclaimed:
    """Keep the newest `keep` versions, and remove the text, evidence, graphs, models and rejects of all others."""
    if keep < 1:
        raise UsageError(f"--keep is {keep}; give 1 or more.")
    store = open_version(spark, kb).store
    with explained(store), writing(store, (settings or load_settings()).store.lease_seconds) as confirm:
        versions = store.numbers("versions")
        kept = [store.manifest(version) for version in versions[-keep:]]
        # The manifests go first, so that a run killed here leaves no version with parts missing.
        for version in versions[:-keep]:
            store.delete(f"versions/{version}.json")
        _remove_folders(store, kept)
        confirm()
        store.stamp()
        kept = compact_versions(store, kept, confirm)
        compact_catalogue(store, kept[-1].sources)
        _remove_folders(store, kept)
        confirm()
        _compact_evidence(store, kept[-1])
        confirm()
        _remove_files(store, "evidence", {None})
        _remove_files(store, "documents", {None, *(manifest.documents for manifest in kept)})
    return Reclaimed(str(store), versions[:-keep], versions[-keep:])


def _remove_folders(store: Store, kept: list[Manifest]) -> None:
    needed = {name for manifest in kept for name in (*manifest.folders, manifest.remembered.seed)}
    needed |= {f"models/{manifest.remembered.model}{suffix}" for manifest in kept for suffix in ("", ".json")}
    graphs = [f"graphs/{run}" for run in store.names("graphs")]
    for folder in ("seeds", "models", *graphs):
        # In reverse order, a model's mark of being whole goes before the model.
        for name in reversed(store.names(folder)):
            if f"{folder}/{name}" not in needed:
                store.delete(f"{folder}/{name}")
    for name in set(store.names("versions")) - {f"{each.version}{end}" for each in kept for end in ("", ".json")}:
        store.delete(f"versions/{name}")
    for folder in graphs:
        if not store.names(folder):
            store.delete(folder)
    for run in store.names("rejects"):
        if int(run) < kept[0].run:
            store.delete(f"rejects/{run}")
    for name in set(store.names("suggestions")) - {f"{manifest.version}.jsonl" for manifest in kept}:
        store.delete(f"suggestions/{name}")
    store.delete("staging")
    # A sync takes no lock, so only its age says that a scratch folder was left by one that was killed.
    for name in files.list_names(store.spark, store.at("sync")):
        if name.endswith(".tmp") and files.modified(store.spark, store.at(f"sync/{name}")) < time.time() - _DAY:
            store.delete(f"sync/{name}")


def _compact_evidence(store: Store, latest: Manifest) -> None:
    """Rewrite the evidence with what the newest version uses, and what a later run that did not end has added."""
    documents, evidence = store.read_delta("documents", latest.documents), store.read_delta("evidence")
    earlier = evidence.where(F.col("run") <= latest.run).where(
        F.col("model").isin(model_key(latest.remembered), LOADED)
    )
    used = earlier.join(documents, "hash", "left_semi").unionByName(evidence.where(F.col("run") > latest.run))
    store.write_delta(used.hint("rebalance"), "evidence", "overwrite")


def _remove_files(store: Store, table: str, versions: set[int | None]) -> None:
    """Delete the data files that none of these versions has. VACUUM goes by age, which says nothing of what is kept."""
    live = {name for version in versions for name in store.delta_files(table, version)}
    for name in store.names(table):
        if name.endswith(".parquet") and name not in live:
            store.delete(f"{table}/{name}")
            store.delete(f"{table}/.{name}.crc")
