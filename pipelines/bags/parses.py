"""Parsing the sentences in bags. Each is parsed once, and stored under the parser's id."""

from functools import partial

from pyspark.sql import DataFrame

from ...models.parsing import ParserFolder
from ...udfs.bags import parse_sentences, simplify_sentences
from .. import files
from ..evidence import ship
from ..names.stages import map_batches

_TREES = "sentence long, tree string"
_SENTENCES_PER_TASK = 2000


def with_parses(instances: DataFrame, parser: ParserFolder, out: str) -> tuple[DataFrame, int]:
    """Add `types` and `kept` to (sentence, text, head_span, tail_span, ...). Return too how many sentences were new."""
    spark, folder = instances.sparkSession, f"{out}/parses/{parser.id}"
    pending = instances.select("sentence", "text").distinct()
    if files.exists(spark, folder):
        pending = pending.join(spark.read.schema(_TREES).parquet(folder), "sentence", "left_anti")
    if count := pending.count():
        parse = partial(parse_sentences, parser.library, ship(spark.sparkContext, parser.path, parser.id))
        spread = pending.repartition(1 + count // _SENTENCES_PER_TASK, "sentence").sortWithinPartitions("sentence")
        map_batches(spread, parse, _TREES).write.mode("append").parquet(folder)
    last = ["text", "head_span", "tail_span"]
    ordered = instances.select(*(name for name in instances.columns if name not in last), *last)
    trees = ordered.join(spark.read.schema(_TREES).parquet(folder), "sentence", "inner").select(
        *ordered.columns, "tree"
    )
    schema = f"{ordered.schema.toDDL()}, types array<string>, kept array<array<int>>"
    return map_batches(trees, simplify_sentences, schema), count
