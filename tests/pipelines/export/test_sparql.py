import base64
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from factmill.conf.errors import UnreachableError, UsageError
from factmill.conf.settings import SyncSettings
from factmill.pipelines.export.sparql import RefusedError, TripleStore

SETTINGS = SyncSettings(batch_triples=10, retries=2, timeout_seconds=10)
ONE = (200, {}, "?n\n1\n")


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
    cut = (200, {"Content-Length": 99}, "?n")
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
