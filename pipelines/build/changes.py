"""How a run's documents compare with the published ones.

A document is its source and its id. The texts that come with that pair in one run, usually one, replace those that
the knowledge base had for it.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from .. import tables

KEY = ["source", "record_id"]
#: The most rows of keys that are sent to every executor, which spares the text a shuffle.
_BROADCAST_ROWS = 200_000


@dataclass(frozen=True)
class Tally:
    """Documents by their `change`, and further counts."""

    added: int = 0
    edited: int = 0
    metadata: int = 0
    unchanged: int = 0
    missing: int = 0
    held: int = 0
    removed: int = 0
    #: The documents before and after.
    old: int = 0
    new: int = 0
    #: Those that share an id with another text; the rows beyond one for each id; and the ids now in another file.
    duplicates: int = 0
    repeats: int = 0
    moved: int = 0

    @property
    def read(self) -> int:
        return self.added + self.edited + self.metadata + self.unchanged

    @property
    def replaced(self) -> int:
        """About how many documents get another row."""
        return self.edited + self.metadata + self.moved

    @property
    def changes_documents(self) -> bool:
        return bool(self.added or self.edited or self.metadata or self.removed)


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*map(astuple, tallies), strict=True)))


def digest(*columns: str) -> Column:
    """Return an aggregate that changes with any row, and not with the rows' order."""
    return F.concat_ws(":", F.count("*"), F.sum(_hashed(*columns).cast("decimal(20)")))


def keys(frame: DataFrame, rows: int) -> DataFrame:
    """Return the narrow side of a join, to be broadcast if its known number of rows is small."""
    return F.broadcast(frame) if rows <= _BROADCAST_ROWS else frame


def compare(found: DataFrame, old: DataFrame | None) -> DataFrame:
    """Return one row per document key, with its `change`: "added", "edited", "metadata", "unchanged" or "missing".

    `copies` and `texts` count its rows and its distinct texts in `found`, and `old_texts` those in `old`.
    """
    now = _by_key(found)
    if old is None:
        both = now.withColumns({"old_kept": F.when(F.lit(False), F.col("kept")), "old_file": F.col("file")})
    else:
        both = now.join(_by_key(old).selectExpr(*KEY, "kept old_kept", "file old_file"), KEY, "full")
    change = (
        F.when(F.col("old_kept").isNull(), "added")
        .when(F.col("kept").isNull(), "missing")
        .when(F.col("kept.hash") != F.col("old_kept.hash"), "edited")
        .when(F.col("kept.metadata") != F.col("old_kept.metadata"), "metadata")
        .otherwise("unchanged")
    )
    return both.withColumn("change", change).selectExpr(
        *KEY,
        "change",
        "coalesce(copies, 0) copies",
        "coalesce(array_size(kept), 0) texts",
        "coalesce(array_size(old_kept), 0) old_texts",
        "coalesce(file != old_file, false) moved",
    )


def prune(changes: DataFrame, partly_read: list[str], rejected: DataFrame | None) -> DataFrame:
    """Turn "missing" into "removed", or into "held" where the document may be in what could not be read.

    That is any document of a source that was only partly read, and one whose key is among the `rejected`.
    """
    may_be_there = F.col("source").isin(partly_read)
    marked = changes
    if rejected is not None:
        marked = changes.join(rejected.distinct().withColumn("was_rejected", F.lit(True)), KEY, "left")
        may_be_there |= F.col("was_rejected").isNotNull()
    change = F.when(F.col("change") != "missing", F.col("change")).when(may_be_there, "held").otherwise("removed")
    return marked.withColumn("change", change).select(changes.columns)


def count_changes(changes: DataFrame) -> dict[str, Tally]:
    """Return the tally of each source."""
    terms = {
        **{name: f"if(change = '{name}', texts, 0)" for name in ("added", "edited", "metadata", "unchanged")},
        **{name: f"if(change = '{name}', old_texts, 0)" for name in ("missing", "held", "removed")},
        "old": "old_texts",
        "new": "if(change in ('missing', 'held'), old_texts, texts)",
        "duplicates": "if(texts > 1, texts, 0)",
        "repeats": "greatest(copies - 1, 0)",
        "moved": "int(moved)",
    }
    rows = changes.groupBy("source").agg(*(F.expr(f"sum({term}) {name}") for name, term in terms.items())).collect()
    return {row["source"]: Tally(**{name: row[name] for name in terms}) for row in rows}


def tell_apart(found: DataFrame) -> DataFrame:
    """Keep one copy of each text per key, and give the texts that share a key ids of their own."""
    previous = F.lag("hash").over(Window.partitionBy(*KEY).orderBy("hash", _metadata(), "file"))
    shared = F.count("*").over(Window.partitionBy(*KEY)) > 1
    return (
        found.withColumn("first", ~previous.eqNullSafe(F.col("hash")))
        .where("first")
        .withColumn("id", F.when(shared, F.expr("concat(record_id, '#', left(hash, 8))")).otherwise(F.col("id")))
        .select(found.columns)
    )


def _by_key(documents: DataFrame) -> DataFrame:
    """Return for each key its `copies`, a `file`, and as `kept` the hash and metadata of what `tell_apart` keeps."""
    variants = F.sort_array(F.collect_set(F.struct("hash", _metadata().alias("metadata"))))
    grouped = documents.groupBy(*KEY).agg(variants.alias("all"), F.count("*").alias("copies"), F.expr("min(file) file"))
    first_of_each_hash = "filter(all, (one, at) -> at = 0 or one.hash != all[at - 1].hash)"
    return grouped.selectExpr(*KEY, "copies", "file", f"{first_of_each_hash} kept")


def _metadata() -> Column:
    """Return what tells apart copies of one text, such that the one with the earliest date sorts first."""
    return F.concat_ws(" ", F.coalesce("date", F.lit("undated")), _hashed("title", *tables.columns(tables.METADATA)))


def _hashed(*columns: str) -> Column:
    # JSON tells a null from a missing or a shifted value, which xxhash64 alone does not.
    return F.xxhash64(F.to_json(F.struct(*columns)))
