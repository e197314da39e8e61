"""A client for a SPARQL 1.1 store, over its query and update services."""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, Self, TypeVar
from urllib.parse import urlencode

import httpx2 as httpx

from factmill.conf.errors import FactmillError, UnreachableError, UsageError
from factmill.conf.settings import SyncSettings

from .results import read_rows, written

_USER, _PASSWORD, _TOKEN = (f"FACTMILL_SPARQL_{name}" for name in ("USER", "PASSWORD", "TOKEN"))
_TRANSIENT = {408, 425, 429, 500, 502, 503, 504}
_FORM = "application/x-www-form-urlencoded"
_JSON = "application/sparql-results+json"
_Result = TypeVar("_Result")


class RefusedError(FactmillError):
    """The store answered, but did not do what was asked."""


class TripleStore:
    """The store at `url`, which may be its root, its dataset, or any of the dataset's services."""

    def __init__(self, url: str, settings: SyncSettings) -> None:
        given = _parse(url)
        #: The named graph in a URL of the Graph Store Protocol.
        self.graph: str | None = given.params.get("graph")
        #: The URL as it may be printed: its query could hold a key.
        self.shown = str(given.copy_with(query=None))
        self._url = given.copy_remove_param("graph").copy_remove_param("default")
        self._settings = settings
        self._client = _client(settings)

    def __enter__(self) -> Self:
        """Find the services, by a query and an update that change nothing."""
        try:
            self._query_url = self._find(("query", "sparql"), "query", lambda url: self._count(url, "{}"))
            self._update_url = self._find(
                ("update", "statements"), "update", lambda url: self._update(url, "INSERT DATA {}")
            )
        except BaseException:
            self._client.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def dataset(self) -> str:
        """The same text for each of the URLs of one dataset."""
        return self._url.netloc.decode() + _dataset(self._update_url.path)

    def count(self, pattern: str) -> int:
        return self._count(self._query_url, pattern)

    def download(self, pattern: str, count: int, path: Path) -> int:
        """Stream the `count` matches of ?s ?p ?o to a file, a line of tab-separated terms each. Return the pages.

        A store that cuts its results short is asked for the rest, until it has sent them all or sends no more. Pages
        have no order, since sorting has limits of its own, so the caller must see that they do not overlap.
        """
        pages = sent = 0
        with path.open("wb") as file:
            while sent < count:
                query = f"SELECT ?s ?p ?o WHERE {pattern} LIMIT {count} OFFSET {sent}"
                rows = self._post(self._query_url, "query", query, partial(_save, file, file.tell()))
                if not rows:
                    raise self.incomplete(sent, count)
                pages, sent = pages + 1, sent + rows
        return pages

    def incomplete(self, sent: int, count: int) -> UnreachableError:
        return UnreachableError(
            f"{self.shown} sent {sent:,} of the graph's {count:,} triples. "
            "Lift its limits on query results, let any other sync end, and run this again."
        )

    def update(self, request: str) -> None:
        """Send an update, which must be safe to repeat."""
        self._update(self._update_url, request)

    def _update(self, url: httpx.URL, request: str) -> None:
        self._post(url, "update", request, httpx.Response.read)

    def _count(self, url: httpx.URL, pattern: str) -> int:
        return self._post(url, "query", f"SELECT (COUNT(*) AS ?n) WHERE {pattern}", _number)

    def _find(self, names: Iterable[str], kind: str, probe: Callable[[httpx.URL], object]) -> httpx.URL:
        path = self._url.raw_path.decode().partition("?")[0]
        dataset = _dataset(path)
        roots = (dataset, path.rstrip("/"))  # The dataset itself may be called "data".
        for candidate in dict.fromkeys([path, *(f"{root}/{name}" for root in roots for name in names), dataset or "/"]):
            with suppress(RefusedError):
                probe(url := self._url.copy_with(path=candidate))
                return url
        raise UsageError(
            f"{self.shown} has no SPARQL {kind} service. Give the address of a dataset that can be written, "
            "such as http://localhost:7878 for Oxigraph or http://localhost:3030/DATASET for Fuseki."
        )

    def _post(self, url: httpx.URL, kind: str, text: str, read: Callable[[httpx.Response], _Result]) -> _Result:
        # Virtuoso never answers a query that is the whole body, and servers put a low limit on the size of a form.
        if kind == "query":
            body, headers = urlencode({"query": text}), {"Content-Type": _FORM, "Accept": _JSON}
        else:
            body, headers = text, {"Content-Type": "application/sparql-update", "Accept": "*/*"}
        cause, pause = "", 0.0
        for attempt in range(self._settings.retries + 1):
            time.sleep(min(pause, 60))
            pause = 0.25 * 2**attempt
            try:
                with self._client.stream("POST", url, content=body.encode(), headers=headers) as response:
                    if response.is_success:
                        return self._read(read, response)
                    cause = f"HTTP {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
                    if self._adopt_digest(response):
                        pause = 0
                    elif response.status_code not in _TRANSIENT:
                        raise self._refusal(response, cause)
                    elif (wait := response.headers.get("Retry-After", "")).isdecimal():
                        pause = int(wait)
            except httpx.RequestError as error:
                cause = _without_secrets(str(error)) or type(error).__name__
        raise UnreachableError(f"The store at {self.shown} failed ({cause}). Check that it is up, and run this again.")

    def _read(self, read: Callable[[httpx.Response], _Result], response: httpx.Response) -> _Result:
        try:
            return read(response)
        except (ValueError, LookupError, TypeError) as error:
            cause = error if isinstance(error, ValueError) else "it lacks the rows that were asked for"
            raise RefusedError(f"Cannot use the answer of {self.shown}: {cause}.") from error

    def _adopt_digest(self, response: httpx.Response) -> bool:
        """Go over to Digest, Fuseki's default, if the store asks for it."""
        asked = response.status_code == 401 and response.headers.get("WWW-Authenticate", "").lower().startswith(
            "digest"
        )
        if adopt := asked and isinstance(self._client.auth, httpx.BasicAuth):
            self._client.auth = httpx.DigestAuth(os.environ[_USER], os.environ.get(_PASSWORD, ""))
        return adopt

    def _refusal(self, response: httpx.Response, status: str) -> FactmillError:
        if response.has_redirect_location:
            target = response.url.join(response.headers["Location"]).copy_with(query=None, userinfo=b"")
            return UsageError(f"{self.shown} redirects to {target}. Give that address, if you trust it.")
        if response.status_code in (401, 403):
            return UsageError(f"{self.shown} denies access ({status}). Set {_USER} and {_PASSWORD}, or {_TOKEN}.")
        if response.status_code == 413:
            return UsageError(f"{self.shown} refuses requests this large ({status}). Lower sync.batch_triples.")
        response.read()
        return RefusedError(f"{self.shown} refused a request ({status}): {_without_secrets(response.text)[:200]}")


def _number(response: httpx.Response) -> int:
    rows = list(read_rows(response.iter_bytes()))
    return int(rows[0]["n"]["value"])


def _save(file: BinaryIO, start: int, response: httpx.Response) -> int:
    """Write a page at `start`, over what an earlier try left there, and return its rows."""
    file.seek(start)
    file.truncate()
    rows = 0
    for row in read_rows(response.iter_bytes()):
        file.write(f"{written(row['s'])}\t{written(row['p'])}\t{written(row['o'])}\n".encode())
        rows += 1
    return rows


def _parse(url: str) -> httpx.URL:
    # What a browser shows on a dataset's page in Fuseki.
    url = re.sub(r"/#/dataset/([^/?]+).*", r"/\1", url)
    if "@" in url:
        raise UsageError(f"The store's URL has an @. Put credentials in {_USER} and {_PASSWORD}; write other @ as %40.")
    with suppress(httpx.InvalidURL):
        if (parsed := httpx.URL(url)).host and (parsed.port or 0) < 65536:
            return parsed.copy_with(fragment=None)
    raise UsageError(f"{url.partition('?')[0]} is not a valid URL. Give one such as http://localhost:7878.")


def _dataset(path: str) -> str:
    return re.sub(r"/(query|sparql|update|store|data|statements)$", "", path.rstrip("/"))


def _client(settings: SyncSettings) -> httpx.Client:
    """Return a client that follows no redirect, so that credentials go to the given host alone."""
    user, token = os.environ.get(_USER), os.environ.get(_TOKEN, "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise UsageError(f"{_TOKEN} holds a space or a character that no token has. Set it to the token alone.")
    return httpx.Client(
        auth=httpx.BasicAuth(user, os.environ.get(_PASSWORD, "")) if user and not token else None,
        headers={"Authorization": f"Bearer {token}"} if token else None,
        timeout=settings.timeout_seconds,
        follow_redirects=False,
    )


def _without_secrets(text: str) -> str:
    for secret in filter(None, (os.environ.get(name, "").strip() for name in (_PASSWORD, _TOKEN))):
        text = text.replace(secret, "***")
    return " ".join(re.sub(r"(Basic |\?\S*=)\S+", r"\1***", text).split())
