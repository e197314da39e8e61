import gzip
import io
import tarfile
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook
from openpyxl.xml.constants import SHARED_STRINGS

from factmill.udfs.readers import read_table


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: gzip.compress(tarred(files))])
def test_an_archive_is_read_as_a_folder(read, pack):
    files = {
        "./password/a.txt": b"Ann won.",
        "__MACOSX/._a.txt": b"\0\5\0\0",
        "cut.pdf": b"%PDF-1.4",
        "b.jsonl.gz": gzip.compress(b'{"id": 7, "text": "Bo won."}'),
        "in.zip": zipped({"../c.txt": "Cy won."}),
        "d.xlsx": workbook(News=[["id", "text"], ["d", "Di won."]]),
    }
    assert [(row.position, row.id, row.text or row.outcome) for row in read("all", pack(files))] == [
        ("password/a.txt", "all/password/a.txt", "Ann won."),
        ("cut.pdf", None, "unreadable"),
        ("b.jsonl.gz, line 1", "7", "Bo won."),
        ("in.zip, ../c.txt", "all/in.zip/../c.txt", "Cy won."),
        ("d.xlsx, sheet News, row 2", "d", "Di won."),
    ]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_the_limits_of_an_archive(read, pack):
    large = pack({"a.txt": b"Ann won. " * 70_000})
    *_, last = read("all", zipped({"1": large, "2": large, "3": large}), max_archive_mb=1)
    assert last.outcome == "unreadable" and "read.max_archive_mb" in last.reason
    nested = pack({"a": pack({"b": pack({"c.txt": b"Ann won."})})})
    assert read("all", nested)[0].text == "Ann won."
    assert "nested more than 3 deep" in read("all", pack({"d": nested}))[0].reason


@pytest.mark.parametrize("end", [1024, 1100, 1540])
def test_a_tar_that_is_cut_short_says_so(read, end):
    first, *_, last = read("a.tar", tarred({"a.txt": b"Ann won.", "b.txt": b"Bo won."})[:end])
    assert (first.text, last.outcome) == ("Ann won.", "unreadable")


def test_a_workbook(read):
    news = [
        ["Exported on Friday"],
        [],
        ["ID", "Date", "Text"],
        [1, datetime(2020, 4, 3), "Ann won."],
        [],
        [2.0, None, "Bo won."],
    ]
    rows = read("a.xlsx", workbook(Sums=[["year", "sum"], [1, 2]], News=news, Old=[["text"], ["Cy won."]]))
    assert [(row.id, row.date, row.text) for row in rows[:2]] == [
        ("1", "2020-04-03", "Ann won."),
        ("2", None, "Bo won."),
    ]
    assert [(row.position, row.outcome) for row in rows[2:]] == [("sheet Sums", "skipped"), ("sheet Old", "skipped")]
    [row] = read("a.xlsx", workbook(Sums=[["year", "sum"], [1, 2]]))
    assert row.outcome == "unreadable" and "--text-column" in row.reason


def test_texts_that_are_stored_apart_from_their_cells_as_excel_does(read):
    book = ZipFile(io.BytesIO(workbook(News=[["text"], [1], [0], [1]])))
    parts = {name: book.read(name).replace(b't="n"', b't="s"') for name in book.namelist()}
    runs = ("", "Bo won in "), ("<strike/>", "Oslo"), ("", "Riga"), ('<vertAlign val="superscript"/>', "1"), ("", ".")
    rich = "".join(f"<r><rPr>{look}</rPr><t>{text}</t></r>" for look, text in runs)
    parts["xl/sharedStrings.xml"] = f"<sst><si>{rich}</si><si><t>Zoë won._x000D_</t><rPh><t>Zo</t></rPh></si></sst>"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].decode().replace("</Types>", listed)
    assert [row.text for row in read("a.xlsx", zipped(parts))] == ["Zoë won.\r", "Bo won in Riga.", "Zoë won.\r"]


def test_a_workbook_as_a_table(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook(Facts=[["Head", "Tail"], ["Acme", 1990]]))
    assert [*read_table(tmp_path / "a.xlsx", ["head", "tail"])] == [{"head": "Acme", "tail": "1990"}]
