"""Samples of a corpus, as dictionaries with `id`, `title` and `text`."""

import json
import random
from pathlib import Path

from factmill.conf.settings import load_settings
from factmill.udfs.readers import read_inputs

EXAMPLES = Path(__file__).parents[1] / "examples" / "documents"


def sample(corpus: str | Path, mb: float) -> list[dict]:
    """Return this much of the corpus, in a fixed random order."""
    rows = (row for row in read_inputs([str(corpus)], load_settings().read) if row.outcome == "document")
    documents = [{"id": at, "title": row.title, "text": row.text} for at, row in enumerate(rows)]
    random.Random(0).shuffle(documents)
    return first(documents, mb)


def first(documents: list[dict], mb: float) -> list[dict]:
    """Return the first documents that fit in this many megabytes."""
    chosen = []
    for document in documents:
        if (size := megabytes([document])) <= mb:
            chosen.append(document)
            mb -= size
    return chosen


def megabytes(documents: list[dict]) -> float:
    return sum(len(document["text"].encode()) for document in documents) / 1e6


def words(documents: list[dict]) -> int:
    return sum(len(document["text"].split()) for document in documents)


def write(path: Path, documents: list[dict]) -> Path:
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path
