import gzip
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import write_deltalake

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings
from factmill.udfs.readers import check_inputs, read_inputs

SETTINGS = load_settings().read
TEXT = "Zoë Marsh was born in Zürich.\r\nShe founded “Acme”.\r\n"
CORPORA = Path(__file__).parents[4] / "shared" / "data" / "corpora"


def found(*inputs):
    return [(row.source, row.id) for row in read_inputs(inputs, SETTINGS)]


@pytest.fixture
def folder(tmp_path):
    read = ["_a.txt", "b [1].txt", "sub/c.txt"]
    for name in [*read, ".hidden", "_SUCCESS", ".git/d.txt", "sub/~$e.docx", "_temporary/f.txt"]:
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).write_text("Ann won.")
    (tmp_path / "docs/sub/loop").symlink_to(tmp_path / "docs")
    (tmp_path / "link").symlink_to(tmp_path / "docs")
    return tmp_path.resolve() / "docs"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_is_unchanged(read, encoding):
    [row] = read("note.txt", TEXT.encode(encoding))
    assert (row.id, row.title, row.text, row.outcome) == ("note.txt", "", TEXT, "document")


@pytest.mark.parametrize(
    "text", ["[1] Ann won.", "Summary, in short: Ann won.", "BZh is no word.", "{Ann} won.", "Text"]
)
def test_prose_is_not_taken_for_another_format(read, text):
    assert [row.text for row in read("note", text)] == [text]


def test_a_source_is_the_same_however_it_is_typed(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    for typed in "docs", "./docs/", "link", "docs/sub/..", f"file:{folder}", folder.as_uri():
        assert found(typed) == [(str(folder), name) for name in ("_a.txt", "b [1].txt", "sub/c.txt")]


def test_files_and_globs(folder):
    assert found(f"{folder}/b [1].txt") == [(f"{folder}/b [1].txt", "b [1].txt")]
    assert found(f"{folder}/../link/*.txt") == [(f"{folder}/*.txt", name) for name in ("_a.txt", "b [1].txt")]
    assert found(f"{folder}/s*/c.txt", f"{folder}/s*/c.txt") == [(f"{folder}/s*/c.txt", "sub/c.txt")]


@pytest.mark.parametrize(("name", "message"), [("missing.txt", "does not exist"), ("*.pdf", "No file matches")])
def test_a_missing_input_is_refused(folder, name, message):
    check_inputs([str(folder), "s3a://bucket/checked-later"])
    with pytest.raises(UsageError, match=message):
        check_inputs([f"{folder}/{name}"])


def test_a_delta_table_gives_its_newest_version(tmp_path):
    for text in "Ann lost.", "Ann won.":
        write_deltalake(tmp_path / "table", pa.table({"Id": [7], "Body": [text]}), mode="overwrite")
    assert [(row.id, row.text) for row in read_inputs([str(tmp_path)], SETTINGS)] == [("7", "Ann won.")]


def test_standard_input_needs_no_heavy_library():
    script = (
        "import sys; from factmill.udfs.readers import read_inputs; from factmill.conf.settings import load_settings;"
        "print([row.id for row in read_inputs(['-'], load_settings().read)], {'pyarrow', 'numpy'} & {*sys.modules})"
    )
    lines = gzip.compress(b'{"id": "d1", "text": "Ann won."}\n')
    assert subprocess.check_output([sys.executable, "-c", script], input=lines).strip() == b"['d1'] set()"


UNREADABLE = {
    "noise.txt": (random.Random(0).randbytes(500), "binary"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "binary"),
    "no-bom.txt": (TEXT.encode("utf-16-le"), "UTF-16"),
    "all.7z": (b"7z\xbc\xaf\x27\x1c", "unpack"),
    "book.xlsx": (b"PK\3\4", "damaged"),
    "old.doc": (b"\xd0\xcf\x11\xe0\xa1\xb1", ".docx"),
    "feed.xml": (b"<rss><item>Ann won.</item></rss>", "not a MediaWiki dump"),
    "cut.parquet": (b"PAR1\x15\4", "damaged"),
    "cut.pdf": (b"%PDF-1.4\n", "damaged"),
    "cut.docx": (b"PK\3\4\x14", "damaged"),
    "cut.txt.gz": (gzip.compress(TEXT.encode())[:-9], "truncated"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_listed_with_its_cause(read, name):
    content, cause = UNREADABLE[name]
    [row] = read(name, content)
    assert row.outcome == "unreadable" and row.file.endswith(name) and cause in row.reason


@pytest.mark.skipif(not CORPORA.is_dir(), reason="needs ../shared/data/corpora")
def test_real_dumps():
    rows = {name: [*read_inputs([str(CORPORA / name)], SETTINGS)] for name in ("wikipedia-xml", "html", "warc")}
    reasons = Counter(row.reason for row in rows["wikipedia-xml"])
    assert reasons.total() == 206 and reasons["a redirect"] + reasons["not an article"] == 100 and reasons[None] >= 105
    assert sum("not English" in (row.reason or "") for row in rows["warc"]) == 2
    for row in (row for folder in rows.values() for row in folder):
        assert row.outcome in ("document", "skipped")
        assert not any(mark in (row.text or "") for mark in ("[[", "<ref", "</", "{|", "[edit]", "Jump to"))
