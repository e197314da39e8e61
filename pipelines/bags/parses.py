"""Parsing the sentences in bags. Each is parsed once, and stored under the parser's id."""

from functools import partial

from pyspark.sql import DataFrame

from factmill.models.text.parsing import ParserFolder
from factmill.udfs.bags import parse_sentences, simplify_sentences

from ..runtime.batches import map_batches
from ..runtime.cluster import ship
from ..store.layout import Store

_TREES = "sentence long, tree string"
_SENTENCES_PER_TASK = 2000


def with_parses(instances: DataFrame, parser: ParserFolder, out: str) -> tuple[DataFrame, int]:
    """Add `types` and `kept` to (sentence, text, head_span, tail_span, ...). Return too how many sentences were new."""
    spark, store, folder = instances.sparkSession, Store(instances.sparkSession, out), f"parses/{parser.id}"
    pending = instances.select("sentence", "text").distinct()
    if store.names(folder):
        pending = pending.join(store.read_parquet(folder, _TREES), "sentence", "left_anti")
    if count := pending.count():
        parse = partial(parse_sentences, parser.library, ship(spark.sparkContext, parser.path, parser.id))
        spread = pending.repartition(1 + count // _SENTENCES_PER_TASK, "sentence").sortWithinPartitions("sentence")
        map_batches(spread, parse, _TREES).write.mode("append").parquet(store.at(folder))
    last = ["text", "head_span", "tail_span"]
    ordered = instances.select(*(name for name in instances.columns if name not in last), *last)
    trees = ordered.join(store.read_parquet(folder, _TREES), "sentence", "inner").select(*ordered.columns, "tree")
    columns = ", ".join(f"{name} {type}" for name, type in ordered.dtypes)
    schema = f"{columns}, types array<string>, kept array<array<int>>"
    return map_batches(trees, simplify_sentences, schema), count
