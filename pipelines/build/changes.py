"""How a run's documents compare with the published ones.

A document is its source and its id. The texts that come with that pair in one run, usually one, replace those that
the knowledge base had for it.
"""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

KEY = ["source", "record_id"]
#: The most rows of keys that are sent to every executor, which spares the text a shuffle.
_BROADCAST_ROWS = 200_000


def digest(*columns: str) -> Column:
    """Return an aggregate that changes with any row, and not with the rows' order."""
    # JSON tells a null from a missing or a shifted value, which xxhash64 alone does not.
    hashed = F.xxhash64(F.to_json(F.struct(*columns)))
    return F.concat_ws(":", F.count("*"), F.sum(hashed.cast("decimal(20)")))


def keys(frame: DataFrame, rows: int) -> DataFrame:
    """Return the narrow side of a join, to be broadcast if its known number of rows is small."""
    return F.broadcast(frame) if rows <= _BROADCAST_ROWS else frame


def compare(found: DataFrame, old: DataFrame | None) -> DataFrame:
    """Return one row per document key, with its `change`: "added", "changed", "unchanged" or "missing".

    `copies` and `texts` count its rows and its distinct texts in `found`, and `old_texts` those in `old`.
    """
    texts = F.array_sort(F.collect_set("hash"))
    now = found.groupBy(*KEY).agg(texts.alias("hashes"), F.count("*").alias("copies"), F.min("file").alias("file"))
    if old is None:
        both = now.selectExpr("*", "if(false, hashes, null) old_hashes", "string(null) old_file")
    else:
        both = now.join(old.groupBy(*KEY).agg(texts.alias("old_hashes"), F.min("file").alias("old_file")), KEY, "full")
    return both.selectExpr(
        *KEY,
        "case when old_hashes is null then 'added' when hashes is null then 'missing'"
        " when hashes = old_hashes then 'unchanged' else 'changed' end change",
        "coalesce(copies, 0) copies",
        "coalesce(array_size(hashes), 0) texts",
        "coalesce(array_size(old_hashes), 0) old_texts",
        "coalesce(file, old_file) file",
        "coalesce(file != old_file, false) moved",
    )


def hold(changes: DataFrame, rows: DataFrame) -> DataFrame:
    """Turn "missing" into "held" for each document that may be in what could not be read. `rows` is the corpus.

    That is one which was rejected by its id; one from a file that is now unreadable, or has a broken record whose id
    is unknown; and one from a file of records that is gone while another of its kind is in that state, since that may
    be the same dump under a new name.
    """
    kind = F.regexp_extract("file", r"\.[A-Za-z][^./]*$", 0).alias("kind")
    unread = "any(outcome = 'unreadable' or (outcome = 'rejected' and id is null))"
    inputs = rows.groupBy("source", "file").agg(F.expr(unread).alias("unread"))
    kinds = inputs.where("unread").select("source", kind, F.lit(True).alias("kind_unread")).distinct()
    refused = rows.where("outcome = 'rejected'").selectExpr("source", "id record_id", "true refused").distinct()
    may_be_there = "refused or unread or (unread is null and kind_unread and not endswith(file, record_id))"
    return (
        changes.select("*", kind)
        .join(inputs, ["source", "file"], "left")
        .join(kinds, ["source", "kind"], "left")
        .join(refused, KEY, "left")
        .withColumn("change", F.expr(f"if(change = 'missing' and ({may_be_there}), 'held', change)"))
        .select(changes.columns)
    )


def tell_apart(found: DataFrame) -> DataFrame:
    """Keep one copy of each text per key, and give the texts that share a key ids of their own."""
    previous = F.lag("hash").over(Window.partitionBy(*KEY).orderBy("hash", "file"))
    shared = F.count("*").over(Window.partitionBy(*KEY)) > 1
    return (
        found.withColumn("first", ~previous.eqNullSafe(F.col("hash")))
        .where("first")
        .withColumn("id", F.when(shared, F.expr("concat(record_id, '#', left(hash, 8))")).otherwise(F.col("id")))
        .select(found.columns)
    )
