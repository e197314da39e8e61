import gzip
import random

import pytest

PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>Zoë Marsh - The Daily Mill</title><script>var a = "Not this one.";</script>
</head><body><nav><a href="/">Home</a> <a href="/all">Read all of our news today.</a></nav>
<article><h1>Zoë Marsh</h1><h2>Early life</h2>
<p>Zoë Marsh was born in
<a href="/z">Zürich</a>.<sup><a href="#1">[1]</a></sup> She founded Marsh &amp; Sons.</p>
<table><tr><th>Year</th><td>She won a prize in that year.</td></tr></table>
<figure><figcaption>Zoë Marsh stands beside her mill.</figcaption></figure>
<ul><li><a href="/other">Another story that you may like to read.</a></li></ul>
<p>She lives in Tartu</p></article>
<footer><p>© 2020 The Daily Mill. All rights reserved.</p></footer></body></html>
"""
PROSE = "Zoë Marsh was born in Zürich. She founded Marsh & Sons.\n\nShe lives in Tartu"
SAVED = {
    "clean.html": PAGE,
    "no-extension": PAGE,
    "crlf.html": PAGE.replace("\n", "\r\n"),
    "bom.html": PAGE.encode("utf-8-sig"),
    "utf16.htm": PAGE.encode("utf-16"),
    "cp1252.html": PAGE.encode("cp1252"),
    "wrongly-declared.html": PAGE.replace("utf-8", "iso-8859-1"),
    "page.html.gz": gzip.compress(PAGE.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_page_gives_its_title_and_prose(read, name):
    assert [(row.id, row.title, row.text) for row in read(name, SAVED[name])] == [(name, "Zoë Marsh", PROSE)]


@pytest.mark.parametrize(
    "page",
    [
        "<p>{}</p>",
        "{}",
        '<div class="sidebar">{}</div>',
        '<table><tr><td><a href="/">Home</a></td><td>{}</td></tr></table>',
    ],
)
def test_bare_and_old_pages_keep_their_prose(read, page):
    text = "Ann Marsh was born in Tartu."
    assert read("a.html", page.format(text))[0].text == text


def test_a_declared_legacy_encoding_is_used(read):
    page = '<meta charset="iso-8859-2"><p>Ann was born in Łódź.</p>'
    assert read("a.html", page.encode("iso-8859-2"))[0].text == "Ann was born in Łódź."


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_markdown(read, ending):
    source = (
        '---\ntitle: "Ann Marsh"\ntags: [a]\n---\n# Life\n\n**Ann** was born\nin [Tartu](http://x).[^1] '
        "![A mill](m.png)\n\n"
        "```\nprint(1)\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n- She founded `Acme`\n\n[^1]: A book says so.\n"
    )
    [row] = read("a.md", source.replace("\n", ending))
    assert (row.title, row.text) == ("Ann Marsh", "Ann was born in Tartu.\n\nShe founded Acme")


def record(kind, url, body, content_type="application/http; msgtype=response"):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {content_type}\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body + b"\r\n\r\n"


def response(url, body, status="200 OK", headers="Content-Type: text/html"):
    return record("response", url, f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body)


RECORDS = [
    record("request", "http://a/", b"GET / HTTP/1.1\r\n\r\n", "application/http; msgtype=request"),
    response("<http://a/>", PAGE.encode()),
    response("http://a/gone", PAGE.encode(), "404 Not Found"),
    response("http://a/logo", b"\x89PNG", headers="Content-Type: image/png"),
    response("http://a/bad", b"not gzip", headers="Content-Type: text/html\r\nContent-Encoding: gzip"),
    response("http://b/", gzip.compress(PAGE.encode()), headers="Content-Type: text/html\r\nContent-Encoding: gzip"),
    response("http://c/", PAGE.encode()),
]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_warc(read, pack):
    rows = read("a.warc", b"".join(map(pack, RECORDS)))
    assert [row.outcome for row in rows] == ["document", "skipped", "skipped", "rejected", "document", "document"]
    assert [(row.id, row.text) for row in rows if row.text] == [(f"http://{host}/", PROSE) for host in "abc"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_truncated_warc_keeps_its_whole_pages(read, pack):
    rows = read("a.warc", b"".join(map(pack, RECORDS))[:-200])
    assert [row.id for row in rows if row.text] == ["http://a/", "http://b/"]
    assert rows[-1].outcome == "unreadable" and "truncated" in rows[-1].reason


def test_damage_anywhere_in_a_warc_is_survived(read):
    whole, chance = b"".join(RECORDS), random.Random(0)
    for at in range(len(RECORDS[0] + RECORDS[1]), len(whole), 23):
        for data in whole[:at], whole[:at] + chance.randbytes(9) + whole[at + 9 :]:
            assert read("a.warc", data)[0].text == PROSE


def test_wet(read):
    text = b"Ann Marsh\nHome\nSign up for our newsletter\nAnn Marsh was born in Tartu.\n\xc2\xa9 2020 The Mill.\n"
    [row] = read("a.warc.wet.gz", gzip.compress(record("conversion", "http://a/", text, "text/plain")))
    assert (row.id, row.title, row.text) == ("http://a/", "Ann Marsh", "Ann Marsh was born in Tartu.")
