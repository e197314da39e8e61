import gzip
import random
import sys
import zlib
from importlib import import_module

import brotli
import pytest

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")

PROSE = "Zoë Marsh was born in Zürich. She founded Acme in Tartu."
PAGE = f"<html><head><title>Zoë Marsh</title></head><body><p>{PROSE}</p></body></html>"
BODY = PAGE.encode()


def record(kind, url, body, content_type="application/http; msgtype=response", extra=""):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {content_type}\r\n"
    head += f"WARC-Date: 2020-01-02T03:04:05Z\r\n{extra}"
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
    rows = read("a.warc", b"".join(map(pack, RECORDS))[:-60])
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


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:50], body[50:], b""))


CHUNKED = "Transfer-Encoding: chunked"
ENCODED = {
    "dechunked": (CHUNKED, BODY),
    "chunked": (CHUNKED, chunked(BODY)),
    "both": (f"{CHUNKED}\r\nContent-Encoding: gzip", chunked(gzip.compress(BODY))),
    "dechunked only": (f"{CHUNKED}\r\nContent-Encoding: gzip", gzip.compress(BODY)),
    "undeclared": ("Server: a", gzip.compress(BODY)),
    "raw deflate": ("Content-Encoding: deflate", zlib.compress(BODY, wbits=-15)),
    **{f"decoded {name}": (f"Content-Encoding: {name}", BODY) for name in ("gzip", "deflate", "br", "zstd", "utf-8")},
    **{
        name: (f"Content-Encoding: {name}", library.compress(BODY))
        for name, library in {"x-gzip": gzip, "deflate": zlib, "br": brotli, "zstd": zstd}.items()
    },
}


@pytest.mark.parametrize("name", ENCODED)
def test_a_body_is_decoded_by_what_it_is(read, name):
    header, body = ENCODED[name]
    [row] = read("a.warc", response("http://a/", body, headers=f"Content-Type: text/html\r\n{header}"))
    assert (row.id, row.url, row.date, row.text) == ("http://a/", "http://a/", "2020-01-02", PROSE)


def test_a_body_that_unpacks_past_the_limit_is_rejected(read):
    [row] = read("a.warc", response("http://a/", gzip.compress(BODY * 20_000)), max_record_mb=1)
    assert row.outcome == "rejected" and "limit of 1 MB" in row.reason


CUT = BODY[: BODY.index(b"tu.")]


@pytest.mark.parametrize(
    "capture",
    [
        record("response", "http://a/", b"HTTP/1.1 200 OK\r\n\r\n" + CUT, extra="WARC-Truncated: length\r\n"),
        record("resource", "http://a/", PROSE.encode()[:-3], "text/plain", extra="WARC-Truncated: time\r\n"),
        response("http://a/", CUT, headers=f"Content-Length: {len(BODY)}"),
        response("http://a/", chunked(BODY).partition(b"tu.")[0], headers=CHUNKED),
        response("http://a/", gzip.compress(BODY, 0).partition(b"tu.")[0], headers="Content-Encoding: gzip"),
    ],
    ids=range(5),
)
def test_a_page_that_is_cut_short_loses_only_its_last_sentence(read, capture):
    rows = read("a.warc", capture)
    assert rows[0].text == "Zoë Marsh was born in Zürich." and "only its beginning" in rows[-1].reason


def test_pages_that_may_still_exist_are_rejected_under_their_url(read):
    captures = [response(f"http://a/{status}", BODY, f"{status} X") for status in (304, 408, 429, 503, 410)]
    rows = read("a.warc", record("revisit", "http://a/", b"") + b"".join(captures))
    held = [row.id for row in rows if row.outcome == "rejected"]
    assert held == [f"http://a/{end}" for end in ("", 304, 408, 429, 503)]


def test_a_pages_own_date_wins_over_the_day_of_capture(read):
    head = b'<meta name="date" content="2016-04-02"><link rel="canonical" href="http://b/">'
    [row] = read("a.warc", response("http://a/", head + BODY))
    assert (row.id, row.url, row.date) == ("http://a/", "http://a/", "2016-04-02")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("more", ["", "200 - - 0 a.arc "])
def test_arc(read, pack, more):
    def entry(url, body):
        return pack(f"{url} 0.0.0.0 19990102030405 text/html {more}{len(body)}\n".encode() + body + b"\n")

    urls, page = ["http://a/b c", "http://d/"], b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + BODY
    rows = read("a.arc", entry("filedesc://a.arc", b"1 0 Mill\nURL\n") + b"".join(entry(url, page) for url in urls))
    assert [(row.id, row.date, row.text) for row in rows] == [(url, "1999-01-02", PROSE) for url in urls]


@pytest.mark.parametrize("pack", [bytes, zstd.compress])
def test_zstd_with_a_dictionary(read, pack):
    captures = [response(f"http://a/{number}", BODY) for number in range(40)]
    dictionary = zstd.train_dict(captures, 1000)
    stored = pack(dictionary.dict_content)
    frames = b"".join(zstd.compress(capture, zstd_dict=dictionary) for capture in captures[:3])
    rows = read("a.warc.zst", b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + frames)
    assert [row.text for row in rows] == [PROSE] * 3


@pytest.mark.parametrize("kind", ["text/plain", "application/octet-stream"])
def test_a_page_is_known_by_its_bytes_whatever_the_server_calls_it(read, kind):
    assert read("a.warc", response("http://a/", BODY, headers=f"Content-Type: {kind}"))[0].text == PROSE
