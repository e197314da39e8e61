import pyarrow as pa
import pytest

from factmill.conf.errors import UsageError
from factmill.jobs import view as job
from factmill.pipelines.explore import content
from factmill.pipelines.explore.selection import select
from factmill.pipelines.explore.view import view
from factmill.pipelines.explore.whole import totals_in


def test_a_part_of_the_graph_says_what_it_leaves_out(kb, tmp_path, capsys):
    page = tmp_path / "new" / "graph.html"
    assert job.main(["--kb", str(kb), "--to", str(page), "--around", "ilmar rebane"]) == 0
    note = "Left out: 45 facts and 46 entities"
    assert note in capsys.readouterr().out
    assert note in page.read_text() and "Skarvik" not in page.read_text()
    assert str(kb.parent) not in page.read_text()
    assert view(None, kb, page, facts=2).facts == 2


def test_what_cannot_be_done_is_refused_and_no_file_is_lost(kb, tmp_path):
    (own := tmp_path / "index.html").write_text("<!doctype html><p>Mine")
    for to, options, message in (
        (own, {}, "did not write it"),
        (tmp_path / "graph.png", {}, "ends in .html"),
        (own / "graph.html", {}, "not a folder"),
        (tmp_path / "graph.html", {"facts": 0}, "give 1 to"),
        (tmp_path / "graph.html", {"since": 1}, "give a version before 1"),
        (tmp_path / "graph.html", {"around": "Quillon Labs"}, "no fact about"),
    ):
        with pytest.raises(UsageError, match=message):
            view(None, kb, to, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["<!doctype html><p>Mine"]


def table(pairs):
    rows = [{"head_id": h, "relation": "r", "tail_id": t, "weight": 1, "confidence": 1.0} for h, t in pairs]
    return pa.Table.from_pylist(rows)


def chosen(pairs, most, around=()):
    dates = pa.array([tail for _, tail in pairs if tail.isdigit()])
    facts = select(table(pairs), totals_in(table(pairs)), dates, most, around)
    return [(fact["head_id"], fact["tail_id"]) for fact in facts.to_pylist()]


def test_hubs_come_first_with_their_attributes_and_a_neighbour_cannot_fill_the_page():
    pairs = [("a", "b"), ("x", "y"), *((hub, f"{hub}{n}") for hub in "ab" for n in range(30))]
    pairs += [(f"{hub}{n}", "1994") for hub in "ab" for n in range(30)] + [("a", "1994")]
    assert chosen(pairs, 2) == [("a", "1994"), ("a", "b")]
    assert len(chosen(pairs, 1000, ["b0"])) == 2 + 15
    assert chosen(pairs, 40) == chosen(pairs[::-1], 40)


def test_nor_can_the_attributes_of_one_entity():
    assert ("x", "y") in chosen([("x", "y"), *(("a", str(year)) for year in range(1900, 2000))], 31)


def test_only_the_facts_with_most_sentences_are_cut_short():
    assert content._records_of_a_fact([300, *[3] * 2000]) == 500
    assert content._records_of_a_fact([*[9000] * 1000, *[4] * 1000]) == 36
