"""Random walks over a graph: which chains of relations lead from head to tail, and where a chain leads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import groupby

import numpy as np
from scipy import sparse

#: The relations of up to three steps.
Chain = tuple[int, ...]
_LONGEST = 3
#: From an entity with more edges than this of one relation, a walk knows only a sample.
_FAN_OUT = 2_000


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first << 32 | second


def _runs(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each wanted key begins among the sorted `keys`, and how often it stands there."""
    first = keys.searchsorted(wanted)
    return first, keys.searchsorted(wanted, "right") - first


class Sampler:
    """Finds chains by walking from a fact's head until the tail is one step away."""

    def __init__(self, edges: np.ndarray, random: np.random.Generator) -> None:
        self._random = random
        self._edges = edges[np.lexsort(edges.T[::-1])]
        self._fans, self._firsts, self._sizes = np.unique(
            pair_keys(*self._edges.T[:2]), return_index=True, return_counts=True
        )
        self._fan_heads = self._fans >> 32
        order = pair_keys(edges[:, 0], edges[:, 2]).argsort()
        self._pairs, self._joining = pair_keys(edges[order, 0], edges[order, 2]), edges[order, 1]

    def chains(self, facts: np.ndarray, walks: int) -> Counter[Chain]:
        """Count the facts that each chain was seen to join, in so many walks from each. No walk meets itself."""
        fact = np.arange(len(facts)).repeat(walks)
        passed, taken, found = facts[fact, :1], np.empty((len(fact), 0), int), Counter[Chain]()
        for length in range(1, _LONGEST + 1):
            first, count = _runs(self._pairs, pair_keys(passed[:, -1], facts[fact, 2]))
            near = count.nonzero()[0]
            last = self._joining[first[near] + self._random.integers(count[near])]
            joined = np.unique(np.column_stack([fact[near], taken[near], last]), axis=0)
            found.update(map(tuple, joined[:, 1:].tolist()))
            if length < _LONGEST:
                _, relation, entity = self._step(passed[:, -1]).T
                is_new = (entity[:, None] != passed).all(1) & (entity != facts[fact, 2])
                fact = fact[is_new]
                passed, taken = np.column_stack([passed, entity])[is_new], np.column_stack([taken, relation])[is_new]
        return found

    def _step(self, entities: np.ndarray) -> np.ndarray:
        """Return an edge from each. The relation is drawn first, so that a rare one is tried as often as any."""
        first, count = _runs(self._fan_heads, entities)
        fan = first + self._random.integers(count)
        return self._edges[self._firsts[fan] + self._random.integers(self._sizes[fan])]


class Walker:
    """The chance that a walk along given relations ends at each entity."""

    def __init__(self, edges: np.ndarray, entities: int, random: np.random.Generator) -> None:
        edges = random.permutation(edges)
        self._edges, self.entities = edges[np.lexsort(edges.T[:2])], entities
        self._relations = self._edges[:, 1].copy()
        self._hidden: Mapping[int, np.ndarray] = {}
        self._steps: dict[int, sparse.csr_array] = {}

    def without(self, pairs: Mapping[int, np.ndarray]) -> "Walker":
        """Return a walker that lacks, of each of these relations, the edges with these `pair_keys`."""
        other = copy(self)
        other._hidden, other._steps = pairs, {}
        return other

    def edges(self, relation: int) -> np.ndarray:
        """Return a relation's edges, in the order of their heads."""
        edges = self._edges[slice(*self._relations.searchsorted([relation, relation + 1]))]
        return edges[~np.isin(pair_keys(edges[:, 0], edges[:, 2]), self._hidden.get(relation, ()))]

    def reach(self, heads: np.ndarray, chains: Sequence[Chain]) -> Iterator[sparse.csr_array]:
        """Yield heads × entities for each of the sorted chains. Those that begin alike share their first steps."""
        start = sparse.csr_array(
            (np.ones(len(heads), np.float32), (np.arange(len(heads)), heads)), (len(heads), self.entities)
        )
        return self._onward(start, chains)

    def best_walk(self, head: int, chain: Chain, tail: int) -> list[int] | None:
        """Return the entities of the likeliest walk along the chain that passes none twice, if there is one."""
        walks, chances = np.array([[head]]), np.ones(1)
        for relation in chain[:-1]:
            onward = self._step(relation)[walks[:, -1]].tocoo()
            walks, chances = np.column_stack([walks[onward.row], onward.col]), chances[onward.row] * onward.data
            is_new = (walks[:, :-1] != walks[:, -1:]).all(1) & (walks[:, -1] != tail)
            walks, chances = walks[is_new], chances[is_new]
        chances = chances * self._step(chain[-1])[:, [tail]].toarray()[walks[:, -1], 0]
        return [*walks[chances.argmax()].tolist(), tail] if chances.any() else None

    def _onward(self, chances: sparse.csr_array, chains: Sequence[Chain]) -> Iterator[sparse.csr_array]:
        for first, alike in groupby(chains, lambda chain: chain[:1]):
            if first:
                yield from self._onward(chances @ self._step(*first), [chain[1:] for chain in alike])
            else:
                yield chances

    def _step(self, relation: int) -> sparse.csr_array:
        if relation not in self._steps:
            heads, _, tails = self.edges(relation).T
            first, count = _runs(heads, heads)
            kept = np.arange(len(heads)) - first < _FAN_OUT
            chances = (1 / count.clip(max=_FAN_OUT)).astype(np.float32)
            self._steps[relation] = sparse.csr_array((chances[kept], (heads[kept], tails[kept])), (self.entities,) * 2)
        return self._steps[relation]
