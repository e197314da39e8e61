import bz2
import csv
import gzip
import io
import json
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.conf.errors import UsageError
from factmill.udfs.readers import read_table

DOCUMENTS = [
    ("1", "Zoë", 'Zoë Marsh was born in Zürich, and said "hello"; then she left.'),
    ("2", "Acme", " Acme was founded in 1990.\r\n\nIt is in Tartu. "),
]
RECORDS = [{"id": int(id), "title": title, "text": text} for id, title, text in DOCUMENTS]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(header=("id", "title", "text"), rows=DOCUMENTS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def parquet(records):
    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), data)
    return data.getvalue()


def documents(rows):
    return [(row.id, row.title, row.text) for row in rows if row.outcome == "document"]


def problems(rows):
    return [(row.position, row.outcome) for row in rows if row.outcome != "document"]


SAVED = {
    "clean.jsonl": LINES,
    "no-extension": LINES,
    "lines.json": LINES,
    "lines.txt": LINES,
    "crlf.jsonl": LINES.replace("\n", "\r\n\r\n"),
    "bom.jsonl": LINES.encode("utf-8-sig"),
    "utf16.jsonl": LINES.encode("utf-16"),
    "cp1252.jsonl": LINES.encode("cp1252"),
    "a.jsonl.gz": gzip.compress(LINES.encode()),
    "a.JSONL.BZ2": bz2.compress(LINES.encode()),
    "a.jsonl.xz": lzma.compress(LINES.encode()),
    "a.jsonl.zst": pa.compress(LINES.encode(), "zstd", asbytes=True),
    "members.gz": b"".join(gzip.compress(line) for line in LINES.encode().splitlines(keepends=True)),
    "not-compressed.jsonl.gz": LINES,
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"count": 2, "articles": RECORDS}, indent=2),
    "clean.csv": table(),
    "part-00000": table(),
    "_[odd] name.csv": table(),
    "bom.csv": table().encode("utf-8-sig"),
    "cp1252.csv": table().encode("cp1252"),
    "semicolons.csv": table(delimiter=";"),
    "separator-line.csv": "sep=;\r\n" + table(delimiter=";"),
    "titled.csv": "News, as exported\r\nText,,\r\n,,\r\n" + table() + ",,\r\n\r\n",
    "upper.csv": table(header=(" Doc ID", "HEADLINE", "Body ")),
    "concatenated.csv": table(rows=DOCUMENTS[:1]) + table(rows=DOCUMENTS[1:]),
    "spark.csv": table().replace('""', '\\"'),
    "tabs.tsv.gz": gzip.compress(table(delimiter="\t").encode()),
    "excel-unicode.txt": table(delimiter="\t").encode("utf-16"),
    "a.parquet": parquet(RECORDS),
    "a.parquet.gz": gzip.compress(parquet([{**record, "id": float(record["id"])} for record in RECORDS])),
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms_give_the_clean_documents(read, name):
    rows = read(name, SAVED[name])
    assert (documents(rows), problems(rows)) == (DOCUMENTS, [])


TEXTS = st.lists(st.text(st.sampled_from('ab é€😀\r\n\t,;|"\\\u2028'), min_size=1).filter(str.strip), min_size=1)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16"]))
def test_text_arrives_unchanged(read, texts, separator, encoding):
    lines = "\n".join(json.dumps({"text": text}, ensure_ascii=False) for text in texts)
    cells = table(("id", "text"), enumerate(texts), delimiter=separator)
    for name, content in ("any.jsonl", lines), ("any.csv", cells):
        assert [row.text for row in read(name, content.encode(encoding), english_only=False)] == texts


def test_a_table_of_one_column(read):
    assert [row.text for row in read("one.csv", 'text\n"Ann won, twice."\nBo lost; he left.\n')] == [
        "Ann won, twice.",
        "Bo lost; he left.",
    ]


def test_unquoted_tsv_keeps_its_quotes(read):
    rows = read("raw.tsv", 'id\ttext\n1\t"Hello," said Ann.\n2\t"Never closed\n3\tBo won.\n')
    assert [row.text for row in rows] == ['"Hello," said Ann.', '"Never closed', "Bo won."]


def test_a_lone_surrogate_keeps_its_place(read):
    assert read("a.jsonl", '{"text": "Ann \\ud83d won."}')[0].text == "Ann \ufffd won."


def test_ids_come_from_the_record_then_the_file_then_the_content(read):
    lines = ['{"url": "u", "id": 0, "text": "A"}', '{"url": "u", "text": "B"}', '{"text": "C"}', '{"text": "D"}']
    ids = [row.id for row in read("a.jsonl", "\n".join(lines))]
    assert ids[:2] == ["0", "u"] and len(set(ids)) == 4
    assert [row.id for row in read("b.jsonl", "\n".join(reversed(lines)))] == ids[::-1]
    assert read("single.json", '{\n "text": "C"\n}')[0].id == "single.json"


def test_columns_can_be_named(read):
    rows = read(
        "a.csv", "Key,Name,Text,Prose\nk,n,x,Ann won.\n", text_column="prose", id_column="KEY", title_column="name"
    )
    assert documents(rows) == [("k", "n", "Ann won.")]


@pytest.mark.parametrize(
    ("name", "content", "named", "reason"),
    [
        ("a.csv", "id,body,content\n1,a,b\n", {}, "body or content, among the columns id, body, content"),
        ("a.csv", "left,right\na,b\n", {}, "no text column among the columns left, right"),
        ("a.jsonl", '{"x": 1, "y": "a"}\n' * 2000, {}, "no text column among the columns x, y"),
        ("a.parquet", parquet(RECORDS), {"id_column": "key"}, "no column key among the columns id, title, text"),
    ],
    ids=["ambiguous", "csv", "json", "named"],
)
def test_unclear_columns_give_one_message(read, name, content, named, reason):
    [row] = read(name, content, **named)
    assert row.outcome == "unreadable" and reason in row.reason


def test_broken_lines_lose_nothing_else(read):
    first, second = LINES.encode().splitlines(keepends=True)
    broken = [b'{"id": 9, "te\n', first, b"\xff\xfe\0\x81\n", b"[1]\n", b'{"id": 8}\n', b'{"text": 7}\n', second]
    rows = read("a.jsonl", b"".join(broken) + b'{"text": null}')
    assert documents(rows) == DOCUMENTS
    assert problems(rows) == [*((f"line {n}", "rejected") for n in (1, 3, 4, 5, 6)), ("line 8", "skipped")]


def test_broken_rows_lose_nothing_else(read):
    rows = read("a.csv", 'id,text\n1,"Never closed\n2,Ann won.\n3,"Bo, too."\n4,not, quoted\n5,Cy won.\n6,"Cut')
    assert [row.id for row in rows if row.outcome == "document"] == ["2", "3", "5"]
    assert problems(rows) == [
        ("line 2", "rejected"),
        ("line 5", "rejected"),
        ("line 7", "rejected"),
        ("after line 7", "unreadable"),
    ]


@pytest.mark.parametrize("form", ["lines", "array", "csv"])
def test_a_truncated_archive_keeps_what_came_before(read, form):
    records = [{"id": n, "text": f"Ann won the race {n * 7919} times."} for n in range(200)]
    text = {
        "lines": "\n".join(map(json.dumps, records)),
        "array": json.dumps(records, indent=1),
        "csv": table(("id", "text"), (record.values() for record in records)),
    }[form]
    *kept, last = read("cut.gz", gzip.compress(text.encode())[:-100])
    assert len(kept) > 150 and [row.text for row in kept] == [record["text"] for record in records[: len(kept)]]
    assert (last.outcome, last.position) == ("unreadable", f"after {kept[-1].position}")
    assert "truncated" in last.reason


def test_json_lines_cut_short_are_unreadable_from_there(read):
    rows = read("a.jsonl", LINES[:-10])
    assert (documents(rows), problems(rows)) == (DOCUMENTS[:1], [("after line 1", "unreadable")])


def test_only_an_empty_dump_is_unreadable(read):
    outcomes = {name: [row.outcome for row in read(name, "")] for name in ("a.jsonl", "a.txt", "part-00000.json")}
    assert outcomes == {"a.jsonl": ["unreadable"], "a.txt": ["skipped"], "part-00000.json": []}


def test_limits(read):
    small, large, huge = ({"text": "Ann won the race. " * count} for count in (1, 70_000, 280_000))
    limits = {"max_document_mb": 1, "max_record_mb": 2}
    rows = read("a.jsonl", "\n".join(map(json.dumps, (large, huge, small))), **limits)
    assert [row.outcome for row in rows] == ["rejected", "rejected", "document"]
    assert "1 MB" in rows[0].reason and "read.max_record_mb" in rows[1].reason
    assert problems(read("a.csv", f"text\n{huge['text']}\nAnn won.", **limits)) == [("line 2", "rejected")]
    assert problems(read("a.json", json.dumps([small, huge], indent=1), **limits)) == [("after record 1", "unreadable")]
    [row] = read("a.txt.gz", gzip.compress(large["text"].encode()), **limits)
    assert row.outcome == "unreadable" and "read.max_document_mb" in row.reason


def test_read_table_spells_columns_as_asked(tmp_path):
    path = tmp_path / "facts.csv"
    path.write_bytes("Known facts\n\nHEAD; Relation ;Tail\nZoë;P19;Tartu\n;;\n".encode("utf-16"))
    assert [*read_table(path, ["head", "relation", "tail"])] == [{"head": "Zoë", "relation": "P19", "tail": "Tartu"}]
    assert [*read_table(path)] == [{"HEAD": "Zoë", "Relation": "P19", "Tail": "Tartu"}]


def test_read_table_stops_at_a_bad_record(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a": 1}\n{"a": \n')
    with pytest.raises(UsageError, match=r"a\.jsonl, line 2: not valid JSON"):
        list(read_table(tmp_path / "a.jsonl"))
    with pytest.raises(UsageError, match="No such file"):
        list(read_table(tmp_path / "missing.csv"))
