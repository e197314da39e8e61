import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from factmill.conf.errors import UnreachableError, UsageError
from factmill.conf.settings import SyncSettings, load_settings
from factmill.pipelines.export.sparql import RefusedError, TripleStore

SETTINGS = SyncSettings(batch_triples=10, retries=2, timeout_seconds=10)


def results(*rows):
    return 200, {}, json.dumps({"results": {"bindings": rows}})


def triple(**object):
    return {"s": {"type": "uri", "value": "urn:s"}, "p": {"type": "uri", "value": "urn:p"}, "o": object}


ONE = results({"n": {"type": "literal", "value": "1"}})


@contextmanager
def serving(*answers):
    """Give these answers in turn, then the last again and again. Yield the URL and the requests' credentials."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, headers, body = answers[min(len(seen), len(answers) - 1)]
            seen.append(self.headers["Authorization"])
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/sparql", seen
        finally:
            server.shutdown()


@pytest.fixture
def password(monkeypatch):
    monkeypatch.setenv("FACTMILL_SPARQL_USER", "marta")
    monkeypatch.setenv("FACTMILL_SPARQL_PASSWORD", "s3cret-word")


def test_a_busy_store_and_a_cut_answer_are_tried_again(password):
    cut = (200, {"Content-Length": 99}, "{")
    with serving((503, {"Retry-After": 0}, ""), cut, ONE) as (url, seen), TripleStore(url, SETTINGS) as store:
        assert store.count("{}") == 1
    assert seen == [f"Basic {base64.b64encode(b'marta:s3cret-word').decode()}"] * 5


def test_retries_end_in_an_error_for_schedulers():
    with serving((502, {"Retry-After": 0}, "")) as (url, seen), pytest.raises(UnreachableError, match="HTTP 502"):
        TripleStore(url, SETTINGS).__enter__()
    assert len(seen) == 3


def test_a_redirect_is_not_followed(password):
    with (
        serving(ONE) as (elsewhere, seen_elsewhere),
        serving((307, {"Location": elsewhere}, "")) as (url, _),
        pytest.raises(UsageError, match=f"redirects to {elsewhere}"),
    ):
        TripleStore(url, SETTINGS).__enter__()
    assert seen_elsewhere == []


def test_secrets_are_not_printed(monkeypatch):
    monkeypatch.setenv("FACTMILL_SPARQL_TOKEN", "t0ken\n")
    echo = (400, {}, "Bad request\nto /sparql?key=k3y by Bearer t0ken")
    with (
        serving(ONE, ONE, echo) as (url, seen),
        TripleStore(f"{url}?key=k3y", SETTINGS) as store,
        pytest.raises(RefusedError, match="Bad request to") as refusal,
    ):
        store.update("nonsense")
    assert seen == ["Bearer t0ken"] * 3
    assert "t0ken" not in str(refusal.value) and "k3y" not in str(refusal.value)
    for credentials in ("marta:s3cret", "marta:s3cret/x", "marta:s3cret?x", "marta:s3cret#x"):
        with pytest.raises(UsageError) as refusal:
            TripleStore(url.replace("//", f"//{credentials}@"), SETTINGS)
        assert "s3cret" not in str(refusal.value)


def test_a_web_page_is_no_store():
    with serving((200, {}, "<html>")) as (url, _), pytest.raises(UsageError, match="no SPARQL query service"):
        TripleStore(url, SETTINGS).__enter__()


def test_no_retries_is_one_try():
    with serving((502, {}, "")) as (url, seen), pytest.raises(UnreachableError):
        TripleStore(url, load_settings(["sync.retries=0"]).sync).__enter__()
    assert len(seen) == 1


def test_a_page_that_is_cut_off_is_read_again_from_its_start(tmp_path):
    first = results(triple(type="literal", value='a\t"b"\n'), triple(type="literal", value="c", **{"xml:lang": "en"}))
    second = results(triple(type="typed-literal", value="1", datatype="urn:t"))
    cut = (200, {"Content-Length": 9999}, second[2][:-2])
    with serving(ONE, ONE, first, cut, second) as (url, _), TripleStore(url, SETTINGS) as store:
        assert store.download("{ ?s ?p ?o }", 3, tmp_path / "held") == 2
    objects = [line.split("\t")[2] for line in (tmp_path / "held").read_text().splitlines()]
    assert objects == [r'"a\t\"b\"\n"', '"c"@en', '"1"^^<urn:t>']


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (results(), UnreachableError, "sent 0 of the graph's 1 triples"),
        (results(triple(type="uri", value="urn:a> } }")), RefusedError, "no update can name"),
    ],
)
def test_a_download_that_cannot_be_used_says_why(tmp_path, answer, error, message):
    with (
        serving(ONE, ONE, answer) as (url, _),
        TripleStore(url, SETTINGS) as store,
        pytest.raises(error, match=message),
    ):
        store.download("{ ?s ?p ?o }", 1, tmp_path / "held")
