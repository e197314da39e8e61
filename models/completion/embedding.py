"""Training any of the scorers: a softmax over tails, for questions in both directions."""

import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from .facts import Graph, question_keys
from .ranking import Ranker
from .scorers import SCORERS, DistMult, RGcn

#: A question is scored once for up to this many of its tails, which makes an epoch several times cheaper.
_TAILS = 8
_QUESTIONS = 512
#: In a graph with more entities than this, a step sees this many at random beside its own.
_CANDIDATES = 3_000
_DROPOUT, _RATE = 0.3, 0.2
#: Validation comes every few epochs, and training ends when `_PATIENCE` of them have gained less than `_GAIN`.
_EPOCHS, _EVERY, _PATIENCE, _GAIN = 100, 2, 6, 0.002


class Embedded(NamedTuple):
    ranker: Ranker
    epochs: int
    out_of_time: bool


def embed(
    model: str, graph: Graph, validate: Callable[[Ranker], float], deadline: float, say: Callable[[str], None]
) -> Embedded:
    """Train until `validate` gains no more, or until the `time.monotonic()` of the deadline."""
    learner = _Learner(SCORERS[model](2 * graph.relations, graph.edges), graph.edges, graph.nodes)
    best, best_epoch, late, history = learner.ranker(graph.entities), 0, False, [-1.0] * _PATIENCE
    for epoch in range(1, _EPOCHS + 1):
        for batch, question in _batches(graph.edges):
            learner.step(batch, question)
            if late := time.monotonic() > deadline:
                break
        learner.average(max(4 / (epoch + 3), 0.25))
        if late or epoch % _EVERY == 0:
            ranker = learner.ranker(graph.entities)
            if (mrr := validate(ranker)) > max(history):
                best, best_epoch = ranker, epoch
            history.append(mrr)
            say(f"Training: epoch {epoch}, validation MRR {mrr:.3f}")
            if late or max(history) < max(history[:-_PATIENCE]) + _GAIN:
                break
    return Embedded(best, best_epoch, late)


def _batches(facts: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield an epoch's facts in groups that share a head and a relation, with each fact's group, counted from 0."""
    facts = facts[torch.randperm(len(facts))]
    keys, order = question_keys(facts).sort(stable=True)
    groups = ((torch.arange(len(keys)) - torch.searchsorted(keys, keys)) % _TAILS == 0).cumsum(0) - 1
    count = int(groups[-1]) + 1
    groups, shuffled = torch.randperm(count)[groups].sort(stable=True)
    sizes = (groups * min(max(count // _QUESTIONS, 8), count) // count).bincount().tolist()
    for batch, group in zip(facts[order[shuffled]].split(sizes), groups.split(sizes), strict=True):
        yield batch, group - group[0]


class _Learner:
    """A scorer and the entities' vectors, of which a step reads and changes only those that it uses."""

    def __init__(self, scorer: DistMult, facts: Tensor, entities: int) -> None:
        self._scorer = scorer
        self._optimizer = torch.optim.Adagrad(scorer.parameters(), scorer.rate)
        self._vectors = torch.randn(entities, scorer.width) * scorer.spread
        self._squares = torch.zeros(entities, 1)
        self._mean_scorer, self._mean_vectors = deepcopy(scorer).eval().requires_grad_(False), self._vectors.clone()
        self._shares = facts[:, 0].bincount(minlength=entities) / len(facts)
        self._sampled = entities > _CANDIDATES and not isinstance(scorer, RGcn)

    def step(self, batch: Tensor, group: Tensor) -> None:
        scorer, (used, ends, log_chance) = self._scorer, self._candidates(batch)
        vectors = self._vectors[used].detach().requires_grad_()
        first = torch.searchsorted(group, group.unique_consecutive())
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            encoded = scorer.encode(vectors)
            questions = scorer.ask(F.embedding(ends[first, 0], encoded), batch[first, 1])
            logits = scorer.score(questions * (torch.rand(questions.shape) > _DROPOUT) / (1 - _DROPOUT), encoded)
        loss = -(logits.float() - log_chance).log_softmax(1)[group, ends[:, 1]].sum()
        for table, rows in ((vectors, ends.flatten()), (scorer.relations, batch[:, 1])):
            loss = loss + scorer.penalty * scorer.size(table) @ rows.bincount(minlength=len(table)).float()
        loss.backward()
        self._optimizer.step()
        self._optimizer.zero_grad()
        assert vectors.grad is not None
        # Adagrad, with one sum for each entity.
        self._squares[used] = squares = self._squares[used] + vectors.grad.square().mean(1, keepdim=True)
        self._vectors[used] = vectors.detach().addcdiv_(vectors.grad, squares.sqrt() + 1e-10, value=-_RATE)

    def average(self, share: float) -> None:
        """Move a running mean of the weights towards them. It ranks better than any one epoch's."""
        self._mean_vectors.lerp_(self._vectors, share)
        for mean, own in zip(self._mean_scorer.parameters(), self._scorer.parameters(), strict=True):
            mean.lerp_(own.detach(), share)

    def ranker(self, entities: int) -> Ranker:
        """Return the mean model as it is now, which ranks the first so many nodes."""
        scorer = deepcopy(self._mean_scorer)
        vectors = scorer.encode(self._mean_vectors.clone())
        return lambda asked: scorer.score(scorer.ask(vectors[asked[:, 0]], asked[:, 1]), vectors[:entities])

    def _candidates(self, batch: Tensor) -> tuple[Tensor | slice, Tensor, Tensor | float]:
        """Return a step's entities, the batch's ends as positions among them, and each one's log chance of being there.

        Without that correction, a common answer would be a wrong candidate more often than a rare one.
        """
        ends, entities = batch[:, [0, 2]], len(self._vectors)
        if not self._sampled:
            return slice(None), ends, 0.0
        used = torch.cat([ends.flatten(), torch.randint(entities, (_CANDIDATES,))]).unique()
        expected = _CANDIDATES / entities + len(batch) * self._shares[used]
        return used, torch.searchsorted(used, ends), (-torch.expm1(-expected)).log()
