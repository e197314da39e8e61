import os
from pathlib import Path

import pytest

from factmill.pipelines.inputs.places import Place, name_sources
from factmill.udfs.readers.inputs import list_local, local_place


@pytest.fixture
def place(tmp_path, monkeypatch):
    """Return the place of an input that is typed in a folder, for the knowledge base `kb` beside those folders."""
    for name in ("jan", "feb"):
        (tmp_path / name / "docs").mkdir(parents=True)
    (tmp_path / "current").symlink_to("feb")

    def find(typed, folder="."):
        monkeypatch.chdir(tmp_path / folder)
        monkeypatch.setenv("PWD", str(tmp_path / folder))
        return Place(local_place(typed), typed, os.path.relpath(local_place(typed), tmp_path / "kb"))

    return find


def source_of(now, earlier, source="s"):
    return name_sources([now], [source], {earlier: source} if earlier else {})[now]


def test_a_place_keeps_its_links(place, tmp_path):
    spellings = [place("current/docs"), place("./docs/", "current"), place(f"file://{tmp_path}/current/docs")]
    assert {found.path for found in spellings} == {str(tmp_path / "current" / "docs")}
    assert place("../jan/d*", "current").path == str(tmp_path / "jan" / "d*")


def test_one_name_in_two_folders_is_two_sources_until_the_first_has_gone(place):
    january, february = place("docs", "jan"), place("docs", "feb")
    assert source_of(february, january) == february.path
    Path(january.path).rmdir()
    assert source_of(february, january) == "s"


def test_a_link_and_its_target_are_one_source(place):
    link, target = place("current"), place("feb")
    assert set(name_sources([link, target], [], {}).values()) == {link.path}
    assert source_of(target, None, link.path) == link.path


def test_a_source_that_format_1_named_by_its_target_continues(place):
    link = place("current")
    assert source_of(link, None, place("feb").path) == place("feb").path
    switched_from = place("jan").path
    assert source_of(link, Place(switched_from, "current", None), switched_from) == switched_from
    other = place("docs", "feb")
    assert source_of(other, Place(f"{switched_from}/docs", "docs", None), f"{switched_from}/docs") == other.path


@pytest.mark.parametrize("pattern", ["*/docs/*.txt", "**/*.txt"])
def test_a_glob_lists_a_linked_folder_that_is_away_so_that_it_is_found_unreadable(tmp_path, pattern):
    (tmp_path / "here" / "docs").mkdir(parents=True)
    (tmp_path / "here" / "docs" / "a.txt").touch()
    (tmp_path / "here" / "docs" / "a.png").touch()
    (tmp_path / "away").symlink_to("nowhere")
    assert [file.name for file in list_local(f"{tmp_path}/{pattern}")[1]] == ["away", "here/docs/a.txt"]
