"""The picture, at the sizes of laptops and phones."""

import pytest
from playwright.sync_api import expect

from factmill.pipelines.explore.view import view

#: The labels once the next frame is drawn, in pixels of the window.
LABELS = """async () => {
    await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
    const origin = canvas.getBoundingClientRect();
    return scene.labels.map(({ item, text, x, y, w, h }) => (
        { text, name: item.name ?? inWords(item), x: origin.x + x, y: origin.y + y, w, h }
    ));
}"""


def press(page, x, y):
    (page.touchscreen.tap if page.evaluate("navigator.maxTouchPoints") else page.mouse.click)(x, y)


def click_every_label(page):
    labels, address = page.evaluate(LABELS), page.url
    for number, label in enumerate(labels):
        off_centre = (number % 3 - 1) * 0.8
        press(page, label["x"] + off_centre * label["w"], label["y"] + off_centre * label["h"])
        assert page.title().startswith(f"{label['name']} · ")
        assert label["text"].removesuffix("…") in label["name"]
        if page.url != address:
            page.go_back()
        assert page.evaluate(LABELS) == [pytest.approx(each) for each in labels]
    return labels


def test_every_label_opens_what_it_names(page):
    assert page.evaluate("facts.length") > 675
    assert len(click_every_label(page)) > (50 if page.viewport_size["width"] > 1000 else 12)


def test_so_does_every_label_around_an_entity(open_page, search):
    search(page := open_page("phone"), "Fjordline Bank")
    assert "Fjordline Bank" in [label["name"] for label in click_every_label(page)]


@pytest.mark.parametrize("screen", ["narrow", "phone", "landscape"])
def test_a_small_screen_has_the_main_labels_and_room_to_read(open_page, search, screen):
    page = open_page(screen)
    width, height = page.viewport_size.values()
    main = page.evaluate("ranking.slice(0, 5).map((entity) => entity.name)")
    assert {label["name"] for label in page.evaluate(LABELS)} >= set(main)
    search(page, "engineer")
    page.locator("#panel summary").click()
    page.locator("#panel .row").last.scroll_into_view_if_needed()
    panel = page.locator("aside").bounding_box()
    assert panel["width"] >= 340 and min(panel["y"] + panel["height"], height) - max(panel["y"], 0) >= height - 60
    page.get_by_role("button", name="Filters").click()
    expect(page.locator("#filters")).to_be_in_viewport(ratio=1)
    page.get_by_label("Search entities").fill("a")
    expect(page.get_by_role("listbox")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_line_opens_its_sentences_and_markup_stays_text(open_page, kb, tmp_path, search, markup):
    view(None, kb, tmp_path / "graph.html")
    page = open_page("narrow", (tmp_path / "graph.html").as_uri())
    search(page, "velling")
    point = page.evaluate("""onScreen(along(links.find((link) => link.relation.id === "P19"), 0.5))""")
    page.locator("canvas").click(position=point)
    expect(page.locator("blockquote").first).to_have_text(
        "Marta Velling was born in Tartu.wire0Wrong herewire1Wrong here"
    )
    expect(page.locator("mark.head")).to_have_text(["Marta Velling", "she"])
    expect(page.locator("mark.tail")).to_have_text(["Tartu", "Tartu"])
    search(page, "onerror")
    page.locator(".evidence").click()
    assert page.locator("blockquote").text_content().startswith(f"{markup} and Norvane Materials")
    assert page.locator("img").count() == 0
    assert page.title().endswith("kb, version 1 · factmill")
