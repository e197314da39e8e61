import math
import random
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.completion.facts import both_ways, graph_of, split
from factmill.models.completion.paths import Paths
from factmill.models.completion.training import train
from factmill.models.completion.walks import Sampler, Walker

BORN_IN, LIES_IN, CITIZEN_OF, LIKES = range(4)
edges = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 1), st.integers(0, 5)), min_size=1, unique=True)


def walks(graph, head, chain):
    """Yield every walk along the chain, with its chance."""
    if not chain:
        yield [head], 1.0
        return
    onward = [tail for first, relation, tail in graph if (first, relation) == (head, chain[0])]
    for tail in onward:
        yield from (([head, *rest], chance / len(onward)) for rest, chance in walks(graph, tail, chain[1:]))


@given(edges)
@settings(derandomize=True, database=None, deadline=None, max_examples=30)
def test_chances_walks_and_sampled_chains_agree_with_trying_every_walk(rows):
    graph = both_ways(torch.tensor(rows), 2).numpy()
    chains = sorted(chain for length in (1, 2, 3) for chain in product((0, 1, 2), repeat=length))
    walker, (head, _, tail) = Walker(graph, 6, np.random.default_rng(0)), rows[0]
    sampled = Sampler(graph, np.random.default_rng(0)).chains(graph[:1], 20)
    for chain, reached in zip(chains, walker.reach(np.array([head]), chains), strict=True):
        arriving = [(walk, chance) for walk, chance in walks(graph.tolist(), head, chain) if walk[-1] == tail]
        assert reached[0, tail] == pytest.approx(sum(chance for _, chance in arriving))
        if head != tail:
            simple = [walk for walk, _ in arriving if len(set(walk)) == len(walk)]
            assert walker.best_walk(head, chain, tail) in (simple or [None])
            assert simple or chain not in sampled


def test_a_chain_is_learnt_and_given_as_the_reason():
    chance, countries, towns, people = random.Random(0), range(5), range(5, 65), range(65, 200)
    facts = [(town, LIES_IN, town % 5) for town in towns]
    homes = {person: chance.choice(towns) for person in people}
    facts += [(person, BORN_IN, town) for person, town in homes.items()]
    facts += [(person, LIKES, chance.choice(countries)) for person in people]
    facts += [(person, CITIZEN_OF, homes[person] % 5) for person in people[1:]]
    none = torch.empty(0, 3, dtype=torch.long)
    paths, person, town = Paths(graph_of(torch.tensor(facts), none, none)), people[0], homes[people[0]]
    assert paths.learn(4, math.inf)
    assert paths(torch.tensor([[person, CITIZEN_OF]])).softmax(1)[0, town % 5] > 0.8
    [[reason]] = paths.reasons([(person, CITIZEN_OF, town % 5)], 1)
    assert reason == [(person, BORN_IN, town), (town, LIES_IN, town % 5)]


@pytest.fixture(scope="module")
def families():
    """People live in one of 30 towns by their surname, and like one of two things. Only hints give the surnames."""
    people = range(32, 272)
    facts = torch.tensor([fact for p in people for fact in ((p, 0, p % 30), (p, 1, 30 + p // 30 % 2))])
    return split(facts, len(facts)), torch.tensor([(person, 2, 272 + person % 30) for person in people])


@pytest.mark.parametrize("model", ["paths", "complex"])
def test_hints_tell_what_the_facts_cannot(families, model):
    parts, surnames = families
    without, hinted = (train(model, parts, 5, lambda _: None, hints) for hints in (None, surnames))
    assert hinted.scores.hits_at_1 > without.scores.hits_at_1 + 0.2
    assert hinted.ranker(torch.tensor([[32, 0]])).shape == (1, 272)


def test_a_held_out_facts_own_sentence_is_no_hint(families):
    (training, *held_out), _ = families
    sentences = torch.cat([training, *held_out])[:, [2, 1, 0]] + torch.tensor([0, 2, 0])
    graph = graph_of(training, torch.cat(held_out), sentences)
    assert len(graph.edges) == 4 * len(training)


@given(edges)
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
def test_any_small_graph_gets_scores_and_only_reasons_that_it_holds(rows):
    facts, unseen = torch.tensor(rows), torch.tensor([[5, 2, 0]])
    paths = Paths(graph_of(facts, unseen, facts[:0]))
    assert paths.learn(3, math.inf)
    asked = list(product(range(6), range(3), range(6)))
    assert paths(torch.tensor(asked)).isfinite().all()
    assert {edge for chains in paths.reasons(asked, 3) for chain in chains for edge in chain} <= set(rows)
