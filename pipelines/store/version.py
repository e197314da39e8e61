"""Reading a published version."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from factmill.conf.errors import UsageError
from factmill.conf.schema import Schema, parse_schema

from .. import tables
from ..runtime import files
from ..runtime.cluster import check_executors

if TYPE_CHECKING:
    from pyarrow.dataset import Dataset
    from pyspark.sql import DataFrame
from .layout import STAMP, Store
from .manifest import Manifest

_DERIVED = {"entities": tables.ENTITIES, "support": tables.SUPPORT, "facts": tables.FACTS}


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
