"""A teacher's answers, kept on disk so that no question is paid for twice."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Sequence
from typing import Any

from factmill.conf.disk import cache_folder, check_writable


class Answers:
    """Questions and answers are JSON values. Of a question, only a hash is stored."""

    def __init__(self, teacher: str) -> None:
        path = cache_folder() / "answers" / f"{_key(teacher).hex()[:16]}.sqlite"
        check_writable(path.parent, "Set XDG_CACHE_HOME to another.")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        try:
            self._database = _open(str(path))
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:  # The file is damaged.
            path.unlink()
            self._database = _open(str(path))

    def get(self, question: Any) -> Any:
        with self._lock:
            row = self._database.execute("SELECT answer FROM answers WHERE key = ?", [_key(question)]).fetchone()
        return row and json.loads(row[0])

    def put(self, questions: Sequence[Any], answers: Sequence[Any]) -> None:
        rows = zip(map(_key, questions), map(json.dumps, answers), strict=True)
        with self._lock, self._database:
            self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)

    def of(self, questions: Sequence[Any], ask: Callable[[list[Any]], Sequence[Any]]) -> list[Any]:
        """Return each question's answer, and `ask` only for those that are new."""
        if new := [question for question in dict.fromkeys(questions) if self.get(question) is None]:
            self.put(new, ask(new))
        return list(map(self.get, questions))


def _open(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60, check_same_thread=False)
    database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT)")
    return database


def _key(value: Any) -> bytes:
    return hashlib.sha256(json.dumps(value).encode()).digest()
