"""Facts as tensors, with one row of head, relation and tail numbers for each."""

from dataclasses import dataclass

import torch
from torch import Tensor

#: The share of the facts that is held out for each of validation and test, and the most facts in each.
_HELD_SHARE, _MOST_HELD = 0.05, (1_000, 2_000)


def both_ways(facts: Tensor, relations: int) -> Tensor:
    """Add each fact backwards, under a relation of its own, so that every question asks for a tail."""
    heads, kinds, tails = facts.T
    return torch.cat([facts, torch.stack([tails, kinds + relations, heads], 1)])


@dataclass(frozen=True)
class Graph:
    """What a model learns from: facts, and *hints* from text, which are edges that nobody asks for."""

    #: Both ways.
    edges: Tensor
    #: The entities come first among the nodes, and then the words of their names.
    entities: int
    nodes: int
    #: The relations one way round. Those from `first_hint` on are the hints'.
    relations: int
    first_hint: int

    @property
    def hint_relations(self) -> list[int]:
        forward = range(self.first_hint, self.relations)
        return [*forward, *map(self.turned, forward)]

    def turned(self, relation: int) -> int:
        return (relation + self.relations) % (2 * self.relations)


def graph_of(facts: Tensor, held_out: Tensor, hints: Tensor) -> Graph:
    """Leave out the hints between the ends of a held-out fact: its own sentence would give it away."""
    every = torch.cat([facts, held_out])
    entities, first_hint = _counts(every)
    nodes, relations = _counts(torch.cat([every, hints]))
    kept = hints[~torch.isin(_pair_keys(hints), _pair_keys(held_out))]
    return Graph(both_ways(torch.cat([facts, kept]), relations), entities, nodes, relations, first_hint)


def _counts(facts: Tensor) -> tuple[int, int]:
    return int(facts[:, [0, 2]].max()) + 1, int(facts[:, 1].max()) + 1


def _pair_keys(facts: Tensor) -> Tensor:
    """Return a number for each fact's two ends, whichever is its head."""
    ends = facts[:, [0, 2]]
    return ends.amin(1) << 32 | ends.amax(1)


def question_keys(facts: Tensor) -> Tensor:
    return facts[:, 0] << 32 | facts[:, 1]


class Answers:
    """The known tails of any head and relation."""

    def __init__(self, facts: Tensor) -> None:
        self._keys, order = question_keys(facts).sort()
        self._tails = facts[order, 2]

    def of(self, questions: Tensor) -> tuple[Tensor, Tensor]:
        """Return each known tail after the position of its question."""
        first, last = (torch.searchsorted(self._keys, question_keys(questions), right=right) for right in (False, True))
        positions = torch.repeat_interleave(last - first)
        return positions, self._tails[torch.arange(len(positions)) + (last - (last - first).cumsum(0))[positions]]


def split(facts: Tensor, own: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return training, validation and test facts. Only the first `own` facts are validated and tested on.

    All facts between two entities go together, since "spouse" one way round would give away the other. A fact is
    held out only if both its ends keep some other.
    """
    ends = facts[:, [0, 2]]
    pairs, pair = _pair_keys(facts).unique(return_inverse=True)
    is_own = torch.arange(len(facts)) < own
    partners = torch.cat([pairs >> 32, pairs & 0xFFFFFFFF]).bincount()
    free = pair[is_own & (partners[ends] > 1).all(1)].unique()
    free = free[torch.randperm(len(free), generator=torch.Generator().manual_seed(0))]
    sizes = [max(int(min(own * _HELD_SHARE, most) * len(pair[:own].unique()) / own), 1) for most in _MOST_HELD]
    validation, test = (torch.isin(pair, chosen) for chosen in (free[: sizes[0]], free[sizes[0] : sum(sizes)]))
    anchored = torch.isin(ends, ends[~validation & ~test]).all(1)
    validation, test = validation & anchored, test & anchored
    return facts[~validation & ~test], facts[validation & is_own], facts[test & is_own]
