import shutil

import pyarrow as pa
import pytest
from playwright.sync_api import expect, sync_playwright

from factmill.conf.errors import UsageError
from factmill.jobs import view as job
from factmill.pipelines.explore.selection import select
from factmill.pipelines.explore.view import view

FLAGS = ["--no-first-run"]
FLAGS += [f"--disable-{name}" for name in ("gpu", "quic", "background-networking", "component-update", "sync")]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, kb, tmp_path):
    """The whole graph's page, which may neither fail nor ask for anything."""
    view(None, kb, tmp_path / "graph.html")
    opened, problems = browser.new_page(offline=True), []
    opened.on("pageerror", lambda error: problems.append(error))
    opened.on("console", lambda message: problems.append(message.text))
    opened.goto((tmp_path / "graph.html").as_uri())
    opened.on("request", lambda request: problems.append(request.url))
    opened.wait_for_selector("body[data-settled]")
    yield opened
    opened.close()
    assert not problems


def shown(page):
    return page.evaluate("links.filter((link) => link.shown).length")


def test_a_click_on_an_edge_shows_its_sentences_with_both_mentions_marked(page):
    point = page.evaluate("""() => {
        const { x, y } = along(links.find((link) => link.label === "place of birth"), 0.5);
        return graph.graph2ScreenCoords(x, y);
    }""")
    page.locator("canvas").click(position=point)
    expect(page.locator("blockquote").first).to_contain_text("Marta Velling was born in Tartu.wire0; wire1")
    expect(page.locator("mark.head")).to_have_text(["Marta Velling", "she"])
    expect(page.locator("mark.tail")).to_have_text(["Tartu", "Tartu"])


def test_search_leads_to_a_fact_and_its_denial_and_filters_hide_facts(page):
    page.keyboard.type("/VELLING\n")
    page.get_by_role("button", name="spouse Ilmar Rebane").click()
    expect(page.locator("blockquote.negated")).to_contain_text("never wed")
    every = shown(page)
    page.locator("#confidence").fill("0.9")
    assert shown(page) == every - 1
    expect(page.locator("blockquote")).to_have_count(0)
    page.locator("summary").click()
    page.get_by_label("home port").uncheck()
    assert shown(page) == every - 41
    page.get_by_role("button", name="Date", exact=True).click()
    expect(page.locator("#filtered")).to_have_text(f"The filters leave {every - 43} facts.")


def test_markup_in_a_document_stays_text(page, markup):
    page.locator("#search").fill("onerror")
    page.locator("#panel .row").click()
    page.locator("#panel .row").click()
    assert page.locator("blockquote").text_content().startswith(f"{markup} and Norvane Materials")
    assert page.locator("img").count() == 0
    assert page.title() == "kb, version 1 · factmill"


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
        (tmp_path / "graph.html", {"around": "Quillon Labs"}, "no fact about"),
    ):
        with pytest.raises(UsageError, match=message):
            view(None, kb, to, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["<!doctype html><p>Mine"]


def test_hubs_are_chosen_before_dates_and_a_neighbour_cannot_fill_the_page():
    pairs = [("a", "b"), ("x", "y"), *((hub, f"{hub}{n}") for hub in "ab" for n in range(30))]
    pairs += [(f"{hub}{n}", "1994") for hub in "ab" for n in range(30)] + [("a", "1994")]
    rows = [{"head_id": h, "relation": "r", "tail_id": t, "weight": 1, "confidence": 1.0} for h, t in pairs]
    facts, dates = pa.Table.from_pylist(rows), pa.chunked_array([["1994"]])
    assert select(facts, dates, 1).ranks["id"].to_pylist() == ["a", "b"]
    assert len(select(facts, dates, 1000, ["b0"]).facts) == 2 + 15
    assert select(facts, dates, 40).facts == select(pa.Table.from_pylist(rows[::-1]), dates, 40).facts
