import gzip
import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings
from factmill.pipelines.inputs import corpus
from factmill.pipelines.inputs.corpus import list_files, read_corpus, source_of
from factmill.udfs.readers import InputFile, pieces, read_inputs

SETTINGS = load_settings().read
LINES = "\n".join(json.dumps({"id": n, "text": f"Zoë won the race {n * 7919} times."}) for n in range(3000)).encode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus").resolve()
    (root / "sub [1]").mkdir()
    (root / "_first.txt").write_text("Ann won.")
    (root / "empty.txt").touch()
    (root / "_SUCCESS").touch()
    (root / "sub [1]" / "a {b} 100%.html").write_text("<p>Bo was born in Tartu.</p>")
    (root / "lines.jsonl").write_bytes(LINES + b"\nbroken")
    (root / "cut.jsonl.gz").write_bytes(gzip.compress(LINES)[:-99])
    (root / "noise.bin").write_bytes(bytes(range(256)) * 999)
    pq.write_table(pa.table({"id": ["p"], "text": ["Cy won."]}), root / "table.parquet")
    return root


@pytest.fixture(scope="module")
def url(spark, folder):
    """The folder on a Hadoop file system that Python cannot open."""
    spark.sparkContext._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.corpus.link./docs", folder.as_uri())
    return "viewfs://corpus/docs"


def test_local_and_hadoop_inputs_give_the_rows_of_the_plain_readers(spark, folder, url):
    found = read_corpus(spark, [str(folder), f"{url}/"], SETTINGS)
    local = [*read_inputs([str(folder)], SETTINGS)]
    remote = [row._replace(source=url, file=row.file.replace(str(folder), url)) for row in local]
    assert found.sources == [str(folder), url] == [source_of(spark, typed) for typed in (f"{folder}/.", f"{url}/")]
    assert Counter(map(tuple, found.rows.collect())) == Counter(local + remote)
    assert {row.outcome for row in local} == {"document", "skipped", "rejected", "unreadable"}


def test_a_hadoop_file_that_vanishes_is_unreadable(spark, folder, url):
    (folder / "gone.md").write_text("Ann won.")
    rows = read_corpus(spark, [f"{url}/gone.md", f"{url}/_first.txt"], SETTINGS, "notes").rows
    (folder / "gone.md").unlink()
    assert sorted((row.source, row.outcome) for row in rows.collect()) == [
        ("notes", "document"),
        ("notes", "unreadable"),
    ]


def test_listing(spark, folder, url):
    for root in folder, url:
        assert [file.name for file in list_files(spark, [f"{root}/*.txt"])] == ["_first.txt", "empty.txt"]
        assert [file.name for file in list_files(spark, [f"{root}/sub [1]"])] == ["a {b} 100%.html"]
    assert not any("sub" in file.name for file in list_files(spark, [str(folder)], exclude=f"file:{folder}/sub [1]"))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("viewfs://corpus/docs/missing", "does not exist"),
        ("unknown://bucket/docs", "No FileSystem for scheme"),
        ("unknown://user:secret@bucket/docs", "holds a password"),
        ("-", "standard input"),
    ],
)
def test_refusals(spark, url, typed, message):
    with pytest.raises(UsageError, match=message) as refusal:
        list_files(spark, [typed])
    assert "secret" not in str(refusal.value)


def test_delta_tables(spark, tmp_path):
    for text in "Ann lost.", "Ann won.":
        write_deltalake(tmp_path / "news", pa.table({"Id": [7], "Body": [text], "n": [1]}), mode="overwrite")
    write_deltalake(tmp_path / "numbers", pa.table({"n": [1]}))
    rows = read_corpus(spark, [str(tmp_path)], SETTINGS).rows.collect()
    assert [(row.id, row.text, row.outcome) for row in rows] == [
        ("7", "Ann won.", "document"),
        (None, None, "unreadable"),
    ]
    assert "among the columns n" in rows[1].reason


def test_an_empty_folder_has_a_source_and_no_rows(spark, tmp_path):
    found = read_corpus(spark, [str(tmp_path)], SETTINGS, "nightly")
    assert (found.sources, found.rows.collect()) == (["nightly"], [])


def test_one_big_gzip_file_is_cleaned_on_every_core(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "_LARGE", 0)
    (tmp_path / "big.jsonl.gz").write_bytes(gzip.compress(LINES))
    rows = read_corpus(spark, [str(tmp_path)], SETTINGS).rows.where("outcome = 'document'")
    tasks = Counter(task for (task,) in rows.select(F.spark_partition_id()).collect())
    assert tasks == {0: 1500, 1: 1500}


def test_a_large_file_is_read_in_pieces_on_any_file_system(spark, folder, url, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE", 20_000)
    monkeypatch.setattr(corpus, "_TASK", 50_000)
    rows = read_corpus(spark, [str(folder / "lines.jsonl"), f"{url}/lines.jsonl"], SETTINGS).rows
    found = rows.select("id", "text", F.spark_partition_id()).collect()
    whole = [(row.id, row.text) for row in read_inputs([str(folder / "lines.jsonl")], SETTINGS)]
    assert Counter(row[:2] for row in found) == Counter(whole * 2)
    assert len({row[2] for row in found}) > 8


def test_tiny_files_share_a_few_even_tasks():
    files = [InputFile("s", f"/{n}.txt", f"{n}.txt", 200) for n in range(20_000)]
    assert [*map(len, corpus._share(files, cores=4))] == [5_000] * 4
    assert len(corpus._share(files[:10], cores=4)) == 1
