import shlex
import shutil

from playwright.sync_api import expect

from factmill import show
from factmill.jobs.cli import main
from factmill.jobs.common import building
from factmill.pipelines.explore.view import view


def facts_of(kb, name):
    (entity,) = show(None, kb, name)
    return {(fact["relation_label"], fact["tail"]): fact["documents"] for fact in entity["facts"]}


def test_marks_survive_a_reload_and_can_be_undone(open_page, search):
    search(page := open_page("phone"), "Hanna Wick")
    page.locator(".evidence").click()
    page.get_by_role("button", name="Mark as wrong").click()
    page.reload()
    page.get_by_role("link", name="Corrections 1").click()
    expect(page.locator("del")).to_have_text("Hanna Wick residence Tromsø")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#corrections")).to_have_text("Corrections")


def test_the_downloaded_rows_apply_through_the_command_shown(open_page, search, spark, news, tmp_path, monkeypatch):
    page = open_page()
    for name in ("4 March 1961", "Quill"):
        search(page, name)
        page.locator(".evidence").click()
        page.get_by_role("button", name="Mark as wrong").click()
    search(page, "Hanna Wick")
    page.get_by_role("button", name="Same as…").click()
    page.keyboard.type("Hanne Vik\n")
    page.locator("#corrections").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    started.value.save_as(file := tmp_path / started.value.suggested_filename)
    assert '''drop,Hanne Vik,employer,"'=Quill, ""Ink""",\n''' in file.read_text("utf-8")

    kb = shutil.copytree(news, tmp_path / "kb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(building, "session_for", lambda *_: spark)
    assert main(shlex.split(page.locator("pre").inner_text())[1:]) == 0
    assert facts_of(kb, "Hanna Wick").keys() == {
        ("title", "economist"),
        ("chief executive officer", "Hanne Vik"),
        ("residence", "Tromsø"),
    }

    view(None, kb, tmp_path / "after.html")
    assert "Quill" not in (tmp_path / "after.html").read_text()
