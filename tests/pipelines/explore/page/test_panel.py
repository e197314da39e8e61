"""Searching, reading, filtering and moving about."""

import json
from datetime import date, timedelta
from itertools import pairwise, product

from playwright.sync_api import expect

from factmill import path
from factmill.models.resolution.qualifiers import holds

BANK = "Fjordline Bank"


def link(page, name):
    return page.locator("#panel").get_by_role("link", name=name, exact=True).first


def test_back_a_reload_and_the_address_lead_to_where_one_was(page, open_page, search):
    search(page, "engineer")
    page.locator("#panel summary").click()
    (last := page.locator("#panel .name").last).click()
    neighbour = page.locator("h2").inner_text()
    page.go_back()
    expect(page.locator("h2")).to_have_text("engineer")
    expect(last).to_be_in_viewport()
    expect(last).to_be_focused()
    page.go_forward()
    page.get_by_role("button", name="Filters").click()
    page.locator("#confidence").fill("90")
    page.reload()
    for each in (page, open_page("narrow", page.url)):
        expect(each.locator("h2")).to_have_text(neighbour)
        expect(each.locator("#confidence")).to_have_value("90")
    page.goto(f"{page.url.partition('#')[0]}#entity=gone&as-of=never&confidence=x")
    expect(page.locator(".notice")).to_have_text("What this address names is not on this page.")
    expect(page.locator("#filtered")).to_be_hidden()


def test_a_profile_has_attributes_periods_sums_doubts_and_what_is_new(page, search):
    search(page, "hanne vik")
    expect(page.locator("dl")).to_have_text("titleeconomistmore evidencedate of birth4 March 1961")
    assert not page.evaluate("nodes.some((node) => ['Title', 'Date', 'Money'].includes(node.type))")
    link(page, BANK).click()
    expect(page.locator("dl")).to_have_text("revenue£1.2bn2021")
    expect(page.locator("h4").first).to_have_text("chief executive officer2")
    expect(page.locator("#panel .row")).to_contain_text(
        [
            "Niall O'Rourkechief executive, from 2016-04-01",
            "Hanne Viknot currentchief executive, 2009 to 2016-03",
            "Tindra Paymentsnew2022, GBP 45,000,000",
            "UKalso denied",
            "Fjordline Bank acquired Halden Savingsuncertain",
        ]
    )
    page.get_by_label("As of").fill("2012-06-30")
    expect(page.locator("#panel .name")).to_have_text(["Tromsø", "Hanne Vik", "UK"])
    page.get_by_role("link", name="Overview").click()
    page.locator("#reset").click()
    page.get_by_role("button", name="Show only these").click()
    expect(page.locator("#panel .row")).to_contain_text(
        [f"{BANK} acquired Tindra Payments", BANK, "Tindra Paymentsnew"]
    )
    expect(page.locator("#panel .row")).to_have_count(3)


def test_a_fact_has_all_its_documents_and_only_web_addresses_are_links(page, search):
    search(page, BANK)
    page.get_by_text("16 documents").click()
    expect(page.locator("cite")).to_have_count(16)
    addresses = page.locator("cite a").evaluate_all("(links) => links.map((link) => link.href)")
    assert set(addresses) == {f"https://news.example.org/{number}" for number in range(2, 16)}


def test_lists_counts_and_the_ranking_follow_the_filters(page, search):
    first = page.locator("#panel a.row:has(.dot)").first
    expect(first).to_contain_text("Works")
    before = first.inner_text()
    page.get_by_role("button", name="Filters").click()
    page.locator("#filters").get_by_label("employer").uncheck()
    expect(first).to_contain_text("burg")
    residents, left = first.inner_text(), page.locator("#filters label", has_text="residence").inner_text()
    page.locator("#confidence").fill("90")
    assert first.inner_text() != residents
    assert page.locator("#filters label", has_text="residence").inner_text() != left
    page.keyboard.press("Escape")
    search(page, "Niall")
    page.locator(".evidence").click()
    expect(page.locator(".note").first).to_have_text("Weight 1, 1 document, confidence 0.90")
    expect(page.locator(".notice")).to_have_count(0)
    page.locator("#types").get_by_label("Person").uncheck()
    link(page, "Niall O'Rourke").click()
    expect(page.locator(".notice")).to_contain_text("The filters hide all of its facts.")
    page.locator(".notice button").click()
    expect(page.locator("#panel .name")).to_have_text([BANK])
    page.keyboard.press("Escape")
    assert first.inner_text() == before and page.url.endswith("#overview")


def test_search_finds_what_show_finds_or_suggests(page, search):
    wanted = {"O’Rourke": "Niall O'Rourke", "U.K.": "UK", "Vik, Hanne": "Hanne Vik", "tromso": "Tromsø"}
    for typed, name in (wanted | {"Fjordlien Bank": BANK, "lindquist": "Oskar Lindqvist"}).items():
        search(page, typed)
        expect(page.locator("h2")).to_have_text(name)
    for typed in ("", "?", "zzqq"):
        search(page, typed)
        expect(page.locator("h2")).to_have_text("Oskar Lindqvist")
    expect(page.get_by_role("listbox")).to_have_text("No entity on this page has that name.")


def test_the_keyboard_alone_will_do(open_page):
    page = open_page()
    page.keyboard.type("/hann")
    expect(page.get_by_role("option")).to_contain_text(["Hanne Vik", "Hanna Wick"])
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h2:focus")).to_have_text("Hanna Wick")
    for key in ("ArrowDown", "ArrowDown", "Tab", "ArrowDown", "Enter", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("button:focus")).to_have_text("Marked as wrong")
    page.go_back()
    expect(page.locator("a:focus")).to_have_text("1 document")


def test_two_entities_are_connected_by_a_chain_or_by_none(page, search):
    search(page, "Hanna Wick")
    page.get_by_role("button", name="Connect to…").click()
    page.keyboard.type("rourke\n")
    expect(page.locator(".chain strong")).to_have_text(["Hanna Wick", "Tromsø", BANK, "Niall O'Rourke"])
    expect(page.locator(".chain blockquote").first).to_contain_text("Report d links Hanna Wick to Tromsø.")
    page.get_by_role("button", name="Connect to another…").click()
    page.keyboard.type("oskar\n")  # He only shares a title with someone on that chain.
    expect(page.locator("#panel")).to_contain_text("No chain of facts joins them.")


def test_the_page_has_the_rules_of_path_and_of_as_of(open_page, news):
    page = open_page()
    tolls = "(chains) => chains.map((ids) => ids.slice(1, -1).reduce((sum, id) => sum + tollOf(entityById.get(id)), 0))"
    ids = page.evaluate("ranking.filter((_, rank) => rank % 40 === 0).map((entity) => entity.id)")
    lengths = set()
    for start, end in pairwise(ids):
        ours = [[entity["id"] for entity in chain["entities"]] for chain in path(None, news, start, end, chains=1)]
        ask = "(ids) => bestChains(...ids.map((id) => entityById.get(id)), 1).map((chain) => chain.map(({ id }) => id))"
        assert page.evaluate(tolls, page.evaluate(ask, [start, end])) == page.evaluate(tolls, ours)
        lengths.update(map(len, ours))
    assert len(lengths) > 2

    dates = [None, "2015", "2016", "2016-02", "2016-02-29", "2016-12-31", "-0043-03-15"]
    days = [date(year, month, 1) - timedelta(back) for year in (2016, 2017) for month in (1, 2, 3) for back in range(3)]
    cases = list(product(dates, dates, (True, False), days))
    ask = "(cases) => JSON.parse(cases).map(([begins, ends, former, day]) => holds({ begins, ends, former }, day))"
    expected = [holds({"start": start, "end": end, "former": former}, day) for start, end, former, day in cases]
    assert page.evaluate(ask, json.dumps(cases, default=str)) == expected
