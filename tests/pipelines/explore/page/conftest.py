"""A graph the size of a few hundred news articles, and a browser in which to use its page."""

import random
import shutil
from functools import cache
from itertools import product

import pytest
from playwright.sync_api import sync_playwright

from factmill.pipelines.explore.view import view
from factmill.pipelines.load import load

FLAGS = ["--no-first-run"]
FLAGS += [f"--disable-{name}" for name in ("gpu", "quic", "background-networking", "component-update", "sync")]
SCREENS = {"laptop": (1366, 768), "narrow": (800, 600), "phone": (390, 720), "landscape": (720, 390)}
TYPES = {"Fjordline Bank": "Organization", "Halden Savings": "Organization", "Tindra Payments": "Organization"}
TYPES |= {"UK": "Place", "Tromsø": "Place", "economist": "Title", "4 March 1961": "Date", "£1.2bn": "Money"}
TYPES |= {'=Quill, "Ink"': "Organization"}


def said(document, head, relation, tail, types=TYPES, **more):
    ends = {"head": head, "head_type": types.get(head, "Person"), "tail": tail, "tail_type": types.get(tail, "Person")}
    sentence = f"Report {document} links {head} to {tail}."
    return {"document": document, "relation": relation, "sentence": sentence, "confidence": 0.95} | ends | more


def crowd():
    """Yield facts about 420 people, of which a few firms and towns have most."""
    chance = random.Random(0)
    stems = [
        "".join(parts)
        for parts in product("Bar Dun Gil Mor Pel Sax Wen".split(), "a e i o u".split(), "lm nd st x".split())
    ]
    people = [f"{first} {stem}son" for first in ("Agnes", "Casper", "Judith") for stem in stems]
    firms, towns = [f"{stem}ia Works" for stem in stems[::2]], [f"{stem}burg" for stem in stems[::3]]
    types = dict.fromkeys(firms, "Organization") | dict.fromkeys(towns, "Place") | {"engineer": "Title"}
    for number, person in enumerate(people):
        for relation, tails, share in (("P108", firms, 0.8), ("P551", towns, 0.6), ("P106", ["engineer"], 0.3)):
            if chance.random() < share:
                tail = tails[int(len(tails) * chance.random() ** 3)]
                yield said(f"c{number}", person, relation, tail, types, confidence=chance.uniform(0.8, 1))


def story():
    bank, chief = "Fjordline Bank", {"role": "chief executive"}
    for number in range(16):
        url = {0: "javascript:alert(1)", 1: "file:///report"}.get(number, f"https://news.example.org/{number}")
        yield said(f"w{number}", bank, "P159", "Tromsø", url=url, title=f"Wire {number}", document_date="2021-05-04")
    yield said("a", bank, "P169", "Hanne Vik", qualifiers=chief | {"start": "2009", "end": "March 2016"})
    yield said("a", bank, "P169", "Niall O'Rourke", qualifiers=chief | {"start": "2016-04-01"}, confidence=0.897)
    yield said("a", bank, "P2139", "£1.2bn", qualifiers={"date": "2021"})
    yield said("a", bank, "acquired", "Halden Savings", status="uncertain")
    yield said("a", bank, "operatesIn", "UK", confidence=0.85)
    yield said("b", bank, "operatesIn", "UK", status="negated")
    yield said("b", "Hanne Vik", "P106", "economist")
    yield said("b", "Hanne Vik", "P569", "4 March 1961")
    yield said("b", "Oskar Lindqvist", "P106", "economist")
    yield said("c", "Hanne Vik", "P108", '=Quill, "Ink"')
    yield said("d", "Hanna Wick", "P551", "Tromsø")


@pytest.fixture(scope="session")
def news(spark, write_jsonl, tmp_path_factory):
    """Its second version adds one fact with a new entity, and a document to another."""
    folder = tmp_path_factory.mktemp("news")
    deal = said("e", "Fjordline Bank", "acquired", "Tindra Payments", qualifiers={"date": "2022", "amount": "£45m"})
    for number, records in enumerate([[*crowd(), *story()], [deal, said("e", "Hanne Vik", "P106", "economist")]]):
        load(spark, write_jsonl(folder / f"{number}.jsonl", records), folder / "kb", source="wire")
    return folder / "kb"


@pytest.fixture(scope="session")
def news_page(news):
    view(None, news, news.with_name("news.html"), since=1)
    return news.with_name("news.html")


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="package")
def windows(browser):
    """Return a function that gives the one window of each screen, and the list of what goes wrong in any."""
    problems = []

    @cache
    def window(screen):
        viewport = dict(zip(("width", "height"), SCREENS[screen], strict=True))
        touch = dict.fromkeys(("has_touch", "is_mobile"), screen in ("phone", "landscape"))
        page = browser.new_page(offline=True, reduced_motion="reduce", viewport=viewport, **touch)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        return page

    return window, problems


@pytest.fixture
def open_page(windows, news_page):
    """Return a function that opens a page, which may neither fail nor ask for anything."""
    window, problems = windows
    problems.clear()

    def open_one(screen="laptop", address=None):
        page = window(screen)
        page.goto(address or f"{news_page.as_uri()}#overview")  # A page that is open already is not laid out again.
        page.wait_for_selector("body[data-settled]")
        page.evaluate("localStorage.clear(), loadCorrections(), byId('filters').hidePopover(), arrive()")
        return page

    yield open_one
    assert not problems


@pytest.fixture(params=["laptop", "phone"])
def page(open_page, request):
    return open_page(request.param)


@pytest.fixture(scope="session")
def search():
    def open_entity(page, name):
        page.get_by_label("Search entities").fill(name)
        page.keyboard.press("Enter")

    return open_entity
