"""From links between nodes to entity ids."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.models.resolution.blocks import components
from factmill.models.resolution.name import ID_LENGTH

from ..runtime.batches import Cache, from_arrow, to_arrow

#: Up to this many links are joined on the driver, where GraphFrames' first round would take longer than all of it.
DRIVER_LINKS = 100_000


def moved_nodes(links: DataFrame, cached: Cache, driver_links: int = DRIVER_LINKS) -> DataFrame | None:
    """Return the `id` of each `node` that a link (`src`, `dst`) leaves, or None if there is no link.

    A component's id is the one that its sink begins with, or in a cycle its least vertex.
    """
    few = to_arrow(links.limit(driver_links + 1))
    if len(few) > driver_links:
        return _distributed(links, cached)
    if not len(few):
        return None
    sources, targets = (column.to_pylist() for column in few.columns)
    labels = components(zip(sources, targets, strict=True))
    sinks = {labels[sink]: sink for sink in sorted(set(targets) - set(sources), reverse=True)}
    ids = [sinks.get(labels[node], labels[node])[:ID_LENGTH] for node in sources]
    return F.broadcast(from_arrow(links.sparkSession, pa.table({"node": sources, "id": ids})))


def _distributed(links: DataFrame, cached: Cache) -> DataFrame:
    from graphframes import GraphFrame

    ends = links.selectExpr("stack(2, src, true, dst, false) as (id, moves)")
    vertices = cached(ends.groupBy("id").agg(F.max("moves").alias("moves")))
    # This algorithm takes a round per link of the longest chain, which is short, and needs no checkpoint folder.
    labelled = cached(GraphFrame(vertices, links).connectedComponents(algorithm="graphx"))
    ids = labelled.groupBy("component").agg(F.expr(f"left(min(struct(moves, id)).id, {ID_LENGTH}) id"))
    moved = labelled.where("moves").selectExpr("id node", "component").join(ids, "component", "inner")
    return cached(moved.select("node", "id"))
