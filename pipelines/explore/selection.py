"""Which facts of a large graph go on a page."""

from collections.abc import Collection
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factmill.conf.schema import COMMON_TYPES, LITERAL_TYPES

from .. import tables
from ..graph.labels import key_of
from ..graph.ranks import number_ends
from ..store import Version
from ..store.queries import read
from .quotes import among
from .whole import added, narrowed, totals, totals_in

#: Dates, numbers, sums, titles and kinds describe an entity. Two that share one have little else in common.
ATTRIBUTE_TYPES = LITERAL_TYPES + COMMON_TYPES
#: Around an entity, the most facts that each neighbour adds, so that one country does not fill the page.
_PER_NEIGHBOUR = 15
#: Any further attributes of an entity wait until all else is on the page.
_FIRST_ATTRIBUTES = 30
_COLUMNS = tables.columns(tables.FACTS)


def most_important(version: Version, most: int, older: Version | None) -> pa.Table:
    """Return the `most` facts that join the heaviest entities, after any that an `older` version lacks."""
    heaviest = totals(version, 2 * most)
    facts = read(version, "facts", _COLUMNS, {"head_id": heaviest["id"].combine_chunks()})
    chosen = select(facts, heaviest, _attributes(version, facts), most)
    if not older:
        return chosen
    new = added(version, older, most)
    others = chosen.filter(pc.invert(among(chosen, list(map(key_of, new.to_pylist())))))
    return pa.concat_tables([new, others], promote_options="default")[:most]


def nearest(version: Version, most: int, centre: Collection[str]) -> pa.Table:
    """Return the `most` facts nearest to these entities, within two steps."""

    def about(ids: Collection[str]) -> tuple[pa.Table, set[str]]:
        facts = read(version, "facts", _COLUMNS, {"head_id": ids, "tail_id": ids})
        attributes = _attributes(version, facts)
        chosen = select(facts, totals_in(facts), attributes, most, centre)
        return chosen, {*chosen["head_id"].to_pylist(), *chosen["tail_id"].to_pylist()} - {*attributes.to_pylist()}

    own, neighbours = about(centre)
    return own if len(own) == most else about({*centre, *neighbours})[0]


def select(
    facts: pa.Table, heaviest: pa.Table, attributes: pa.Array, most: int, around: Collection[str] = ()
) -> pa.Table:
    """Choose the `most` facts whose lighter end is heaviest, or those within two steps of `around`.

    `heaviest` has the `weight` of entities by `id`. A fact that ends in one of the `attributes` goes by its head.
    """
    ids, heads, tails = number_ends(facts)
    weights, is_attribute = facts["weight"].to_numpy(), _mask(ids, attributes)
    importance = heaviest["weight"].take(pc.index_in(ids, heaviest["id"].combine_chunks())).fill_null(0).to_numpy()
    relations = pc.rank(facts["relation"], tiebreaker="dense").to_numpy()
    ties = (relations, heads * len(ids) + tails, -facts["confidence"].to_numpy())
    lighter_end = np.minimum(importance[heads], importance[tails])
    describing = np.lexsort((*ties, -weights))
    describing = describing[is_attribute[tails[describing]]]
    lighter_end[describing] = importance[heads[describing]] * (_turns(heads[describing]) < _FIRST_ATTRIBUTES)
    if around:
        order = np.lexsort((*ties, -lighter_end, -weights))
        order = order[_near(heads[order], tails[order], _mask(ids, pa.array(list(around))), is_attribute)]
    else:
        order = np.lexsort((*ties, -weights, -lighter_end))
    return facts.take(order[:most])


def _near(heads: np.ndarray, tails: np.ndarray, centre: np.ndarray, is_attribute: np.ndarray) -> np.ndarray:
    """Return the positions of the centre's facts, then of those between its neighbours, then of each one's first."""
    own = centre[heads] | centre[tails]
    neighbour = np.zeros_like(centre)
    neighbour[heads[own]] = neighbour[tails[own]] = True
    between = neighbour[heads] & neighbour[tails] & ~own
    leads_on = neighbour & ~is_attribute
    outer = np.flatnonzero((leads_on[heads] | leads_on[tails]) & ~own & ~between)
    turn = _turns(np.where(leads_on[heads[outer]], heads[outer], tails[outer]))
    in_turn = np.argsort(turn, kind="stable")[: np.count_nonzero(turn < _PER_NEIGHBOUR)]
    return np.r_[np.flatnonzero(own), np.flatnonzero(between), outer[in_turn]]


def _turns(groups: np.ndarray) -> np.ndarray:
    """Return how many equal values come before each."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns


def _attributes(version: Version, facts: pa.Table) -> pa.Array:
    """Return the ids of the dates, titles and the like in these facts."""
    keep = partial(_attributes_among, totals_in(facts)["id"].combine_chunks())
    return narrowed(version, "entities", ["id", "type"], keep)["id"].combine_chunks()


def _attributes_among(ids: pa.Array, entities: pa.Table) -> pa.Table:
    return entities.filter(pc.field("type").isin(ATTRIBUTE_TYPES) & pc.field("id").isin(ids))


def _mask(ids: pa.Array, members: pa.Array) -> np.ndarray:
    return pc.is_in(ids, members).to_numpy(zero_copy_only=False)
