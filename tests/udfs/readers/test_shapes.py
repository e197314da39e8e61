import io
import json
from dataclasses import replace
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from factmill.conf.settings import load_settings
from factmill.udfs.readers import read_inputs
from factmill.udfs.readers.columns import needed_columns
from factmill.udfs.readers.dates import iso_date

ANN, BO = "Ann was born in Tartu.", "Bo was born in Narva."
PAIRS = [("a1", ANN), ("b2", BO)]
FLAT = [{"id": name, "text": text} for name, text in PAIRS]
HITS = [{"_index": "news", "_id": name, "_source": {"body": text}} for name, text in PAIRS]
FRAME = pd.DataFrame(FLAT)
SHAPES = {
    "reply": {"message": "success", "data": FLAT},
    "feed": {"id": "f", "description": "News", "items": FLAT, "warnings": [{"message": "Slow down."}]},
    "reply with an id": {"id": "r", "message": "Here is all that matched your query of today.", "data": FLAT},
    "keyed, with notes": {"count": 2, "meta": {"page": 1}} | {name: {"text": text} for name, text in PAIRS},
    "deep reply": {"message": "ok", "data": {"total": 2, "articles": FLAT}},
    "teasers": [{"id": name, "description": "Read on.", "fields": {"body": text}} for name, text in PAIRS],
    "elasticsearch": {"took": 3, "hits": {"total": {"value": 2}, "hits": HITS}},
    "highlights": {"hits": {"hits": [hit | {"highlight": {"body": ["<em>born</em>"]}} for hit in HITS]}},
    "wordpress": [
        {"id": name, "excerpt": {"rendered": "More"}, "content": {"rendered": f"<p>{text}</p>", "protected": False}}
        for name, text in PAIRS
    ],
    "solr": {"responseHeader": {"status": 0}, "response": {"docs": [{"id": n, "content": [t]} for n, t in PAIRS]}},
    "mongo": [{"_id": {"$oid": name}, "body": text} for name, text in PAIRS],
    "keyed": {name: {"text": text} for name, text in PAIRS},
    "keyed texts": dict(PAIRS),
    "keyed in a reply": {"query": {"pages": {name: {"extract": text} for name, text in PAIRS}}},
    "lists": FRAME.to_dict("list"),
    "comments": [{"id": n, "description": t, "comments": [{"body": "I agree with that. " * 9}]} for n, t in PAIRS],
    "side object": [{"id": n, "description": t, "image": {"text": "A town"}} for n, t in PAIRS],
    **{f"pandas {way}": json.loads(FRAME.to_json(orient=way)) for way in ("columns", "index", "split", "table")},
}


def pairs(rows):
    return [(row.id, row.text or row.reason) for row in rows]


@pytest.mark.parametrize("name", SHAPES)
def test_the_shapes_of_dumps(read, name):
    assert pairs(read("a.json", json.dumps(SHAPES[name]))) == PAIRS
    assert pairs(read("a.json", json.dumps(SHAPES[name], indent=1))) == PAIRS


def test_a_reply_without_documents_is_no_document(read):
    assert read("a.json", '{"message": "success", "data": []}') == []
    for more in '"data": null', '"status": 429':
        [row] = read("a.json", f'{{"message": "Too many requests.", {more}}}')
        assert (row.outcome, row.id) == ("rejected", None) and "Too many requests" in row.reason
    [row] = read("a.json", '{"message": "success", "data": [{"id": 1, "prose": "Ann won."}]}')
    assert row.outcome == "unreadable" and "no text column" in row.reason


@pytest.mark.parametrize("path", ["_source.body", "hits.hits._source.body"])
def test_a_dotted_path(read, path):
    assert pairs(read("a.json", json.dumps(SHAPES["elasticsearch"]), text_column=path)) == PAIRS


def test_unclear_nested_text_is_asked_about(read):
    record = json.dumps({"id": "a1", "fields": {"prose": ANN}})
    assert "several" in read("a.jsonl", json.dumps({"id": 1, "q": {"text": ANN}, "a": {"text": BO}}))[0].reason
    assert "fields.prose" in read("a.jsonl", record)[0].reason
    assert pairs(read("a.jsonl", record, text_column="fields.prose")) == PAIRS[:1]


def test_nested_columns_of_tables(read, tmp_path):
    pq.write_table(pa.Table.from_pylist(HITS), data := io.BytesIO())
    assert pairs(read("a.parquet", data.getvalue())) == PAIRS
    write_deltalake(tmp_path, pa.Table.from_pylist([{"id": name, "x": {"y": [text]}} for name, text in PAIRS]))
    settings = load_settings().read
    assert pairs(read_inputs([str(tmp_path)], replace(settings, text_column="x.y"))) == PAIRS
    assert needed_columns(["_id", "_score", "_source", "date"], settings) == ["_id", "_source", "date"]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ([ANN, None, BO], f"{ANN}\n\n{BO}"),
        ([{"type": "p", "text": ANN}, {"type": "image"}, {"text": BO}], f"{ANN}\n\n{BO}"),
        ([["Ann", "won", "."], ["Bo", "lost", "."]], "Ann won .\n\nBo lost ."),
        (f"<p>{ANN}</p><p>Zo&euml; won.</p>", f"{ANN}\n\nZoë won."),
        ("Oll &amp; Kraav&#8217;s firm won.", "Oll & Kraav’s firm won."),
        (f"Written for <b>Tom</b> Oll\n{ANN} She is a chemist.", f"Written for Tom Oll\n\n{ANN} She is a chemist."),
        (str([ANN, "Bo's firm won."]), f"{ANN}\n\nBo's firm won."),
        ("Ann -LRB- born 1961 -RRB- won .", "Ann (born 1961) won ."),
        ("Ann was born in Tartu¹ in 1961².", "Ann was born in Tartu in 1961."),
        ("Ann joined Rolls-\nRoyce†, a manu-\r\nfacturer.", "Ann joined Rolls-Royce, a manufacturer."),
        ("Ann was born in ~~Oslo~~ Tartu.", ANN),
        ('Ann was born in [caption id="a"]<img src="a">Oslo Town Hall[/caption]Tartu.', ANN),
        ([{"content": [{"type": "text", "text": t, "marks": []} for t in (ANN[:16], ANN[16:])]}], ANN),
        ("R&D; if a < b > c,  10³ m² [1] stay.", "R&D; if a < b > c,  10³ m² [1] stay."),
    ],
)
def test_what_a_field_shows(read, field, text):
    assert pairs(read("a.jsonl", json.dumps({"id": "a", "content": field}))) == [("a", text)]


def test_the_text_is_not_also_the_title(read):
    assert read("a.csv", f"Headline,n\n{ANN},1\n", text_column="headline")[0].title == ""


def test_cleaning_a_field_does_not_change_its_id(read):
    assert read("a.csv", "title,text\nA &amp; B,<p>Ann won.</p>\n")[0][1:4] == (
        "20a200ca35bc87a59f785bef",
        "A & B",
        "Ann won.",
    )


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("2020-04-03T23:30:00-05:00", "2020-04-03"),
        ("2020/4/3", "2020-04-03"),
        ("20200403", "2020-04-03"),
        ("1585872000", "2020-04-03"),
        ("1585872000000", "2020-04-03"),
        ("Fri, 03 Apr 2020 10:00:00 +0200", "2020-04-03"),
        ("April 3rd, 2020", "2020-04-03"),
        ("April 2020", "2020-04"),
        ("2020", "2020"),
        ("13/04/2020", "2020-04-13"),
        ("4/13/2020 10:00", "2020-04-13"),
        *((unclear, None) for unclear in ("03/04/2020", "3.4.2020", "13/04/20", "3 April", "2020-02-30", "0001-01-01")),
    ],
)
def test_dates(written, date):
    assert iso_date(written) == date


def test_an_unclear_date_is_listed_once_and_can_be_settled(read):
    table = f"url,Date,text\nhttps://example.org/a,03/04/2020,{ANN}\nb,05/06/2020,{BO}\n"
    first, second, note = read("a.csv", table)
    assert (first.id, first.url, first.date, second.url) == ("https://example.org/a",) * 2 + (None, None)
    assert (note.outcome, note.position) == ("skipped", "line 2") and "read.date_order" in note.reason
    assert [row.date for row in read("a.csv", table, date_order="dmy")] == ["2020-04-03", "2020-06-05"]


def test_metadata_by_name_and_kept_columns(read):
    record = {
        "text": ANN,
        "published": "yes",
        "meta": {"published_at": "2020-04-03", "url": "http://a.example"},
        "seen": "2021",
        "n": 1,
    }
    [usual] = read("a.jsonl", json.dumps(record))
    assert (usual.date, usual.url, usual.columns) == ("2020-04-03", "http://a.example", None)
    named, note = read("a.jsonl", json.dumps(record), date_column="seen", keep_columns="n, meta.url, typo")
    assert (named.id, named.date) == (usual.id, "2021")
    assert json.loads(named.columns) == {"n": 1, "meta.url": "http://a.example"} and "typo" in note.reason
    table = pa.Table.from_pylist([{"text": ANN, "date": datetime(2020, 4, 3, 9), "score": float("nan")}])
    pq.write_table(table, data := io.BytesIO())
    [typed] = read("a.parquet", data.getvalue(), keep_columns="score")
    assert (typed.date, typed.columns) == ("2020-04-03", '{"score": null}')
