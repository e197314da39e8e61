"""Degree, weighted PageRank and component of every entity in a table of facts."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

RANKS = "id string, degree long, pagerank double, component string"
_DAMPING = 0.85
_TOLERANCE = 1e-9


def number_ends(facts: pa.Table) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Return the sorted ids of the entities in `facts`, and each fact's head and tail as a position among them."""
    ends = pa.chunked_array(facts["head_id"].chunks + facts["tail_id"].chunks, facts["head_id"].type)
    coded = ends.cast(pa.large_string()).combine_chunks().dictionary_encode()
    order = pa.table({"id": coded.dictionary}).append_column("code", [np.arange(len(coded.dictionary))]).sort_by("id")
    heads, tails = np.split(np.argsort(order["code"].to_numpy())[coded.indices.to_numpy()], 2)
    return order["id"].combine_chunks().cast(pa.string()), heads, tails


def degrees(heads: np.ndarray, tails: np.ndarray, size: int) -> np.ndarray:
    """Return how many facts each entity takes part in."""
    return np.bincount(heads, minlength=size) + np.bincount(tails[heads != tails], minlength=size)


def pagerank(sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Return the share of its time that a walk along the edges, each chosen by weight, spends at each node."""
    # Sums in a fixed order give the same last digits whatever the order of the edges.
    order = np.lexsort((weights, sources * size + targets))
    sources, targets, weights = sources[order], targets[order], weights[order]
    shares = _DAMPING * weights / np.bincount(sources, weights, size)[sources]
    ranks = np.full(size, 1 / max(size, 1))
    change = 1.0
    while size and change > _TOLERANCE:
        passed = np.bincount(targets, ranks[sources] * shares, size)
        passed += (1 - passed.sum()) / size
        ranks, change = passed, np.abs(passed - ranks).sum()
    return ranks


def components(sources: np.ndarray, targets: np.ndarray, size: int) -> np.ndarray:
    """Return the least node that each node is joined to, by edges in either direction."""
    roots = np.arange(size)
    while len(sources):
        np.minimum.at(roots, np.maximum(sources, targets), np.minimum(sources, targets))
        while (roots != (above := roots[roots])).any():
            roots = above
        apart = roots[sources] != roots[targets]
        sources, targets = roots[sources[apart]], roots[targets[apart]]
    return roots


def rank_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield `RANKS` for a whole graph, given as `head_id`, `tail_id` and `weight`."""
    if batches := list(batches):
        facts = pa.Table.from_batches(batches)
        ids, heads, tails = number_ends(facts)
        ranks = {
            "id": ids,
            "degree": degrees(heads, tails, len(ids)),
            "pagerank": pagerank(heads, tails, facts["weight"].to_numpy(), len(ids)),
            "component": ids.take(components(heads, tails, len(ids))),
        }
        yield from pa.table(ranks).to_batches(100_000)


def with_ranks(entities: "DataFrame", facts: "DataFrame") -> "DataFrame":
    """Add `degree`, `pagerank` and `component` to entities. One task works them out, if a query reads them."""
    ranks = facts.select("head_id", "tail_id", "weight").repartition(1).mapInArrow(rank_batches, RANKS)
    # Told that the ids are unique, Spark drops the join from any query that has no use for it.
    unique = ranks.groupBy("id").agg(dict.fromkeys(ranks.columns[1:], "max"))
    named = unique.selectExpr("id", *(f"`max({name})` {name}" for name in ranks.columns[1:]))
    return entities.join(named, "id", "left")
