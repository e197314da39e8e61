"""The best chains between two sets of nodes. `page/chains.js` does the same for the facts on a page."""

from collections.abc import Iterator

import numpy as np

#: Both ends search this many steps before they settle for what they have found, and give up after the second.
_USUAL_ROUNDS, _MOST_ROUNDS = 3, 10
MOST_STEPS = 2 * _MOST_ROUNDS
_MOST_TRIED = 2_000
_UNREACHED = np.iinfo(np.int64).max


def tolls(degrees: np.ndarray) -> np.ndarray:
    """Return what it costs to pass each node. One with 100 facts costs as much as four with 3 each."""
    return 10 + np.sqrt(100 * degrees).astype(np.int64)


def best_chains(
    heads: np.ndarray, tails: np.ndarray, toll: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> Iterator[list[int]]:
    """Yield chains of nodes from a start to an end, the cheapest first. A node whose `toll` is 0 cannot be passed.

    Each is the cheapest way through one of its nodes, and none is an earlier chain with a detour.
    """
    toll = toll.copy()
    toll[starts] = toll[ends] = 0
    forward, backward = _Search(heads, tails, toll, starts), _Search(heads, tails, toll, ends)
    may_meet = toll > 0
    may_meet[ends] = True
    for number in range(1, _MOST_ROUNDS + 1):
        both_go_on = forward.step() & backward.step()
        met = np.flatnonzero(may_meet & forward.reached() & backward.reached())
        if number >= _USUAL_ROUNDS if len(met) else not both_go_on:
            break
    met = met[forward.previous(met) != backward.previous(met)]  # Not a dead end, which is left as it was entered.
    costs = forward.cost(met) + toll[met] + backward.cost(met)
    found: list[set[int]] = []
    for middle in met[np.argsort(costs, kind="stable")[:_MOST_TRIED]].tolist():
        chain = forward.way_back(middle)[::-1] + backward.way_back(middle)[1:]
        nodes = set(chain)
        is_detour = any(earlier <= nodes and len(earlier) > 2 for earlier in found)
        if len(nodes) == len(chain) and not is_detour:
            found.append(nodes)
            yield chain


class _Search:
    """The cheapest ways from some nodes, along edges in either direction, one step further at a time."""

    def __init__(self, heads: np.ndarray, tails: np.ndarray, toll: np.ndarray, origins: np.ndarray) -> None:
        self._directions, self._toll = ((heads, tails), (tails, heads)), toll
        #: For each node, the tolls before it and the node that it is reached from, as one number to take the least of.
        self._ways = np.full(len(toll), _UNREACHED)
        self._ways[origins] = origins
        self._is_origin = self._is_fresh = self.reached()

    def step(self) -> bool:
        """Go on from the nodes whose ways have just improved, and return whether any others then have."""
        before = self._ways.copy()
        for sources, targets in self._directions:
            edges = np.flatnonzero(self._is_fresh[sources])
            passed = sources[edges]
            costs = (before[passed] >> 32) + self._toll[passed]
            np.minimum.at(self._ways, targets[edges], (costs << 32) | passed)
        self._ways[self._is_origin] = before[self._is_origin]
        self._is_fresh = (self._ways < before) & (self._toll > 0)
        return bool(self._is_fresh.any())

    def reached(self) -> np.ndarray:
        return self._ways < _UNREACHED

    def cost(self, nodes: np.ndarray) -> np.ndarray:
        return self._ways[nodes] >> 32

    def previous(self, nodes: np.ndarray | int) -> np.ndarray:
        return self._ways[nodes] & 0xFFFFFFFF

    def way_back(self, node: int) -> list[int]:
        way = [node]
        while not self._is_origin[way[-1]]:
            way.append(int(self.previous(way[-1])))
        return way
