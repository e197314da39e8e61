"""Path ranking (Lao and Cohen 2010): for each relation, a linear model of where chains of other relations lead."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ..nn.fitting import minimise
from .facts import Graph
from .walks import Chain, Sampler, Walker, pair_keys

#: Chains are sought from so many facts of a relation, by so many walks from each. The commonest are kept.
_SOUGHT, _WALKS, _CHAINS = 400, 100, 80
#: Weights are learnt on facts that are hidden from the walks, a part at a time: at most so many facts and parts.
_LEARNT, _PARTS = 1_200, 8
#: The less is hidden at once, the more the rest is like the whole. A small relation must spare more, up to so many.
_HIDDEN, _SMALL_PART = 0.05, 60
#: A hidden tail is set against one entity that each chain reaches, so many other tails, and so many of any kind.
_USUAL, _ANY = 24, 8
#: A chain's chance counts by its logarithm, from about each of these up.
_SCALES = np.array([1e-3, 3e-2], np.float32)
_STIFFNESS = 1.0
#: The share of its cells from which a matrix counts as full.
_FULL = 0.02
#: The weights of `_standing` where there is nothing to learn them from: the commonest answer.
_USUAL_STANDING = (1.0, 1.0, 0.0)


#: The edges of a walk from a head to a tail, each the way round that the graph has it.
Reason = list[tuple[int, int, int]]


class _Model(NamedTuple):
    chains: Sequence[Chain] = ()
    #: Chains × `_SCALES`.
    weights: np.ndarray = np.zeros((0, len(_SCALES)), np.float32)
    standing: np.ndarray = np.array(_USUAL_STANDING, np.float32)


class Paths:
    """A `Ranker`. A relation that it has not learnt gets its commonest answers."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._random = graph, np.random.default_rng(0)
        self._models: dict[int, _Model] = {}
        self._sampler = Sampler(graph.edges.numpy(), self._random)
        self.walk_on(graph.edges)

    def walk_on(self, edges: Tensor) -> None:
        """Keep what was learnt, and answer from these edges."""
        self._walker = Walker(edges.numpy(), self._graph.nodes, self._random)
        self._degrees = np.bincount(edges[:, 0], minlength=self._graph.nodes)

    def learn(self, relations: int, deadline: float) -> bool:
        """Learn the first so many relations both ways, the commonest first. Return whether there was time for all."""
        for relation in sorted(range(relations), key=lambda each: -len(self._walker.edges(each))):
            if time.monotonic() > deadline:
                return False
            self._learn(relation)
            self._learn(self._graph.turned(relation))
        return True

    def _learn(self, relation: int) -> None:
        facts = self._random.permutation(self._walker.edges(relation))
        seen = self._sampler.chains(facts[:_SOUGHT], _WALKS)
        # A fact's own edge predicts nothing, and nor does the sentence that it was read from.
        for own in {relation, *self._graph.hint_relations}:
            del seen[own,]
        if not (chains := sorted(chain for chain, count in seen.most_common(_CHAINS) if count > 1)):
            return
        known = pair_keys(facts[:, 0], facts[:, 2])
        lessons = [self._lesson(part, chains, known) for part in _parts(facts)]
        standing, weights = np.split(_fit(*map(np.concatenate, zip(*lessons, strict=True))), [len(_USUAL_STANDING)])
        self._models[relation] = _Model(chains, weights.reshape(len(chains), -1), standing)

    def __call__(self, questions: Tensor) -> Tensor:
        scores = np.empty((len(questions), self._graph.nodes), np.float32)
        for relation, rows, model, walker in self._by_relation(questions.numpy()):
            heads, head = np.unique(questions.numpy()[rows, 0], return_inverse=True)
            own = np.tile(self._standing(walker.edges(relation)) @ model.standing, (len(heads), 1))
            for chances, weights in zip(walker.reach(heads, model.chains), model.weights, strict=True):
                reached = chances.tocoo()
                own[reached.row, reached.col] += weights @ _strengths(reached.data)
            scores[rows] = own[head]
        return torch.from_numpy(scores[:, : self._graph.entities])

    def reasons(self, suggested: Sequence[tuple[int, int, int]], most: int) -> list[list[Reason]]:
        """Return for each fact a walk along each of the chains that speak most for it."""
        facts = np.array(suggested, int).reshape(-1, 3)
        found: list[list[Reason]] = [[] for _ in facts]
        for _, rows, model, walker in self._by_relation(facts):
            heads, _, tails = facts[rows].T
            chances = [_at(each, np.arange(len(rows)), tails) for each in walker.reach(heads, model.chains)]
            gains = np.einsum("scf,cs->fc", _strengths(np.reshape(chances, (-1, len(rows)))), model.weights)
            for row, head, tail, gain in zip(rows, heads.tolist(), tails.tolist(), gains, strict=True):
                best = [model.chains[number] for number in np.argsort(-gain) if gain[number] > 0]
                walked = (self._steps(chain, walk) for chain in best if (walk := walker.best_walk(head, chain, tail)))
                found[row] = list(islice(walked, most))
        return found

    def _steps(self, chain: Chain, walk: list[int]) -> Reason:
        return [
            (first, relation, second)
            if relation < self._graph.relations
            else (second, self._graph.turned(relation), first)
            for relation, (first, second) in zip(chain, pairwise(walk), strict=True)
        ]

    def _by_relation(self, questions: np.ndarray) -> Iterator[tuple[int, np.ndarray, _Model, Walker]]:
        """Each relation gets a walker of its own, so that its matrices do not stay in memory."""
        for relation in np.unique(questions[:, 1]).tolist():
            rows = np.flatnonzero(questions[:, 1] == relation)
            yield relation, rows, self._models.get(relation, _Model()), self._walker.without({})

    def _standing(self, facts: np.ndarray) -> np.ndarray:
        """Return what speaks for each entity whatever the head: how often it is the relation's tail, and its edges."""
        counts = np.bincount(facts[:, 2], minlength=self._graph.nodes)
        return np.column_stack([np.log1p(counts), counts > 0, np.log1p(self._degrees)]).astype(np.float32)

    def _hiding(self, facts: np.ndarray) -> Walker:
        """Return a walker that knows neither these facts of one relation, nor any hint between their ends."""
        relation, onward, back = int(facts[0, 1]), pair_keys(*facts.T[::2]), pair_keys(*facts.T[::-2])
        hints = dict.fromkeys(self._graph.hint_relations, np.append(onward, back))
        return self._walker.without(hints | {relation: onward, self._graph.turned(relation): back})

    def _lesson(self, facts: np.ndarray, chains: Sequence[Chain], known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return facts × candidates × features, with the true tail first, and the log weight of each candidate."""
        walker = self._hiding(facts)
        heads, head = np.unique(facts[:, 0], return_inverse=True)
        reach, others = list(walker.reach(heads, chains)), walker.edges(facts[0, 1])
        candidates = np.column_stack(
            [facts[:, 2], *(self._draw(each, head) for each in reach), self._rivals(others, head)]
        )
        rows = head.repeat(candidates.shape[1])
        chances = np.stack([_at(each, rows, candidates.ravel()) for each in reach], -1).reshape(*candidates.shape, -1)

        # A wrong candidate stands for the more entities, the less often it was expected to be drawn.
        totals = np.column_stack([each.sum(1) for each in reach])[head, None]
        by_chains = np.where(totals > 0, chances / (totals + 1e-30), 1 / self._graph.entities).sum(-1)
        as_tail = np.bincount(others[:, 2], minlength=self._graph.nodes)[candidates] / len(others)
        expected = by_chains + _USUAL * as_tail + _ANY / self._graph.entities
        is_wrong = ~np.isin(pair_keys(facts[:, :1], candidates), known) & (candidates < self._graph.entities)
        log_weights = np.where(is_wrong, -np.log(expected), -1e4).astype(np.float32)
        log_weights[:, 0] = 0

        strengths = np.moveaxis(_strengths(chances), 0, -1).reshape(*candidates.shape, -1)
        return np.concatenate([self._standing(others)[candidates], strengths], -1), log_weights

    def _draw(self, chances: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
        """Draw an entity for each of these rows by its chances, or any if it has none."""
        totals = np.append(0, chances.data.cumsum(dtype=float))
        before, after = totals[chances.indptr[rows]], totals[chances.indptr[rows + 1]]
        drawn, has_any = self._random.integers(self._graph.entities, size=len(rows)), after > before
        places = totals.searchsorted(self._random.uniform(before, after)[has_any], "right") - 1
        drawn[has_any] = chances.indices[places]
        return drawn

    def _rivals(self, facts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Draw for each row some tails of these facts, and some entities of any kind."""
        usual = self._random.choice(facts[:, 2], (len(rows), _USUAL))
        return np.column_stack([usual, self._random.integers(self._graph.entities, size=(len(rows), _ANY))])


def _parts(facts: np.ndarray) -> list[np.ndarray]:
    least = min(len(facts) / _PARTS, _SMALL_PART)
    size, learnt = math.ceil(max(_HIDDEN * len(facts), least)), facts[:_LEARNT]
    return [learnt[start : start + size] for start in range(0, len(learnt), size)][:_PARTS]


def _at(chances: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """SciPy searches a row from end to end for each cell, so a full matrix is better spread out."""
    return (chances.toarray() if chances.nnz >= _FULL * math.prod(chances.shape) else chances)[rows, columns]


def _strengths(chances: np.ndarray) -> np.ndarray:
    """Return `_SCALES` × the shape of `chances`."""
    return np.log1p(np.multiply.outer(1 / _SCALES, chances))


def _fit(features: np.ndarray, log_weights: np.ndarray) -> np.ndarray:
    """Return the weights that make each row's first candidate the likeliest."""
    inputs, offsets = torch.from_numpy(features), torch.from_numpy(log_weights)
    start = torch.zeros(features.shape[-1])
    start[: len(_USUAL_STANDING)] = torch.tensor(_USUAL_STANDING)
    weights = start.clone().requires_grad_()

    def loss() -> Tensor:
        return _STIFFNESS * (weights - start).square().sum() - (inputs @ weights + offsets).log_softmax(1)[:, 0].sum()

    minimise(loss, [weights], steps=60)
    return weights.detach().numpy()
