import csv
import json
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from factmill.conf.settings import load_settings
from factmill.udfs.readers import InputFile
from factmill.udfs.readers.evidence import FIELDS, read_evidence

LEAST = {"document": "d1", "head": "Zoë Velling", "relation": "P19", "tail": "Tartu"}
FULL = LEAST | {
    "sentence": "She was born in Tartu.",
    "sentence_spans": [[28, 50]],
    "head_type": "Person",
    "head_mention": "She",
    "head_span": [28, 31],
    "tail_type": "Place",
    "tail_mention": "Tartu",
    "tail_span": [44, 49],
    "confidence": 0.97,
    "status": "negated",
    "qualifiers": {"former": True, "date": "1961"},
    "title": "A life",
    "document_date": "2016-04-02",
    "url": "https://example.org/life",
}

STORED = FULL | {"qualifiers": '{"date": "1961", "former": true}', "reason": None}


def read(path, columns=()):
    file = InputFile("s", str(path), path.name, delta=path.is_dir())
    rows = read_evidence(file, None, load_settings().read, columns)
    return [dict(zip(("document", "reason", *FIELDS[1:]), (row[1], *row[5:-1]), strict=True)) for row in rows]


def test_every_saved_form_gives_the_same_record(tmp_path, write_jsonl):
    write_jsonl(tmp_path / "lines.jsonl", [FULL])
    (tmp_path / "array.json").write_text(json.dumps([FULL], indent=2), "utf-16")
    pq.write_table(pa.Table.from_pylist([FULL]), tmp_path / "table.parquet")
    write_deltalake(tmp_path / "delta", pa.Table.from_pylist([FULL]))
    with (tmp_path / "excel.csv").open("w", encoding="cp1252", newline="") as file:
        cells = FULL | {"confidence": "0,97", "qualifiers": json.dumps(FULL["qualifiers"])}
        csv.writer(file, delimiter=";").writerows([map(str.title, FULL), cells.values()])
    for path in tmp_path.iterdir():
        assert read(path) == [STORED], path.name


def test_what_is_left_out_is_certain_and_asserted(tmp_path, write_jsonl):
    [row] = read(write_jsonl(tmp_path / "a.jsonl", [LEAST | {"document": 7, "tail": 1961, "head_type": "Gene"}]))
    assert (row["document"], row["tail"], row["head_type"]) == ("7", "1961", "Gene")
    assert (row["confidence"], row["status"], row["sentence"]) == (1.0, "asserted", None)


@pytest.mark.parametrize("spelling", ["2016-04-02T23:30:00-05:00", "2 April 2016", "Sat, 02 Apr 2016 10:00:00 GMT"])
def test_a_documents_date_is_stored_as_its_day(tmp_path, write_jsonl, spelling):
    [row] = read(write_jsonl(tmp_path / "a.jsonl", [LEAST | {"document_date": spelling}]))
    assert row["document_date"] == "2016-04-02"


def test_named_columns_join_the_qualifiers_whatever_their_types(tmp_path):
    typed = {"Start": date(2009, 3, 1), "amount": Decimal("2.50"), "share": 3.0, "former": "True", "end": " "}
    table = pa.Table.from_pylist([LEAST | typed | {"note": "unnamed"}])
    pairs = pa.array([[("role", "chair")]], pa.map_(pa.string(), pa.string()))
    pq.write_table(table.append_column("qualifiers", pairs), tmp_path / "a.parquet")
    [row] = read(tmp_path / "a.parquet", ["start", "amount", "share", "former", "end"])
    assert row["qualifiers"] == '{"amount": 2.5, "former": true, "role": "chair", "share": 3, "start": "2009-03-01"}'


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"document": None}, "no document"),
        ({"tail": " "}, "no tail"),
        ({"head": {"name": "Ada"}}, "is not text"),
        ({"confidence": 97}, "the confidence is 97"),
        ({"confidence": float("nan")}, "the confidence is nan"),
        ({"status": "maybe"}, "the status is 'maybe'"),
        ({"head_span": [5, 2]}, "is not [start, end]"),
        ({"tail_span": [0, 1 << 40]}, "is not [start, end]"),
        ({"sentence_spans": "0-5"}, "is not a list"),
        ({"qualifiers": "since 2009"}, "give an object"),
        ({"document_date": "soon"}, "the document_date is 'soon'"),
        ({"document_date": "2020-13-01"}, "give a date"),
    ],
)
def test_a_bad_record_is_rejected_alone(tmp_path, write_jsonl, fields, reason):
    bad, good = read(write_jsonl(tmp_path / "a.jsonl", [FULL | fields, FULL]))
    assert reason in bad["reason"]
    assert good == STORED
