"""The `bags` job: from documents and a seed base to a folder that `train` and `evaluate` read."""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Unpack

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from factmill.conf.disk import check_writable
from factmill.conf.errors import UsageError
from factmill.conf.flags import ReadFlags, with_flags
from factmill.conf.schema import Relation, schema_tables, wikidata_schema
from factmill.conf.settings import Settings
from factmill.models.text.parsing import find_parser

from ..inputs.corpus import as_list, read_corpus
from ..inputs.seed import read_seed
from ..progress import Progress
from ..runtime import files
from ..runtime.batches import Cache
from ..store.layout import Store
from . import grouping
from .base import Base, read_base
from .matching import find_names
from .parses import with_parses

#: Written last.
SUMMARY = "bags.json"
_DRAFT = "bags.draft"


@dataclass
class Support:
    """What there is to learn one relation from."""

    relation: str
    #: In the seed base.
    facts: int
    #: Of those, the ones whose two names share a sentence, and share a passage.
    in_sentences: int
    in_passages: int


@dataclass
class BagsSummary:
    out: str
    documents: int = 0
    #: Records and files that were skipped or could not be read, and the first one's reason.
    unused: int = 0
    first_unused: str | None = None
    names: int = 0
    mentions: int = 0
    train_bags: int = 0
    test_bags: int = 0
    na_bags: int = 0
    train_passages: int = 0
    test_passages: int = 0
    #: Sentences that this run parsed.
    parsed: int = 0
    relations: list[Support] = field(default_factory=list)


def make_bags(
    spark: SparkSession,
    inputs: str | Path | Sequence[str | Path],
    seed_kb: str | Path,
    out: str | Path,
    *,
    parser: str | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **columns: Unpack[ReadFlags],
) -> BagsSummary:
    """Write bags of sentences, and passages, labelled by the facts of `seed_kb`. With a `parser`, simplify them too."""
    settings, progress, out = with_flags(settings, columns), progress or Progress(None), files.qualify(spark, out)
    check_out(spark, out)
    found_parser = find_parser(parser) if parser else None
    summary, size = BagsSummary(files.shown(out)), settings.bags.size
    with staging(spark, out) as cached:
        progress.say("Reading the seed base")
        base = read_base(read_seed(spark, str(seed_kb)), cached)
        base = base._replace(facts=cached(base.facts))
        known = base.facts.groupBy("relation").agg(F.count("*"), F.min("iri")).collect()
        if not known:
            raise UsageError(
                f"The seed base {seed_kb} has no facts between two named things. Give a table with the columns head, "
                "relation and tail, or RDF with facts as well as English labels."
            )
        progress.say("Finding its names in the documents")
        documents = _documents(cached(read_corpus(spark, as_list(inputs), settings.read, exclude=out).rows), summary)
        summary.names = base.names.count()
        passages = cached(find_names(documents, base.names, summary.names, cached))
        summary.mentions = passages.selectExpr("sum(size(mentions))").collect()[0][0] or 0
        labelled = cached(grouping.label_passages(passages, base.facts, settings.bags, cached))
        in_passages = _count_facts(labelled.selectExpr("inline(known_facts)"))
        if not in_passages:
            raise _nothing_matches(seed_kb, base, summary)

        progress.say("Grouping sentences into bags")
        sentences = cached(grouping.split_passages(passages))
        pairs = cached(grouping.pair_sentences(sentences, base.facts, settings.bags.sentences_per_pair))
        firsts = pairs.where(f"(rank - 1) % {size} = 0")
        related, total = firsts.selectExpr("count(relations)", "count(*)").collect()[0]
        instances = grouping.sample(pairs, related, total - related, settings.bags).join(sentences, "sentence", "inner")
        instances = instances.drop("mentions")
        if found_parser:
            progress.say("Parsing")
            instances, summary.parsed = with_parses(cached(instances), found_parser, out)
        bags = cached(grouping.group_bags(instances, settings.bags))
        if found_parser:
            bags = bags.withColumn(
                "parser", F.lit(parser if parser == found_parser.library else str(found_parser.path))
            )
        in_sentences = _count_facts(bags.selectExpr("head", "explode(relations) relation", "tail"))
        supports = (Support(id, count, in_sentences.get(id, 0), in_passages.get(id, 0)) for id, count, _ in known)
        summary.relations = sorted(supports, key=lambda each: (-each.in_passages, each.relation))
        sides = ("count_if(not test)", "count_if(test)")
        summary.train_bags, summary.test_bags, summary.na_bags = bags.selectExpr(
            *sides, "count_if(size(relations) = 0)"
        ).collect()[0]
        summary.train_passages, summary.test_passages = labelled.selectExpr(*sides).collect()[0]
        schema = _schema_text({id: iri for id, _, iri in known if id in in_passages or id in in_sentences})
        _publish(out, {"": bags, "joint/": labelled}, schema, summary)
    return summary


def check_out(spark: files.Spark, out: str) -> None:
    """Refuse a folder that holds anything but earlier bags, since its files would be replaced."""
    names = {name for name in files.list_names(spark, out) if not name.startswith(".")}
    is_file = (local := files.local_path(out)) and local.is_file()
    if is_file or (names and names.isdisjoint({SUMMARY, _DRAFT}) and names != {"parses"}):
        raise UsageError(f"{files.shown(out)} exists and is not a folder of bags. Give a new or empty folder as --out.")
    if local:
        check_writable(local, "Check --out.")


@contextmanager
def staging(spark: SparkSession, out: str) -> Iterator[Cache]:
    """Yield a function that writes a DataFrame under `out` until the block ends, and returns it with no history.

    Spark's own cache would keep each frame's plan inside the next one's, and planning would outweigh the work.
    """
    store, numbers, was_there = Store(spark, out), itertools.count(), files.exists(spark, out)
    store.delete(_DRAFT)
    try:
        yield lambda frame: store.write_parquet(frame, f"{_DRAFT}/{next(numbers)}")
    finally:
        store.delete(_DRAFT)
        if not (was_there or files.list_names(spark, out)):
            files.delete(spark, out)


def _documents(rows: DataFrame, summary: BagsSummary) -> DataFrame:
    unused = "if(outcome = 'document', null, concat_ws(': ', file, position, reason))"
    counts = rows.selectExpr("count_if(outcome = 'document')", f"count({unused})", f"min({unused})").collect()[0]
    summary.documents, summary.unused, summary.first_unused = counts
    if not summary.documents:
        raise UsageError(f"No document could be read: {summary.first_unused or 'the inputs are empty'}.")
    documents = rows.where("outcome = 'document'").select("id", "text")
    return (
        documents.repartition(rows.sparkSession.sparkContext.defaultParallelism)
        if summary.documents > 10_000
        else documents
    )


def _count_facts(facts: DataFrame) -> dict[str, int]:
    return dict(map(tuple, facts.distinct().groupBy("relation").count().collect()))


def _nothing_matches(seed_kb: str | Path, base: Base, summary: BagsSummary) -> UsageError:
    where = f"the {summary.documents:,} documents"
    if summary.mentions:
        return UsageError(
            f"The names in {seed_kb} occur {summary.mentions:,} times in {where}, but no fact's head and tail are in "
            "one passage. Give documents that state its facts, or add the aliases that they use."
        )
    examples = ", ".join(
        repr(name[:40]) for (name,) in base.names.select("name").distinct().orderBy(F.hash("name")).take(3)
    )
    return UsageError(
        f"None of the names in {seed_kb}, such as {examples}, occurs in {where}. Names match as whole words, "
        "so give them as the text writes them, and give ids a label."
    )


def _schema_text(iris: dict[str, str | None]) -> str:
    lines = []
    for id, iri in sorted(iris.items()):
        known = wikidata_schema().get(id)
        relation = known if known and (iri is None or "wikidata.org" in iri) else Relation(id, id, iri)
        fields = schema_tables({id: relation})[id]
        quoted = {name: json.dumps(value, ensure_ascii=False) for name, value in {"": id, **fields}.items()}
        lines += [f"[{quoted.pop('')}]", *(f"{name} = {value}" for name, value in quoted.items()), ""]
    return "\n".join(lines)


def _publish(out: str, frames: dict[str, DataFrame], schema: str, summary: BagsSummary) -> None:
    """Write each frame as a train and a test file, in an order that depends only on their content."""
    spark, draft = next(iter(frames.values())).sparkSession, f"{out}/{_DRAFT}"
    for prefix, frame in frames.items():
        lines = frame.select("test", F.to_json(F.struct(*frame.drop("test").columns)).alias("line"))
        lines.repartition(1).sortWithinPartitions("test", "line").write.partitionBy("test").text(
            f"{draft}/{prefix}parts"
        )
    texts = {f"{prefix}schema.toml": schema for prefix in frames} | {SUMMARY: json.dumps(asdict(summary), indent=1)}
    for prefix in frames:
        for name, is_test in (("train", "false"), ("test", "true")):
            folder, target = f"{draft}/{prefix}parts/test={is_test}", f"{out}/{prefix}{name}.jsonl"
            files.delete(spark, target)
            parts = [part for part in files.list_names(spark, folder) if part.startswith("part-")]
            if parts:
                files.copy(spark, f"{folder}/{parts[0]}", target)
    for name, text in texts.items():
        files.delete(spark, f"{out}/{name}")
        files.write_bytes(spark, f"{out}/{name}", text.encode())
