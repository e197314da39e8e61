import pytest

from factmill.conf.disk import cache_folder, check_writable, drafting
from factmill.conf.errors import UsageError


def test_the_cache_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_folder() == tmp_path / "factmill"


def test_a_file_appears_whole_or_not_at_all(tmp_path):
    path = tmp_path / "new" / "file"
    with drafting(path) as draft:
        draft.write_text("first")
    with pytest.raises(MemoryError), drafting(path) as draft:
        draft.write_text("sec")
        raise MemoryError
    assert ([*path.parent.iterdir()], path.read_text()) == ([path], "first")


def test_a_folder_gives_way_to_one_that_was_finished_first(tmp_path):
    with drafting(tmp_path / "folder") as slow, drafting(tmp_path / "folder") as quick:
        for draft, name in ((slow, "slow"), (quick, "quick")):
            (draft / name).mkdir(parents=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["folder", "quick"]


def test_nothing_can_be_written_under_a_file(tmp_path):
    check_writable(tmp_path / "a" / "b")
    (tmp_path / "a").touch()
    with pytest.raises(UsageError, match="a is not a folder that you may write to"):
        check_writable(tmp_path / "a" / "b")
