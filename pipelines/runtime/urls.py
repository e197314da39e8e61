"""What a path or a URL names, and how it may be shown."""

import os
import re
from pathlib import Path

from factmill.conf.errors import UsageError

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")
#: A secret key may hold a slash. A port, and a path with "@" after it, is no password.
_PASSWORD = re.compile(r"(?<=://)[^/@:\s]*:(?!\d{2,5}/)\S*@")
_QUERY = re.compile(r"^(https?://[^?]*)\?.*", re.IGNORECASE)


def local_path(path: str | Path) -> Path | None:
    """Return the path on the local disk that `path` names, or None for another file system's URL."""
    text = re.sub(r"^file:(//)?(?=/)", "", str(path))
    return None if SCHEME.match(text) else Path(text)


def needs_spark(path: str) -> bool:
    """Return whether `path`, as typed, may be on another file system, which only a SparkSession can open."""
    return local_path(path) is None or ("HADOOP_CONF_DIR" in os.environ and not path.startswith("file:"))


def without_secrets(text: str) -> str:
    """Return a path or a URL without a password, and without a web address's query, which may be a signature."""
    return _QUERY.sub(r"\1", _PASSWORD.sub("", text))


def check_no_password(url: str) -> None:
    if _PASSWORD.search(url):
        raise UsageError(
            f"The URL of {without_secrets(url)} holds a password, which would be stored. Put it in Hadoop's settings."
        )


def shown(path: str) -> str:
    """Return `path` as a person would write it."""
    return str(local_path(path) or path)
