"""Finding a base's names in documents. Workers get only a sieve of bounded size; the names themselves are joined."""

from functools import partial

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.udfs.bags import passages_of, sieve_of

from ..runtime.batches import Cache, map_batches
from .base import keys_of

_MENTION = "struct<start: int, end: int, entity: long, label: string>"
_CANDIDATES = (
    "document string, text string, sentences array<array<int>>, candidates array<struct<start:int, end:int, key:long>>"
)
#: 32 MB, which sifts well up to about ten million names. Beyond that, more wrong candidates reach the join.
_MOST_SIEVE_WORDS = 4 << 20


def find_names(documents: DataFrame, names: DataFrame, count: int, cached: Cache) -> DataFrame:
    """Take (id, text), and about `count` names as (entity, label, name).

    Return (passage, document, text, sentences, mentions) for each distinct passage that holds a name. Where two
    names overlap, the one that begins first is kept, and then the longer.
    """
    sieve = documents.sparkSession.sparkContext.broadcast(_sieve(names, count))
    passages = map_batches(documents.select("id", "text"), partial(passages_of, sieve), _CANDIDATES)
    passages = cached(passages.withColumn("passage", F.xxhash64("text")))
    matches = passages.selectExpr("passage", "inline(candidates)").join(keys_of(names), "key", "inner")
    longest = f"""aggregate(
        array_sort(collect_set(struct(start, -end reach, entity, label))),
        cast(array() as array<{_MENTION}>),
        (kept, m) -> if(m.start < try_element_at(kept, -1).end, kept,
                        array_append(kept, struct(m.start start, -m.reach end, m.entity entity, m.label label)))
    ) mentions"""
    mentions = matches.groupBy("passage").agg(F.expr(longest))
    first = passages.drop("candidates").withColumn(
        "copy", F.expr("row_number() over (partition by passage order by document)")
    )
    found = first.where("copy = 1").join(mentions, "passage", "inner")
    return found.select("passage", "document", "text", "sentences", "mentions")


def _sieve(names: DataFrame, count: int) -> np.ndarray:
    words = np.zeros(min(count + 1024, _MOST_SIEVE_WORDS), np.uint64)
    tasks = min(names.sparkSession.sparkContext.defaultParallelism, 1 + count // 200_000, 16)
    for (part,) in map_batches(
        names.select("name").coalesce(tasks), partial(sieve_of, len(words)), "words binary"
    ).collect():
        words |= np.frombuffer(part, np.uint64)
    return words
