"""A teacher behind an OpenAI-compatible server."""

import json
import os
import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import httpx2 as httpx

from factmill.conf.errors import UnreachableError, UsageError
from factmill.conf.settings import TeachSettings

from .answers import Answers
from .labels import Label, Passage
from .prompt import answer_format, instructions, read_answer
from .wanted import Wanted

if TYPE_CHECKING:
    from ..extractors.joint.model import JointModel

KEY = "FACTMILL_TEACHER_KEY"
_TRANSIENT = {408, 409, 425, 429, 500, 502, 503, 504, 529}
_ANSWER_TOKENS = 2000


class _Refused(UsageError):
    """The server found fault with the request itself."""


class RemoteTeacher:
    def __init__(self, wanted: Sequence[Wanted], url: str, model: str | None, settings: TeachSettings) -> None:
        self._wanted, self._settings, self._url = wanted, settings, _base_url(url)
        #: The address as it may be printed: its query could hold a key.
        self.shown = str(self._url.copy_with(query=None))
        self._key = os.environ.get(KEY, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise UsageError(f"{KEY} holds a space or a character that no key has. Set it to the key alone.")
        # It follows no redirect, so the key and the passages go to the given host alone.
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else None
        self._client = httpx.Client(headers=headers, timeout=settings.timeout_seconds)
        self._stopped = threading.Event()
        self._model = model or self._only_model()
        self.name, self.batch = f"{self._model} at {self.shown}", 2 * settings.parallel
        self._instructions = instructions(wanted)
        self._options = {"temperature": 0, "max_tokens": _ANSWER_TOKENS, "response_format": answer_format(wanted)}
        self._answers = Answers(json.dumps([self.name, self._instructions]))
        #: For each passage that was answered: how many facts were dropped, or None if the whole answer was.
        self._dropped: dict[str, int | None] = {}

    def answered(self, texts: Sequence[str]) -> list[str]:
        return [text for text in texts if self._answers.get(text) is not None]

    def label(self, passages: Sequence[Passage], reader: "JointModel") -> list[Label]:
        texts = [passage.text for passage in passages]
        with ThreadPoolExecutor(self._settings.parallel) as pool:
            try:
                answers = list(pool.map(self._answer, texts))
            except BaseException:
                self._stopped.set()
                raise
        labels = []
        for text, answer in zip(texts, answers, strict=True):
            label, dropped = read_answer(answer, text, self._wanted)
            self._dropped[text] = dropped if label else None
            labels += [label] if label else []
        return labels

    def warnings(self) -> list[str]:
        unusable = list(self._dropped.values()).count(None)
        dropped = sum(filter(None, self._dropped.values()))
        found = (
            (unusable, f"{unusable:,} of {len(self._dropped):,} answers were not in the form that was asked for."),
            (dropped, f"{dropped:,} facts were dropped: a name was not in the passage, or the relation not yours."),
        )
        return [warning for count, warning in found if count]

    def _answer(self, text: str) -> str:
        """Return the server's answer. Each is stored as it comes, so that an interrupted run loses none."""
        return self._answers.of([text], lambda _: [self._ask(text)])[0]

    def _ask(self, text: str) -> str:
        # As a JSON string, a passage cannot pass for anything but the passage.
        passage = json.dumps({"passage": text}, ensure_ascii=False)
        messages = [{"role": "system", "content": self._instructions}, {"role": "user", "content": passage}]
        try:
            reply = self._complete({"model": self._model, "messages": messages})
        except _Refused:
            if self._dropped:  # It has answered others, so it objects to this passage, as a content filter may.
                return ""
            raise
        try:
            return str(reply["choices"][0]["message"]["content"] or "")
        except (LookupError, TypeError) as error:
            raise self._not_compatible() from error

    def _complete(self, request: dict[str, Any]) -> Any:
        """Some servers know no JSON schemas, and some models take no temperature or name their limit otherwise."""
        if options := self._options:
            with suppress(_Refused):
                return self._send("chat/completions", request | options)
        reply = self._send("chat/completions", request)
        self._options = {}
        return reply

    def _only_model(self) -> str:
        try:
            models = [str(each["id"]) for each in self._send("models")["data"]]
        except (LookupError, TypeError) as error:
            raise self._not_compatible() from error
        if len(models) != 1:
            some = f", such as {', '.join(models[:3])}" if models else ""
            raise UsageError(f"{self.shown} has {len(models)} models{some}. Name one with --teacher-model.")
        return models[0]

    def _send(self, service: str, body: dict[str, Any] | None = None) -> Any:
        url = self._url.copy_with(path=f"{self._url.path}/{service}")
        cause, pause = "stopped", 0.0
        for attempt in range(self._settings.retries + 1):
            if self._stopped.wait(min(pause, 60)):
                break
            pause = 0.5 * 2**attempt
            try:
                response = self._client.request("POST" if body else "GET", url, json=body)
            except httpx.RequestError as error:
                cause = type(error).__name__
                continue
            if response.status_code not in _TRANSIENT:
                return self._read(response)
            cause = f"HTTP {response.status_code}"
            if (wait := response.headers.get("Retry-After", "")).isdecimal():
                pause = int(wait)
        raise UnreachableError(f"The teacher at {self.shown} failed ({cause}). Run this again to go on from here.")

    def _read(self, response: httpx.Response) -> Any:
        if response.status_code in (401, 403):
            raise UsageError(f"{self.shown} denies access (HTTP {response.status_code}). Set {KEY} to a key for it.")
        if response.is_error:
            said = " ".join((response.text.replace(self._key, "***") if self._key else response.text).split())
            kind = _Refused if response.status_code in (400, 422) else UsageError
            raise kind(
                f"{self.shown} refused a request (HTTP {response.status_code}: {said[:200]}). "
                "Check --teacher and --teacher-model."
            )
        with suppress(ValueError):
            if response.is_success:
                return response.json()
        raise self._not_compatible()

    def _not_compatible(self) -> UsageError:
        return UsageError(f"{self.shown} does not answer as OpenAI's API does. Give an address that ends in /v1.")


def _base_url(url: str) -> httpx.URL:
    """A server's root, its /v1 and its /v1/chat/completions are all the same teacher."""
    if "@" in url:
        raise UsageError(f"The teacher's URL has an @. Put the key in {KEY}; write any other @ as %40.")
    with suppress(httpx.InvalidURL):
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65536:
            path = parsed.path.rstrip("/").removesuffix("/chat/completions")
            return parsed.copy_with(path=path or "/v1", fragment=None)
    raise UsageError(f"--teacher is {url.partition('?')[0]}; give a URL such as http://localhost:8080/v1.")
