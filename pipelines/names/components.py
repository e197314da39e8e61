"""From links between nodes to entity ids."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...models.names.blocks import components
from ...models.names.name import ID_LENGTH

LINKS = "src string, dst string"
#: Up to this many links are joined on the driver, where GraphFrames' first round would take longer than all of it.
DRIVER_LINKS = 100_000


def moved_nodes(links: DataFrame, driver_links: int = DRIVER_LINKS) -> DataFrame | None:
    """Return the `id` of each `node` that a link leaves, or None if there is no link.

    A component's id is the one that its sink begins with, or in a cycle its least vertex.
    """
    few = links.limit(driver_links + 1).toArrow()
    if len(few) > driver_links:
        return _distributed(links)
    if not len(few):
        return None
    sources, targets = (column.to_pylist() for column in few.columns)
    labels = components(zip(sources, targets, strict=True))
    sinks = {labels[sink]: sink for sink in sorted(set(targets) - set(sources), reverse=True)}
    ids = [sinks.get(labels[node], labels[node])[:ID_LENGTH] for node in sources]
    return F.broadcast(links.sparkSession.createDataFrame(pa.table({"node": sources, "id": ids})))


def _distributed(links: DataFrame) -> DataFrame:
    from graphframes import GraphFrame

    ends = links.selectExpr(
        "inline(array(named_struct('id', src, 'moves', true), named_struct('id', dst, 'moves', false)))"
    )
    vertices = ends.groupBy("id").agg(F.max("moves").alias("moves")).localCheckpoint()
    # The faster randomized_contraction needs a checkpoint folder, which is a setting of the caller's whole context.
    labelled = GraphFrame(vertices, links).connectedComponents(
        algorithm="two_phase", broadcastThreshold=-1, use_local_checkpoints=True
    )
    ids = labelled.groupBy("component").agg(F.expr(f"left(min(struct(moves, id)).id, {ID_LENGTH}) id"))
    moved = labelled.where("moves").selectExpr("id node", "component").join(ids, "component", "inner")
    result = moved.select("node", "id").localCheckpoint()
    labelled.unpersist()
    return result
