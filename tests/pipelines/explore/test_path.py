import json
import random
from itertools import islice, pairwise

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest

import factmill
from factmill.conf.errors import UsageError
from factmill.jobs import path as job
from factmill.pipelines.explore.chains import best_chains, tolls
from factmill.pipelines.explore.numbering import Numbering
from factmill.pipelines.graph.ranks import degrees


def chains_of(edges, start, end, closed=()):
    heads, tails = np.array(edges).T
    toll = tolls(degrees(heads, tails, max(heads.max(), tails.max(), start, end) + 1))
    toll[list(closed)] = 0
    return list(islice(best_chains(heads, tails, toll, np.array([start]), np.array([end])), 5)), toll


def test_a_hub_is_passed_last_and_a_detour_or_a_dead_end_never():
    hub = [(2, other) for other in (0, 1, *range(10, 200))]
    detour = [(3, 5), (5, 4)]
    chains, _ = chains_of([*hub, (0, 3), (4, 3), (4, 1), *detour], 0, 1)
    assert chains == [[0, 3, 4, 1], [0, 2, 1]]


def test_a_long_chain_is_found_up_to_the_limit():
    line = list(pairwise(range(30)))
    assert chains_of(line, 0, 20)[0] == [list(range(21))]
    assert chains_of(line, 0, 21)[0] == []


@pytest.mark.parametrize("seed", range(40))
def test_chains_agree_with_networkx(seed):
    chance = random.Random(seed)
    edges = [(chance.randrange(18), chance.randrange(18)) for _ in range(chance.randint(12, 40))]
    chains, toll = chains_of(edges, 0, 1, closed=[2, 3])
    graph = nx.Graph([*edges, (0, 0), (1, 1)])
    graph.remove_nodes_from([2, 3])
    assert bool(chains) == nx.has_path(graph, 0, 1)
    assert all(nx.is_simple_path(graph, chain) and (chain[0], chain[-1]) == (0, 1) for chain in chains)
    assert len(set(map(tuple, chains))) == len(chains)
    for short in nx.all_simple_paths(graph, 0, 1, cutoff=6):
        assert toll[chains[0][1:-1]].sum() <= toll[short[1:-1]].sum()


def test_ids_are_numbered_whatever_their_order_and_chunks():
    chance = random.Random(0)
    ids = [chance.randbytes(10).hex() for _ in range(40_000)]
    ids += [ids[0][:12] + chance.randbytes(4).hex() for _ in range(500)]
    column = pa.chunked_array([ids[:7], [], ids[7:]], pa.string())
    numbering = Numbering(column)
    assert numbering.positions[numbering.of(column[3:])].tolist() == list(range(3, len(ids)))
    assert (Numbering(pa.chunked_array([ids[::-1]])).of(column) == numbering.of(column)).all()


def test_a_chain_has_its_facts_in_either_direction_with_their_sentences(kb):
    (chain,) = factmill.path(None, kb, "tromso", "Ilmar Rebane")
    names = [entity["name"] for entity in chain["entities"]]
    assert names == ["Tromsø", "Norvane Materials", "Marta Velling", "Ilmar Rebane"]
    assert [[fact["relation"] for fact in step] for step in chain["steps"]] == [["P159"], ["P112"], ["P26"]]
    assert [quote["status"] for quote in chain["steps"][2][0]["evidence"]] == ["asserted", "negated"]


def test_a_date_ends_a_chain_but_joins_none(kb):
    assert len(factmill.path(None, kb, "1994", "Velling")[0]["steps"]) == 2
    assert len(factmill.path(None, kb, "1994", "Skarvik")[0]["steps"]) == 1
    assert factmill.path(None, kb, "Velling", "Skarvik") == []


def test_the_command_prints_the_chain_or_that_there_is_none(kb, capsys):
    assert job.main(["vessel 3", "vessel 4", "--kb", str(kb)]) == 0
    assert job.main(["vessel 3", "Quillon Labs", "--kb", str(kb)]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("1. Vessel 3 – Skarvik – Vessel 4  (2 steps)\n   Vessel 3 | home port | Skarvik")
    assert "Vessel 4 sails from Skarvik." in printed and "No chain of up to 20 facts" in printed
    assert job.main(["tartu", "velling", "--kb", str(kb), "--json"]) == 0
    assert [json.loads(capsys.readouterr().out)] == factmill.path(None, kb, "tartu", "velling")


@pytest.mark.parametrize(
    ("end", "options", "message"),
    [
        ("Marta Velling", {}, "the same entity"),
        ("Skarvick", {}, 'mean "Skarvik"'),
        ("Tartu", {"chains": 0}, "1 or more"),
    ],
)
def test_a_question_without_an_answer_is_refused(kb, end, options, message):
    with pytest.raises(UsageError, match=message):
        factmill.path(None, kb, "Velling", end, **options)


def test_another_file_system_gives_the_same_through_spark(spark, kb, elsewhere):
    assert factmill.path(spark, elsewhere(kb), "Tromso", "ilmar-rebane") == factmill.path(
        None, kb, "Tromsø", "Ilmar Rebane"
    )
