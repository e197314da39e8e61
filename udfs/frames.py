"""The model over columns of texts and titles, for `evidence(frame)`."""

import json
from functools import cache
from pathlib import Path

import pandas as pd
from pyspark import TaskContext

from factmill.conf.errors import FactmillError
from factmill.conf.settings import ModelSettings
from factmill.models.folder import find_model
from factmill.models.records import Document

from .extraction import extract_documents
from .parts import cut, moved


def evidence_json(model: str | None, settings: ModelSettings, texts: pd.Series, titles: pd.Series) -> pd.Series:
    """Return each text's evidence as a JSON array of records."""
    context = TaskContext.get()
    assert context is not None
    gpu = context.resources().get("gpu")
    parts = [(row, start, end) for row, text in enumerate(texts) if text for start, end in cut(text)]
    documents = [Document("", texts.iat[row][start:end], titles.iat[row] or "") for row, start, end in parts]
    card = gpu.addresses[0] if gpu else None
    results = extract_documents(_compiled(model), documents, settings, context.cpus(), card)
    found: list[list[dict]] = [[] for _ in texts]
    for (row, start, _), result in zip(parts, results, strict=True):
        if isinstance(result, str):
            raise FactmillError(f"On the text that begins {texts.iat[row][:40]!r}, {result}.")
        found[row] += (moved(evidence, start)._asdict() for evidence in result)
    return pd.Series(map(json.dumps, found), dtype=object)


@cache
def _compiled(model: str | None) -> Path:
    return find_model(model).bundle()
