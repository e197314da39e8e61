"""Facts and their documents as plain values, for the commands that start no Spark."""

import json
from collections.abc import Collection
from typing import Any

from ..store import Version
from ..store.queries import read
from .fields import FROM_DOCUMENT, JSON_FIELDS


def parsed(row: dict[str, Any]) -> dict[str, Any]:
    """Return a fact, a piece of evidence or a document with values in place of its JSON."""
    return row | {name: json.loads(row[name]) for name in JSON_FIELDS if row.get(name)}


def read_documents(version: Version, ids: Collection[str]) -> dict[tuple[str, str], dict[str, Any]]:
    """Return the `date` and `FROM_DOCUMENT` of the documents with these ids, by source and id."""
    rows = read(version, "documents", ["source", "id", "date", *FROM_DOCUMENT], {"id": ids}).to_pylist() if ids else []
    return {(row.pop("source"), row.pop("id")): parsed(row) for row in rows}
