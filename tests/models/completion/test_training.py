import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.models.completion import embedding, training
from factmill.models.completion.facts import Answers, split
from factmill.models.completion.ranking import Scores, evaluate, suggest
from factmill.models.completion.scorers import SCORERS
from factmill.pipelines.suggest.complete import MODELS

triples = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2), st.integers(0, 12)), min_size=1, unique=True)


@pytest.fixture(scope="module")
def towns():
    """Each person's town decides their country, their club and their language."""
    chance = random.Random(0)
    homes = {person: chance.randrange(8) for person in range(32, 152)}
    facts = torch.tensor([(person, kind, 8 * kind + town) for person, town in homes.items() for kind in range(4)])
    return split(facts, len(facts))


@pytest.mark.parametrize("model", MODELS)
def test_every_model_learns_what_counting_cannot(towns, model, monkeypatch):
    monkeypatch.setattr(embedding, "_EPOCHS", 10)
    trained = training.train(model, towns, 5, lambda _: None)
    assert trained.scores.mrr > 2 * trained.baseline.mrr
    assert set(MODELS) == {"combined", "paths", *SCORERS}


def test_a_large_graph_learns_from_sampled_candidates_and_the_same_each_time(towns, monkeypatch):
    monkeypatch.setattr(embedding, "_EPOCHS", 6)
    monkeypatch.setattr(embedding, "_CANDIDATES", 20)
    first, second = (training.train("complex", towns, 5, lambda _: None) for _ in range(2))
    assert first.scores == second.scores
    assert first.scores.mrr > 2 * first.baseline.mrr


def test_training_stops_when_the_time_is_up(towns):
    trained = training.train("distmult", towns, 1e-9, lambda _: None)
    assert (trained.out_of_time, trained.epochs) == (True, 1)


def test_ranks_skip_other_right_answers_and_split_ties():
    known = torch.tensor([[0, 0, 1], [0, 0, 2], [1, 0, 0]])
    scores = torch.tensor([[5.0, 9, 4, 1, 1], [3, 3, 3, 3, 3]])
    found = evaluate(lambda asked: scores[asked[:, 0]], known[1:], Answers(known), 5)
    assert found == Scores(round((1 / 2 + 1 / 3) / 2, 4), 0, 1, 1)


@given(triples)
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
def test_held_out_facts_leave_no_trace_of_their_pair_and_keep_their_ends(rows):
    train, validation, test = (list(map(tuple, part.tolist())) for part in split(torch.tensor(rows), len(rows)))
    assert sorted(train + validation + test) == sorted(rows)
    pairs = {frozenset(fact[::2]) for fact in train}
    for head, _, tail in validation + test:
        assert {head, tail} not in pairs
        assert {head, tail} <= set().union(*pairs)


def test_a_town_is_not_suggested_as_a_country_nor_a_second_country_at_all():
    town, country, people = 0, 1, range(2, 12)
    facts = torch.tensor([(each, 0, town) for each in people] + [(each, 1, country) for each in people[1:]])
    confused = torch.tensor([2.0, 1.0, *[-9] * 10])
    types, allowed = torch.zeros(12, dtype=torch.long), torch.ones(2, 2, 1, dtype=torch.bool)
    found, _ = suggest(lambda asked: confused.repeat(len(asked), 1), facts, Answers(facts), types, allowed)
    assert found[0].tolist() == [2, 1, country]
    assert found[:, 0].unique().tolist() == [2]
