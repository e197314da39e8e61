"""The derived tables of the version that a run is making."""

from collections.abc import Mapping

from pyspark.sql import DataFrame

from ..runtime.batches import Cache
from ..store.layers import Change, Table, net_change
from ..store.manifest import Layer
from ..store.runs import Run
from ..store.version import stored_table


class Draft:
    def __init__(self, run: Run, layers: Mapping[str, list[Layer]], cached: Cache) -> None:
        self.run, self.layers, self.cached = run, dict(layers), cached
        #: What has changed in each table that was not written anew.
        self.changes: dict[str, Change] = {}

    def table(self, name: str) -> Table:
        return stored_table(self.run.store, name, self.layers.get(name, ()))

    def replace(self, name: str, old: DataFrame | None, new: DataFrame) -> None:
        """Put `new` in the place of some of a table's rows, or of all."""
        table, number = self.table(name), self.run.number
        folder = f"graphs/{number}/{name}"
        if old is None:
            table = table.rewritten(new, folder, number)
        else:
            rows = self.cached(net_change(old, new))
            self.changes[name] = Change(rows, rows.count())
            table = table.changed(self.changes[name], folder, number)
        self.layers[name] = list(table.layers)
