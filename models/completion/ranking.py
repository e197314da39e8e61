"""How high held-out facts rank, and which unknown facts rank highest."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from .facts import Answers, question_keys

#: From rows that begin with a head and a relation to a score for every entity as the tail.
Ranker = Callable[[Tensor], Tensor]
#: The scores in memory at once, and in all for the suggestions.
_BLOCK, _BUDGET = 1 << 25, 1 << 30
_MOST_QUESTIONS, _TAILS = 50_000, 3


@dataclass(frozen=True)
class Scores:
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


def evaluate(ranker: Ranker, facts: Tensor, known: Answers, entities: int) -> Scores:
    """Rank each fact's tail among the entities that are not known to be right too. A tie gets its middle rank."""
    rank = torch.cat([_ranks(ranker(block), block, known) for block in _blocks(facts, entities)])
    return Scores(*(round(each.double().mean().item(), 4) for each in (1 / rank, rank <= 1, rank <= 3, rank <= 10)))


def _ranks(scores: Tensor, facts: Tensor, known: Answers) -> Tensor:
    right = scores.gather(1, facts[:, 2:])
    scores[known.of(facts)] = -torch.inf
    return 1 + ((scores > right).sum(1) + (~(scores < right)).sum(1)) / 2


def _blocks(questions: Tensor, entities: int) -> tuple[Tensor, ...]:
    """Those of one relation go together, since paths are walked by relation."""
    return questions[questions[:, 1].argsort(stable=True)].split(max(_BLOCK // entities, 1))


def blend(first: Ranker, second: Ranker, share: float) -> Ranker:
    """Return a ranker in which the first has this share of the say."""
    return lambda questions: second(questions).lerp(first(questions), share)


def best_share(first: Ranker, second: Ranker, facts: Tensor, known: Answers, entities: int) -> float:
    """Return the share, in tenths, with which their `blend` ranks these facts best."""
    shares, totals = [tenths / 10 for tenths in range(11)], torch.zeros(11)
    for block in _blocks(facts, entities):
        one, other = first(block), second(block)
        totals += torch.stack([(1 / _ranks(other.lerp(one, share), block, known)).sum() for share in shares])
    return shares[int(totals.argmax())]


def commonest(facts: Tensor, entities: int) -> Ranker:
    """Return the baseline, which ignores the head and gives a relation's commonest tails."""

    def ranker(questions: Tensor) -> Tensor:
        kinds, kind = questions[:, 1].unique(return_inverse=True)
        return torch.stack([facts[facts[:, 1] == each, 2].bincount(minlength=entities) for each in kinds]).float()[kind]

    return ranker


def open_questions(facts: Tensor, types: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """Return the heads and relations likeliest to have one more tail, and that chance.

    `allowed` says which relations may have which `types` as their head. For a head with no tail yet, the chance is
    the greatest share, over the relations that it does have, of their heads that have this one too. For a head with
    k tails, it is the share with more among the heads with at least k. So a second birthplace is seldom asked for.
    """
    keys, tails = question_keys(facts).unique(return_counts=True)
    heads, relations = keys >> 32, keys & 0xFFFFFFFF
    sizes, most = relations.bincount(), min(_MOST_QUESTIONS, _BUDGET // len(types))
    questions, chances = facts.new_empty(0, 2), torch.empty(0)
    for relation, head_types in enumerate(allowed):
        own = relations == relation
        if not own.any():
            continue
        has = torch.zeros(len(types), dtype=torch.bool).index_fill(0, heads[own], True)
        shares = relations[has[heads]].bincount(minlength=len(sizes)) / (sizes + 5)
        chance = torch.zeros(len(types)).scatter_reduce(0, heads, shares[relations], "amax")
        at_least = tails[own].bincount(minlength=int(tails[own].max()) + 2).flip(0).cumsum(0).flip(0)
        chance[heads[own]] = at_least[tails[own] + 1] / (at_least[tails[own]] + 5)
        asked = (chance * head_types[types]).nonzero()
        questions = torch.cat([questions, torch.cat([asked, torch.full_like(asked, relation)], 1)])
        chances, best = (every := torch.cat([chances, chance[asked[:, 0]]])).topk(min(most, len(every)))
        questions = questions[best]
    return questions, chances


def _tail_weights(facts: Tensor, allowed: Tensor) -> Tensor:
    """Weigh an entity that a relation never had as its tail by the share of the relation's facts with such a tail.

    Types alone would let Paris be a country: a new country is rare, where a new father is not.
    """
    weights = allowed.float()
    for relation, row in enumerate(weights):
        counts = facts[facts[:, 1] == relation, 2].bincount(minlength=len(row))
        row[counts == 0] *= ((counts == 1).sum() + 1) / (counts.sum() + 2)
    return weights


def suggest(ranker: Ranker, facts: Tensor, excluded: Answers, types: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """Return new facts, best first, each with the chance that a tail is missing times the chance that it is this one.

    `allowed[end, relation, type]` says which types each end may have.
    """
    questions, chances = open_questions(facts, types, allowed[0])
    fitting = _tail_weights(facts, allowed[1][:, types])
    found, scores = [], []
    for numbered in _blocks(torch.column_stack([questions, torch.arange(len(questions))]), len(types)):
        block, chance = numbered[:, :2], chances[numbered[:, 2]]
        logits = ranker(block)
        logits[excluded.of(block)] = logits[torch.arange(len(block)), block[:, 0]] = -torch.inf
        shares, tails = (logits.softmax(1).nan_to_num() * fitting[block[:, 1]]).topk(_TAILS)
        found.append(torch.cat([block.repeat_interleave(_TAILS, 0), tails.view(-1, 1)], 1))
        scores.append((shares * chance[:, None]).flatten())
    score, order = torch.cat(scores).sort(descending=True, stable=True)
    return torch.cat(found)[order[score > 0]], score[score > 0]
