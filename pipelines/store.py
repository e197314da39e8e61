"""A knowledge base on disk: its folders, its published versions and how to read one.

A version is a small manifest, written last and never changed, that names one version of the `documents` Delta table
and one folder of Parquet files for each derived table. Nothing here imports Spark until a DataFrame is asked for.
"""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..conf.errors import UsageError
from ..conf.schema import Schema, parse_schema
from . import files, tables
from .shipping import check_executors, delivered

if TYPE_CHECKING:
    from pyarrow.dataset import Dataset
    from pyspark.sql import DataFrame

FORMAT = 1
STAMP = "factmill.json"
_DERIVED = {"entities": tables.ENTITIES, "support": tables.SUPPORT, "facts": tables.FACTS}


@dataclass(frozen=True)
class Remembered:
    """The settings that a knowledge base keeps until they are given again."""

    min_confidence: float
    base_iri: str
    floor: float
    #: One table of `conf.schema.Relation` fields per relation id.
    schema: dict[str, dict]
    #: The id of the model, whose copy is in `models/`, and whether it was factmill's default at the time.
    model: str | None = None
    default_model: bool = False
    #: The folder of the seed base's copy, and a digest of its triples.
    seed: str | None = None
    seed_digest: str | None = None
    overrides: list[list[str]] = field(default_factory=list)
    #: For each source, the `read` settings that were given for it.
    read: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    version: int
    #: The run that published it, with a digest of its input and its summary.
    run: int
    input_digest: str | None
    summary: dict[str, Any]
    #: The version of the `documents` table, and the folder of each derived table.
    documents: int
    folders: dict[str, str]
    remembered: Remembered


class Store:
    """The files of one knowledge base. Names of files and folders are relative to it, so it can be moved."""

    def __init__(self, spark: files.Spark, kb: str | Path) -> None:
        self.spark: Any = spark
        self.path = files.qualify(spark, kb)

    def __str__(self) -> str:
        return files.shown(self.path)

    def at(self, name: str) -> str:
        return f"{self.path}/{name}"

    def check(self, may_be_new: bool = False) -> None:
        """Refuse anything but a knowledge base that this release can read, or, if allowed, a place for a new one."""
        local = files.local_path(self.path)
        if local and local.is_file():
            raise UsageError(f"{self} is a file. Give --kb a folder.")
        if files.exists(self.spark, self.at(STAMP)):
            if (found := self.read_json(STAMP)["format"]) != FORMAT:
                raise UsageError(f"{self} is in format {found}, and this release reads {FORMAT}. Upgrade factmill.")
        elif not may_be_new:
            raise UsageError(f"There is no knowledge base at {self}. Check --kb, or build one with `factmill extract`.")
        elif set(self.names("")) - {"lock", "leases", "lost+found"}:
            raise UsageError(f"{self} holds other files and no knowledge base. Give --kb a new or empty folder.")

    def names(self, folder: str) -> list[str]:
        """Return what a folder holds, without drafts and checksums."""
        return [name for name in files.list_names(self.spark, self.at(folder)) if not name.startswith(".")]

    def numbers(self, folder: str) -> list[int]:
        """Return the numbers of a folder's numbered JSON files, in order."""
        stems = (name.removesuffix(".json") for name in self.names(folder))
        return sorted(int(stem) for stem in stems if stem.isdigit())

    def read_json(self, name: str) -> Any:
        return json.loads(files.read_bytes(self.spark, self.at(name)))

    def write_json(self, name: str, value: Any) -> None:
        files.write_bytes(self.spark, self.at(name), json.dumps(value, indent=1).encode())

    def delete(self, name: str) -> None:
        files.delete(self.spark, self.at(name))

    def manifest(self, version: int) -> Manifest:
        found = self.read_json(f"versions/{version}.json")
        return Manifest(**found | {"remembered": Remembered(**found["remembered"])})

    def latest(self) -> Manifest | None:
        versions = self.numbers("versions")
        return self.manifest(versions[-1]) if versions else None

    def publish(self, manifest: Manifest) -> None:
        self.write_json(f"versions/{manifest.version}.json", asdict(manifest))

    def read_parquet(self, folder: str, schema: Any) -> "DataFrame":
        # With the schema given no job runs to find it, and without globbing a bracket in the path is a bracket.
        return self.spark.read.schema(schema).option("__globPaths__", "false").parquet(self.at(folder))

    def write_parquet(self, frame: "DataFrame", folder: str, *partitions: str) -> "DataFrame":
        """Write a folder of Parquet files, and return them as a DataFrame with no other history."""
        with delivered(frame, self.at(folder)) as watched:
            watched.write.options(**_PARQUET).partitionBy(*partitions).parquet(self.at(folder))
        return self.read_parquet(folder, frame.schema)

    def delta_version(self, table: str) -> int | None:
        """Return the newest version of a Delta table, published or not, or None if there is no table."""
        return max(self.numbers(f"{table}/_delta_log"), default=None)

    def read_delta(self, table: str, version: int | None = None) -> "DataFrame":
        options = {} if version is None else {"versionAsOf": version}
        return self.spark.read.format("delta").options(**options).load(self.at(table))

    def write_delta(self, frame: "DataFrame", table: str, mode: str) -> None:
        frame.write.format("delta").options(**_PARQUET, **_DELTA).mode(mode).save(self.at(table))


#: Small row groups, checked often, keep long documents within a small heap.
_PARQUET = {"parquet.block.size": str(16 << 20), "parquet.page.size.row.check.min": "1"}
#: A published version stays readable until `reclaim` removes it, where Delta would give it a week.
_DELTA = {
    "delta.logRetentionDuration": "interval 36500 days",
    "delta.deletedFileRetentionDuration": "interval 36500 days",
    "delta.dataSkippingNumIndexedCols": "0",
}


class Version:
    """One published version of a knowledge base. Its tables have the schemas in `pipelines.tables`."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.store, self.manifest = store, manifest
        self.path, self.number = store.path, manifest.version
        self.min_confidence, self.base_iri = manifest.remembered.min_confidence, manifest.remembered.base_iri

    @cached_property
    def schema(self) -> Schema:
        return parse_schema(self.manifest.remembered.schema)

    @cached_property
    def documents(self) -> "DataFrame":
        return self.store.read_delta("documents", self.manifest.documents)

    @cached_property
    def entities(self) -> "DataFrame":
        return self._derived("entities")

    @cached_property
    def support(self) -> "DataFrame":
        return self._derived("support")

    @cached_property
    def facts(self) -> "DataFrame":
        return self._derived("facts")

    def dataset(self, table: str) -> "Dataset":
        """Return "documents", "entities", "support" or "facts" as a pyarrow dataset. This needs a local disk only."""
        if not (local := files.local_path(self.path)):
            raise UsageError(f"{self.path} is not on the local disk. Read it with Spark, or copy it here.")
        if table == "documents":
            from deltalake import DeltaTable

            return DeltaTable((local / table).as_uri(), self.manifest.documents).to_pyarrow_dataset()
        from pyarrow.dataset import dataset

        return dataset(local / self.manifest.folders[table])

    def _derived(self, table: str) -> "DataFrame":
        return self.store.read_parquet(self.manifest.folders[table], _DERIVED[table])


def open_version(spark: files.Spark, kb: str | Path, version: int | None = None) -> Version:
    """Return the newest published version, or the one of this number. With `spark` None, use `Version.dataset`."""
    store = Store(spark, kb)
    store.check()
    if files.local_path(store.path):
        check_executors(spark, store.path, STAMP)
    versions = store.numbers("versions")
    if not versions:
        raise UsageError(f"{store} has no published version yet. Run `factmill extract` to its end.")
    if version is not None and version not in versions:
        raise UsageError(f"{store} has no version {version}. It has versions {versions[0]} to {versions[-1]}.")
    return Version(store, store.manifest(version or versions[-1]))


def check_no_inputs(spark: files.Spark, kb: str | Path, prune: bool) -> None:
    """Refuse a run without inputs, unless it only changes the settings of a knowledge base that has documents."""
    if prune or not Store(spark, kb).numbers("versions"):
        need = "--prune needs" if prune else "A new knowledge base needs"
        raise UsageError(f"{need} an input. Give a file, a folder or a glob of documents.")
