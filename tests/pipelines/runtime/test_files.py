import os
import time

import pytest

from factmill.pipelines.runtime import files, systems
from factmill.pipelines.runtime.hadoop import list_remote
from factmill.pipelines.runtime.systems import Hadoop, LocalDisk
from factmill.udfs.readers.inputs import list_local


@pytest.fixture(params=["local", "hadoop"])
def system(request, spark, monkeypatch):
    """Each implementation on the same local folder."""
    chosen = LocalDisk() if request.param == "local" else Hadoop(spark)
    monkeypatch.setattr(files, "system_of", lambda *_: chosen)


def test_both_file_systems_do_the_same(system, spark, tmp_path):
    a, b, c = (f"file:{tmp_path}/new/{name}" for name in "abc")
    files.write_bytes(spark, a, b"one")
    with pytest.raises(FileExistsError):
        files.write_bytes(spark, a, b"two")
    files.concatenate(spark, b, b"<", [a], b">")
    files.write_bytes(spark, c, b"old")
    files.replace(spark, b, c)
    files.delete(spark, a)
    assert files.list_names(spark, f"file:{tmp_path}/new") == ["c"]
    assert (files.read_bytes(spark, c), files.read_bytes(spark, c, 1, 2)) == (b"<one>", b"on")
    assert (files.file_size(spark, c), files.file_size(spark, f"file:{tmp_path}")) == (5, None)
    assert (files.exists(spark, b), files.list_names(spark, b)) == (False, [])


def test_a_folder_is_as_old_as_its_newest_file(system, spark, tmp_path):
    """The folders here were changed just now, as S3 says of all."""
    (tmp_path / "inner").mkdir()
    then = int(time.time()) - 200_000
    for name, changed in (("a", then - 50), ("inner/b", then)):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (changed, changed))
    assert files.modified(spark, f"file:{tmp_path}") == then


def test_a_folder_may_go_between_being_named_and_being_listed(spark, tmp_path, monkeypatch):
    """Some S3 servers clear away the empty folders that Spark's writes leave, seconds later."""
    (tmp_path / "_temporary").mkdir()
    (tmp_path / "part").write_text("rows")

    def cleared_on_the_way(spark, path):
        if path.endswith("_temporary"):
            (tmp_path / "_temporary").rmdir()
        return files.hadoop_path(spark, path)

    monkeypatch.setattr(systems, "hadoop_path", cleared_on_the_way)
    monkeypatch.setattr(Hadoop, "exists", lambda *_: True)
    assert Hadoop(spark).list_sizes(f"file:{tmp_path}") == {"part": 4}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("tree")
    for name in ("a.txt", "10:30.txt", "x/b.txt", "x/b.csv", "x/y:z/c.txt", "x/.hidden/d.txt", "w/_SUCCESS"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return root


@pytest.mark.parametrize("pattern", ["*.txt", "**/*.txt", "x/**", "*/b.*", "**/y:z/?.txt", "[!x]*.txt"])
def test_a_pattern_means_on_a_url_what_it_does_on_a_local_disk(spark, tree, pattern):
    remote, local = list_remote(spark, f"file:{tree}/{pattern}", None)[1], list_local(f"{tree}/{pattern}")[1]
    assert [file[2:4] for file in remote] == [file[2:4] for file in local] != []


def test_hadoops_braces(spark, tree):
    assert [file.name for file in list_remote(spark, f"file:{tree}/{{a,x/b}}.txt", None)[1]] == ["a.txt", "x/b.txt"]
