"""Take the manual's pictures of the page, from the examples. The page's first choice of font is Inter."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from explore import FLAGS
from playwright.sync_api import sync_playwright

import factmill

ROOT = Path(__file__).parents[1]


def take_pictures(folder: Path) -> None:
    factmill.view(None, folder / "kb", folder / "first.html", version=1)
    factmill.view(None, folder / "kb", folder / "last.html", since=2)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1300, "height": 780}, reduced_motion="reduce", offline=True)

        def open_entity(file: str, name: str) -> None:
            page.goto((folder / file).as_uri())
            page.wait_for_selector("body[data-settled]")
            page.keyboard.type(f"/{name}\n")

        def take(name: str) -> None:
            page.wait_for_timeout(500)
            page.screenshot(path=ROOT / "docs" / name)

        open_entity("first.html", "Marta Velling")
        page.get_by_role("button", name="Connect to…").click()
        page.keyboard.type("Imogen Thackeray\n")
        page.get_by_role("button", name="Fit").dispatch_event("click")
        take("view.png")
        page.set_viewport_size({"width": 1000, "height": 580})
        open_entity("last.html", "Fjordline Bank")
        take("profile.png")


def main() -> None:
    spark = factmill.start_spark()
    with TemporaryDirectory() as scratch:
        factmill.extract(spark, str(ROOT / "examples/documents"), Path(scratch, "kb"))
        for night in sorted(ROOT.glob("examples/news/records/*")):
            factmill.load(spark, str(night), Path(scratch, "kb"), source="wire")
        take_pictures(Path(scratch))


if __name__ == "__main__":
    main()
