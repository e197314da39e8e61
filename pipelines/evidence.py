"""The model as one DataFrame step. It needs no knowledge base, no Delta and no JVM, so it runs under Spark Connect."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.conf.errors import UsageError
from factmill.conf.flags import ReadFlags, with_flags
from factmill.conf.settings import Settings
from factmill.models.folder import find_model
from factmill.udfs.frames import evidence_json
from factmill.udfs.readers.columns import Columns, find_columns
from factmill.udfs.readers.rows import ReadError

from . import tables

_RECORDS = f"array<struct<{tables.without(tables.RECORD, ['qualifiers'])}, qualifiers map<string,string>>>"


def evidence(
    frame: DataFrame,
    *,
    model: str | Path | None = None,
    min_confidence: float | None = None,
    settings: Settings | None = None,
    **columns: Unpack[ReadFlags],
) -> DataFrame:
    """Return a row for each evidence record in a frame of documents, with the frame's columns but for the text.

    `document` is the id column's value, or else a hash of the text. Each executor opens `model` by its name, so a
    folder must be at the same path on all of them.
    """
    settings = with_flags(settings, {"min_confidence": min_confidence, **columns})
    found = _find_columns(frame, settings)
    kept = [name for name in frame.columns if name != found.text and (name, found.id) != ("document", "document")]
    if taken := {name.lower() for name in kept} & {"document", *tables.columns(tables.RECORD)}:
        raise UsageError(f"The column {min(taken)} has the name of a field of the evidence. Rename or drop it.")

    wanted = replace(settings.model, floor=find_model(model).threshold_for(settings))
    name = model and str(Path(model).resolve() if Path(model).is_dir() else model)

    def read(texts: pd.Series, titles: pd.Series) -> pd.Series:
        return evidence_json(name or None, wanted, texts, titles)

    # Spark may run a deterministic function twice for one row.
    extract: Any = F.pandas_udf(read, "string").asNondeterministic()  # type: ignore[call-overload]
    text = _column(found.text)
    title = _column(found.title).cast("string") if found.title else F.lit("")
    hashed = F.sha2(text, 256).substr(1, 24)
    document = F.coalesce(_column(found.id).cast("string"), hashed) if found.id else hashed
    read_frame = frame.select(*map(_column, kept), document.alias("document"), extract(text, title).alias("sentence"))
    return read_frame.select(*map(_column, kept), "document", F.inline(F.from_json("sentence", _RECORDS)))


def _find_columns(frame: Any, settings: Settings) -> Columns:
    if not (type(frame).__module__.startswith("pyspark.sql") and hasattr(frame, "dtypes")):
        fix = "For texts or a pandas frame, use factmill.predict."
        raise UsageError(f"`evidence` takes a Spark DataFrame, not a {type(frame).__name__}. {fix}")
    try:
        found = find_columns(tuple(frame.columns), settings.read)
    except ReadError as error:
        raise UsageError(f"The frame has {error}.") from error
    if (kind := dict(frame.dtypes)[found.text]) != "string":
        raise UsageError(f"The column {found.text} holds {kind}, not text. Cast it, or give text_column.")
    return found


def _column(name: str) -> Column:
    return F.col("`{}`".format(name.replace("`", "``")))
