"""The corpora whose passages are labelled, exactly as their files hold them.

Labels point into this text, so it does not go through the readers, whose cleaning may change.
"""

import bz2
import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_GZIPPED = ("filings", "press-releases", "science", "wikipedia-leads")
_ARTICLE = re.compile(r'<doc [^>\n]*title="(?P<title>[^\n]*)">\n(?P<text>.*?)</doc>', re.DOTALL)


class CorpusDocument(NamedTuple):
    corpus: str
    title: str
    text: str


def read_corpora(data: Path) -> dict[str, CorpusDocument]:
    """Return the documents by the key that labels use: the CRC-32 of the text."""
    documents: dict[str, CorpusDocument] = {}
    for corpus, record in _records(data):
        title, text = " ".join((record.get("title") or "").split()), record["text"]
        documents.setdefault(f"{zlib.crc32(text.encode()):08x}", CorpusDocument(corpus, title, text))
    return documents


def _records(data: Path) -> Iterator[tuple[str, dict[str, str]]]:
    folder = data / "corpora"
    for corpus in _GZIPPED:
        for path in sorted(folder.glob(f"{corpus}/*.jsonl.gz")):
            yield from ((corpus, json.loads(line)) for line in gzip.decompress(path.read_bytes()).splitlines())
    for path in sorted(folder.glob("wikipedia-jsonl/*")):
        yield from (("wikipedia-jsonl", json.loads(line)) for line in path.read_bytes().splitlines())
    for path in sorted(folder.glob("wikipedia-extracted/*.bz2")):
        with bz2.open(path, "rt", encoding="utf-8") as file:
            yield from (("wikipedia-extracted", article.groupdict()) for article in _ARTICLE.finditer(file.read()))
    for path in data.glob("training/knowledgenet/passages.jsonl"):
        yield from (("knowledgenet", {"text": json.loads(line)["text"]}) for line in path.read_bytes().splitlines())
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))
    for path in sorted(folder.glob("wikinews/*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            yield from (("wikinews", record) for record in csv.DictReader(file))
