"""Which facts of a large graph go on a page."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factmill.conf.schema import COMMON_TYPES, LITERAL_TYPES

from ..graph.ranks import degrees, number_ends, pagerank

ATTRIBUTE_TYPES = LITERAL_TYPES + COMMON_TYPES
#: Around an entity, the most facts that each neighbour adds, so that one country does not fill the page.
_PER_NEIGHBOUR = 15
#: Many facts end in one year, number, title or kind, and they have little else in common.
_VALUE_DISCOUNT = 0.02


class Selection(NamedTuple):
    facts: pa.Table
    #: The `degree` and `importance`, in the whole graph, of each `id` in `facts`.
    ranks: pa.Table
    #: How many entities the whole graph has.
    entities: int


def select(facts: pa.Table, values: pa.ChunkedArray, most: int, around: Collection[str] = ()) -> Selection:
    """Choose the `most` facts that join the most important entities, or those within two steps of `around`.

    Importance is PageRank with every fact followed both ways. `values` are the ids of dates, titles and the like.
    """
    ids, heads, tails = number_ends(facts)
    weights = facts["weight"].to_numpy()
    importance = pagerank(np.r_[heads, tails], np.r_[tails, heads], np.r_[weights, weights], len(ids))
    is_value = _mask(ids, values.combine_chunks())
    importance[is_value] *= _VALUE_DISCOUNT
    weaker_end = np.minimum(importance[heads], importance[tails])
    relations = pc.rank(facts["relation"], tiebreaker="dense").to_numpy()
    ties = (relations, heads * len(ids) + tails, -facts["confidence"].to_numpy())
    if around:
        order = np.lexsort((*ties, -weaker_end, -weights))
        order = order[_near(heads[order], tails[order], _mask(ids, pa.array(list(around))), is_value)]
    else:
        order = np.lexsort((*ties, -weights, -weaker_end))
    chosen = order[:most]
    nodes = np.union1d(heads[chosen], tails[chosen])
    ranks = {"id": ids.take(nodes), "degree": degrees(heads, tails, len(ids))[nodes], "importance": importance[nodes]}
    return Selection(facts.take(chosen), pa.table(ranks), len(ids))


def _near(heads: np.ndarray, tails: np.ndarray, centre: np.ndarray, is_value: np.ndarray) -> np.ndarray:
    """Return the positions of the centre's facts, then of those between its neighbours, then of each one's first."""
    own = centre[heads] | centre[tails]
    neighbour = np.zeros_like(centre)
    neighbour[heads[own]] = neighbour[tails[own]] = True
    between = neighbour[heads] & neighbour[tails] & ~own
    leads_on = neighbour & ~is_value
    outer = np.flatnonzero((leads_on[heads] | leads_on[tails]) & ~own & ~between)
    through = np.where(leads_on[heads[outer]], heads[outer], tails[outer])
    grouped = np.argsort(through, kind="stable")
    turn = np.empty_like(outer)
    turn[grouped] = np.arange(len(outer)) - np.searchsorted(through[grouped], through[grouped])
    in_turn = np.argsort(turn, kind="stable")[: np.count_nonzero(turn < _PER_NEIGHBOUR)]
    return np.r_[np.flatnonzero(own), np.flatnonzero(between), outer[in_turn]]


def _mask(ids: pa.Array, members: pa.Array) -> np.ndarray:
    return pc.is_in(ids, members).to_numpy(zero_copy_only=False)
