"""Small answers about all of a version. Off the local disk Spark works them out, and only they reach the driver."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from .. import tables
from ..runtime import files
from ..store import Version
from ..store.queries import read
from ..tables import FACT_KEY
from .unmatched import only_in

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

Keep = Callable[[pa.Table], pa.Table]


def is_local(version: Version) -> bool:
    return bool(files.local_path(version.path))


def narrowed(version: Version, table: str, columns: Sequence[str], keep: Keep) -> pa.Table:
    """Return `keep` of a table. It must give the same when it is applied to the table's parts first."""
    if is_local(version):
        return keep(read(version, table, columns))
    frame = getattr(version, table).select(*columns)
    return keep(_collected(version, frame.mapInArrow(partial(_keep_in_partition, keep), frame.schema)))


def _keep_in_partition(keep: Keep, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    if kept := [keep(pa.table(batch)) for batch in batches]:
        yield from keep(pa.concat_tables(kept)).to_batches()


def totals(version: Version, most: int, ids: Collection[str] | None = None) -> pa.Table:
    """Return the `id`, `degree` and summed `weight` of the `most` heaviest entities, of all or of these `ids`."""
    if is_local(version):
        wanted = None if ids is None else {"head_id": ids, "tail_id": ids}
        rows = totals_in(read(version, "facts", ["head_id", "tail_id", "weight"], wanted))
        rows = rows if ids is None else rows.filter(pc.is_in(rows["id"], pa.array(list(ids), pa.string())))
        return _heaviest(rows, ["id"], most)
    ends = version.facts.selectExpr("explode(array_distinct(array(head_id, tail_id))) id", "weight")
    ends = ends if ids is None else ends.where(ends["id"].isin(list(ids)))
    summed = ends.groupBy("id").agg({"*": "count", "weight": "sum"})
    return _heaviest_in_spark(
        version, summed.selectExpr("id", "`count(1)` degree", "`sum(weight)` weight"), ["id"], most
    )


def totals_in(facts: pa.Table) -> pa.Table:
    """Return the `id`, `degree` and summed `weight` of each entity in these facts."""
    two_ended = facts.filter(pc.not_equal(facts["head_id"], facts["tail_id"]))
    heads, tails = facts.select(["head_id", "weight"]), two_ended.select(["tail_id", "weight"])
    ends = pa.concat_tables(rows.rename_columns(["id", "weight"]) for rows in (heads, tails))
    summed = ends.group_by("id", use_threads=False).aggregate([("weight", "count"), ("weight", "sum")])
    return summed.rename_columns(["id", "degree", "weight"])


def added(version: Version, older: Version, most: int) -> pa.Table:
    """Return the `most` heaviest facts that an older version lacks."""
    if is_local(version):
        facts = read(version, "facts", tables.columns(tables.FACTS))
        return _heaviest(only_in(facts, read(older, "facts", FACT_KEY), FACT_KEY)[0], FACT_KEY, most)
    return _heaviest_in_spark(version, version.facts.join(older.facts, FACT_KEY, "left_anti"), FACT_KEY, most)


def _heaviest(rows: pa.Table, key: Sequence[str], most: int) -> pa.Table:
    order = [("weight", "descending"), *((name, "ascending") for name in key)]
    return rows.take(pc.select_k_unstable(rows, most, order)) if len(rows) else rows


def _heaviest_in_spark(version: Version, frame: "DataFrame", key: Sequence[str], most: int) -> pa.Table:
    return _collected(version, frame.orderBy(frame["weight"].desc(), *key).limit(most))


def _collected(version: Version, frame: "DataFrame") -> pa.Table:
    from ..runtime.batches import to_arrow  # A local knowledge base is read without importing Spark.

    with version.reading():
        return to_arrow(frame)
