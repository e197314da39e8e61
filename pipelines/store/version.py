"""Reading a published version."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from factmill.conf.errors import BusyError, UsageError
from factmill.conf.schema import Schema, parse_schema

from .. import tables
from ..runtime import files
from ..runtime.cluster import check_executors
from .inventory import find_damage, refuse_damage
from .layout import STAMP, Store
from .manifest import Layer, Manifest

if TYPE_CHECKING:
    from pyarrow.dataset import Dataset
    from pyspark.sql import DataFrame

    from .layers import Table
    from .local import LocalTable

TABLES = {
    "documents": tables.DOCUMENTS,
    "entities": tables.ENTITIES,
    "support": tables.SUPPORT,
    "facts": tables.FACTS,
    "seed": tables.SEED,
}
#: All that is stored, of which the next refresh needs more than a reader.
_STORED = TABLES | {
    "support": tables.STORED_SUPPORT,
    "notes": tables.NOTES,
    "links": tables.LINKS,
    "subjects": tables.SUBJECTS,
}
#: The column by which a table's files are sorted.
_ORDERS = {"entities": "id", "facts": "head_id"}


class Version:
    """One published version of a knowledge base.

    Its tables have the schemas in `pipelines.tables`. A column that was added after it was published is null.
    """

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.store, self.manifest = store, manifest
        self.path, self.number = store.path, manifest.version
        self.min_confidence, self.base_iri = manifest.remembered.min_confidence, manifest.remembered.base_iri

    @cached_property
    def schema(self) -> Schema:
        return parse_schema(self.manifest.remembered.schema)

    @cached_property
    def documents(self) -> "DataFrame":
        with self.reading():
            return self.store.read_delta("documents", self.manifest.documents)

    @cached_property
    def entities(self) -> "DataFrame":
        return self._parquet("entities")

    @cached_property
    def support(self) -> "DataFrame":
        return self._parquet("support")

    @cached_property
    def facts(self) -> "DataFrame":
        return self._parquet("facts")

    @cached_property
    def seed(self) -> "DataFrame":
        return self._parquet("seed")

    @cached_property
    def sources(self) -> dict[str, int]:
        """The number of documents of each source."""
        if self.manifest.format > 1:
            return self.manifest.sources
        if self.store.spark:
            return dict(sorted(map(tuple, self.documents.groupBy("source").count().collect())))
        batches = self.dataset("documents").to_batches(columns=["source"])
        return dict(sorted(Counter(source for batch in batches for source in batch["source"].to_pylist()).items()))

    def dataset(self, table: str) -> "Dataset":
        """Return "documents", "entities", "support" or "facts" as a pyarrow dataset. This needs a local disk only."""
        with self.reading():
            return self.local_table(table).dataset()

    def table(self, name: str) -> "Table":
        """Return a derived table as it is stored."""
        return stored_table(self.store, name, self._layers(name))

    def local_table(self, name: str) -> "LocalTable":
        from .arrow import arrow_schema
        from .local import LocalTable

        layers = self._layers(name)
        paths = {layer: self._local_files(layer.folder) for layer in layers}
        with_tombstones = [path for layer in layers if layer.tombstones for path in paths[layer]]
        return LocalTable([path for own in paths.values() for path in own], with_tombstones, arrow_schema(TABLES[name]))

    def _local_files(self, name: str) -> list[Path]:
        folder = files.local_path(self.store.at(name))
        if not folder:
            raise UsageError(f"{self.path} is not on the local disk. Read it with Spark, or copy it here.")
        if self.manifest.format > 1:
            return [folder / file for file in self.manifest.files[name]]
        if name == "documents":
            from deltalake import DeltaTable

            return [folder / Path(uri).name for uri in DeltaTable(folder.as_uri(), self.manifest.documents).file_uris()]
        found = sorted(folder.glob("part-*"))
        self._check_kept()
        return found

    def check(self) -> None:
        """Refuse a version that has been removed, or whose files are not as they were published."""
        try:
            refuse_damage(self.store, self.manifest, find_damage(self.store, self.manifest))
        finally:
            self._check_kept()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """If the block fails because the version's files have gone since it was opened, say that."""
        try:
            yield
        except Exception:
            self.check()
            raise

    def _check_kept(self) -> None:
        if not self.store.exists(f"versions/{self.number}.json"):
            raise UsageError(
                f"Version {self.number} of {self.store} was removed by `factmill reclaim` while it was being read. "
                "Read a newer version, or have reclaim --keep more."
            )
        if max(self.store.numbers(f"versions/{self.number}"), default=0) != self.manifest.revision:
            raise BusyError(f"`factmill reclaim` compacted {self.store} while it was being read. Read it again.")

    def _layers(self, table: str) -> list[Layer]:
        others = {"documents": [Layer("documents")], "seed": [Layer(self.manifest.remembered.seed or "")]}
        return (self.manifest.layers | others)[table]

    def _parquet(self, table: str) -> "DataFrame":
        with self.reading():
            frame = shown(self.table(table).rows, TABLES[table])
        # Spark has now listed the files. It found them all if the manifest, which `reclaim` removes first, is there.
        self._check_kept()
        return frame


def stored_table(store: Store, name: str, layers: Sequence[Layer] = ()) -> "Table":
    from .layers import Table

    return Table(store, _STORED[name], layers, _ORDERS.get(name))


def shown(rows: "DataFrame", schema: str) -> "DataFrame":
    """Return what readers see of a table's stored rows."""
    columns = tables.columns(schema)
    return rows.where(rows[columns[0]].isNotNull()).select(columns)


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
    found = Version(store, store.manifest(version or versions[-1]))
    found.check()
    return found
