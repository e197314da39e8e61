"""Trains the model that the user chose, and tests it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from .embedding import Embedded, embed
from .facts import Answers, both_ways, graph_of
from .paths import Paths
from .ranking import Ranker, Scores, best_share, blend, commonest, evaluate

#: The share of the time that the paths may take where embeddings are trained after them.
_PATHS_SHARE = 0.4


@dataclass(frozen=True)
class Trained:
    ranker: Ranker
    #: It gives the reasons, whichever model ranks.
    paths: Paths
    epochs: int
    out_of_time: bool
    #: On the test facts, in both directions: the model, and the guess of each relation's commonest answers.
    scores: Scores
    baseline: Scores


def train(
    model: str,
    facts: tuple[Tensor, Tensor, Tensor],
    minutes: float,
    say: Callable[[str], None],
    hints: Tensor | None = None,
    asked: int | None = None,
) -> Trained:
    """Train on the first of `facts` and on the `hints`, validate on the second, and test on the third.

    Only the first `asked` relations, or else all, will be asked about.
    """
    every, held_out = torch.cat(facts), torch.cat(facts[1:])
    hints = every[:0] if hints is None else hints
    graph, started = graph_of(facts[0], held_out, hints), time.monotonic()
    validation, test, known = (both_ways(part, graph.relations) for part in (*facts[1:], every))
    answers = Answers(known)
    torch.manual_seed(0)

    say("Learning the chains that predict each relation")
    paths, seconds = Paths(graph), 60 * minutes
    is_late = not paths.learn(asked or graph.first_hint, started + seconds * (1 if model == "paths" else _PATHS_SHARE))

    def validate(ranker: Ranker) -> float:
        return evaluate(ranker, validation, answers, graph.entities).mrr

    embedded = Embedded(paths, 0, False)
    if model != "paths":
        embedded = embed("complex" if model == "combined" else model, graph, validate, started + seconds, say)
    ranker = embedded.ranker
    if model == "combined":
        ranker = blend(paths, ranker, best_share(paths, ranker, validation, answers, graph.entities))

    baseline = commonest(both_ways(facts[0], graph.relations), graph.entities)
    scores = [evaluate(each, test, answers, graph.entities) for each in (ranker, baseline)]
    paths.walk_on(torch.cat([known, both_ways(hints, graph.relations)]))
    return Trained(ranker, paths, embedded.epochs, is_late or embedded.out_of_time, *scores)
