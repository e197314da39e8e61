"""Facts as tensors, with one row of head, relation and tail numbers for each."""

import torch
from torch import Tensor

#: The share of the facts that is held out for each of validation and test, and the most facts in each.
_HELD_SHARE, _MOST_HELD = 0.05, (1_000, 2_000)


def both_ways(facts: Tensor, relations: int) -> Tensor:
    """Add each fact backwards, under a relation of its own, so that every question asks for a tail."""
    heads, kinds, tails = facts.T
    return torch.cat([facts, torch.stack([tails, kinds + relations, heads], 1)])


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
    pairs, pair = (ends.amin(1) << 32 | ends.amax(1)).unique(return_inverse=True)
    is_own = torch.arange(len(facts)) < own
    partners = torch.cat([pairs >> 32, pairs & 0xFFFFFFFF]).bincount()
    free = pair[is_own & (partners[ends] > 1).all(1)].unique()
    free = free[torch.randperm(len(free), generator=torch.Generator().manual_seed(0))]
    sizes = [max(int(min(own * _HELD_SHARE, most) * len(pair[:own].unique()) / own), 1) for most in _MOST_HELD]
    validation, test = (torch.isin(pair, chosen) for chosen in (free[: sizes[0]], free[sizes[0] : sum(sizes)]))
    anchored = torch.isin(ends, ends[~validation & ~test]).all(1)
    validation, test = validation & anchored, test & anchored
    return facts[~validation & ~test], facts[validation & is_own], facts[test & is_own]
