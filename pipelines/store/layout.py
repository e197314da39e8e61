"""A knowledge base on disk: its folders and its published versions.

A version is a small manifest, written last and never changed, that names one version of the `documents` Delta table
and the layers of each derived table. Nothing here imports Spark until a DataFrame is asked for.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmill.conf.errors import UsageError

from .. import tables
from ..runtime import files
from ..runtime.cluster import delivered, is_cluster
from .manifest import Layer, Manifest, Remembered

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

FORMAT = 2
STAMP = "factmill.json"
#: A raised stamp before it takes the old one's place, which on an object store is not one step.
_NEXT_STAMP = "factmill.next.json"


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
        if stamp := next(filter(self.exists, (STAMP, _NEXT_STAMP)), None):
            if (found := self.read_json(stamp)["format"]) > FORMAT:
                raise UsageError(
                    f"{self} is in format {found}, and this release reads up to {FORMAT}. Upgrade factmill."
                )
        elif not may_be_new:
            raise UsageError(f"There is no knowledge base at {self}. Check --kb, or build one with `factmill extract`.")
        elif set(self.names("")) - {"lock", "leases", "lost+found"}:
            raise UsageError(f"{self} holds other files and no knowledge base. Give --kb a new or empty folder.")

    def stamp(self) -> None:
        """Mark the folder as being in this release's format, so that no earlier release writes to it again."""
        if self.exists(STAMP) and self.read_json(STAMP)["format"] == FORMAT:
            return
        if not self.exists(_NEXT_STAMP):
            self.write_json(_NEXT_STAMP, {"format": FORMAT})
        files.replace(self.spark, self.at(_NEXT_STAMP), self.at(STAMP))

    def exists(self, name: str) -> bool:
        return files.exists(self.spark, self.at(name))

    def sizes(self, folder: str) -> dict[str, int]:
        """Return the size of each file under a folder."""
        return files.list_sizes(self.spark, self.at(folder))

    def names(self, folder: str) -> list[str]:
        """Return what a folder holds, without drafts and checksums."""
        return [name for name in files.list_names(self.spark, self.at(folder)) if not name.startswith(".")]

    def numbers(self, folder: str) -> list[int]:
        """Return the numbers of a folder's numbered JSON files, in order."""
        stems = (name.removesuffix(".json") for name in self.names(folder) if name.endswith(".json"))
        return sorted(int(stem) for stem in stems if stem.isdigit())

    def read_json(self, name: str) -> Any:
        try:
            return json.loads(files.read_bytes(self.spark, self.at(name)))
        except ValueError as error:
            raise UsageError(f"{self}/{name} is damaged. Copy or restore the knowledge base again.") from error

    def write_json(self, name: str, value: Any) -> None:
        files.write_bytes(self.spark, self.at(name), json.dumps(value, indent=1).encode())

    def delete(self, name: str) -> None:
        files.delete(self.spark, self.at(name))

    def manifest(self, version: int) -> Manifest:
        """Return a version's manifest, or the last revision that `reclaim` made of it."""
        revision = max(self.numbers(f"versions/{version}"), default=0)
        found = self.read_json(_manifest_name(version, revision))
        layers = found.get("layers") or {table: [{"folder": folder}] for table, folder in found.pop("folders").items()}
        found["layers"] = {table: [Layer(**layer) for layer in own] for table, own in layers.items()}
        found.setdefault("failed", found["summary"]["failed"])
        return Manifest(**found | {"remembered": Remembered(**found["remembered"])})

    def latest(self) -> Manifest | None:
        versions = self.numbers("versions")
        return self.manifest(versions[-1]) if versions else None

    def publish(self, manifest: Manifest) -> None:
        self.write_json(_manifest_name(manifest.version, manifest.revision), asdict(manifest))

    def read_parquet(self, folders: str | Sequence[str], schema: Any) -> "DataFrame":
        if not (paths := [*map(self.at, [folders] if isinstance(folders, str) else folders)]):
            from ..runtime.batches import empty_frame

            return empty_frame(self.spark, schema)
        # With the schema given no job runs to find it, and without globbing a bracket in the path is a bracket.
        return self.spark.read.schema(schema).option("__globPaths__", "false").parquet(*paths)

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
        frame = self.spark.read.format("delta").options(**options).load(self.at(table))
        missing = [name for name in tables.columns(tables.ADDED[table]) if name not in frame.columns]
        return frame.selectExpr("*", *(f"string(null) {name}" for name in missing)) if missing else frame

    def delta_files(self, table: str, version: int | None = None) -> set[str]:
        """Return the names of the data files of one version of a Delta table."""
        return {file.rpartition("/")[2] for file in self.read_delta(table, version).inputFiles()}

    def write_delta(self, frame: "DataFrame", table: str, mode: str, rows_per_file: int = 0) -> None:
        """Commit rows. An executor with a disk of its own fails the write, where Delta would commit its lost file."""
        if (stamp := files.local_path(self.at(STAMP))) and is_cluster(self.spark):
            from pyspark.sql import functions as F

            from factmill.udfs.disks import sees

            marker = str(stamp)
            frame = frame.where(F.udf(lambda: sees(marker), "boolean").asNondeterministic()())
        options = _PARQUET | _DELTA | {"mergeSchema": "true", "maxRecordsPerFile": str(rows_per_file)}
        frame.write.format("delta").options(**options).mode(mode).save(self.at(table))


def _manifest_name(version: int, revision: int) -> str:
    return f"versions/{version}/{revision}.json" if revision else f"versions/{version}.json"


#: Small row groups, checked often, keep long documents within a small heap.
_PARQUET = {"parquet.block.size": str(16 << 20), "parquet.page.size.row.check.min": "1"}
#: A published version stays readable until `reclaim` removes it, where Delta would give it a week.
_DELTA = {
    "delta.logRetentionDuration": "interval 36500 days",
    "delta.deletedFileRetentionDuration": "interval 36500 days",
    "delta.dataSkippingNumIndexedCols": "0",
}
