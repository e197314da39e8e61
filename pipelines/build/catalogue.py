"""What each input file held when it was last read, so that a file which has not changed is not read again.

The catalogue says nothing of the knowledge base: it stands in for the files, without their text. So it lies beside the
versions, and any state of it is safe to use or to lose.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from uuid import uuid4

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError

from .. import tables
from ..runtime.batches import caching, from_arrow, to_arrow
from ..runtime.keys import is_in
from ..store.inventory import folder_problem, parts_of
from ..store.layers import Change, Table
from ..store.layout import Store
from ..store.manifest import ROW_ID, Layer

#: A source and a path.
FileKey = tuple[str, str]
FILE_KEY = ["source", "file"]


@dataclass(frozen=True)
class Catalogue:
    #: `tables.CATALOGUE`.
    table: Table
    #: For each set of sources that a run has read: a digest of its files' stamps, and its summary.
    last_runs: dict[str, dict[str, Any]] = field(default_factory=dict)

    def stamps(self, sources: Collection[str]) -> dict[FileKey, str]:
        """Return the stamp that each file of these sources had."""
        if not self.table.layers:
            return {}
        files = self.table.rows.where(is_in("source", sources) & (F.col("outcome") == "file"))
        found = to_arrow(files.select(*FILE_KEY, "hash")).to_pydict().values()
        return {(source, path): stamp for source, path, stamp in zip(*found, strict=True)}

    def rows(self, files: Collection[FileKey]) -> DataFrame:
        """Return what was found in these files."""
        return self._of(self.table.rows, files).where("outcome != 'file'").drop(ROW_ID)

    def with_files(self, found: DataFrame, stamps: Mapping[FileKey, str], gone: Collection[FileKey], run: int) -> Table:
        """Return the table with what was `found` in the files that have these stamps, and without those `gone`."""
        coming = self._of(found, stamps).select(self.table.columns)
        if stamps:
            marks = self._frame([(*file, stamp) for file, stamp in stamps.items()], *FILE_KEY, "hash")
            coming = coming.unionByName(marks.withColumn("outcome", F.lit("file")), allowMissingColumns=True)
        if not self.table.layers:
            return self.table.rewritten(coming, f"inputs/{run}", run)
        with caching() as cached:
            rows = cached(self._of(self.table.rows, gone).unionByName(coming, allowMissingColumns=True))
            return self.table.changed(Change(rows, rows.count()), f"inputs/{run}", run)

    def _of(self, rows: DataFrame, files: Collection[FileKey]) -> DataFrame:
        if not files:
            return rows.limit(0)
        return rows.join(F.broadcast(self._frame(files, *FILE_KEY)), FILE_KEY, "left_semi")

    def _frame(self, rows: Collection[tuple[str, ...]], *names: str) -> DataFrame:
        columns = {name: pa.array([row[at] for row in rows], pa.string()) for at, name in enumerate(names)}
        return from_arrow(self.table.store.spark, pa.table(columns))


def open_catalogue(store: Store) -> Catalogue:
    """Return the catalogue, or an empty one in place of one that is damaged."""
    empty = Table(store, tables.CATALOGUE)
    for number in store.numbers("inputs")[-1:]:
        with suppress(UsageError):
            state = store.read_json(f"inputs/{number}.json")
            if not any(folder_problem(store, folder, files) for folder, files in state["files"].items()):
                return Catalogue(replace(empty, layers=[Layer(**each) for each in state["layers"]]), state["last_runs"])
    return Catalogue(empty)


def save_catalogue(catalogue: Catalogue) -> None:
    """Make this the catalogue, and remove all that it does not need."""
    store, layers = catalogue.table.store, catalogue.table.layers
    name = f"inputs/{max(store.numbers('inputs'), default=0) + 1}.json"
    files = {layer.folder: parts_of(store, layer.folder) for layer in layers}
    store.write_json(name, {"layers": [*map(asdict, layers)], "files": files, "last_runs": catalogue.last_runs})
    for other in {f"inputs/{found}" for found in store.names("inputs")} - {name, *files}:
        store.delete(other)


def compact_catalogue(store: Store, sources: Collection[str]) -> None:
    """Leave no trace of the files that have changed or gone, nor of any other source than these."""
    if not store.names("inputs"):
        return
    catalogue = open_catalogue(store)
    if (table := catalogue.table).layers:
        rows, run = table.rows.where(is_in("source", sources)), table.layers[-1].run
        table = table.rewritten(rows.hint("rebalance"), f"inputs/{run}.{uuid4().hex[:8]}", run)
    save_catalogue(replace(catalogue, table=table))
