"""From passages with their mentions to labelled bags, and to labelled passages."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.conf.settings import BagsSettings

from ..runtime.batches import Cache

_PAIR = ["head", "tail"]
#: Text with more names than this is a list, and its pairs would grow with the square of their number.
MOST_IN_SENTENCE, MOST_IN_PASSAGE = 24, 100


def split_passages(passages: DataFrame) -> DataFrame:
    """Return (sentence, document, text, mentions) for each distinct sentence with two names or more."""
    inside = "filter(mentions, m -> m.start >= span[0] and m.end <= span[1])"
    shifted = "m -> struct(m.start - span[0] start, m.end - span[0] end, m.entity entity, m.label label)"
    return (
        passages.withColumn("span", F.explode("sentences"))
        .selectExpr(
            "document", "substr(text, span[0] + 1, span[1] - span[0]) text", f"transform({inside}, {shifted}) mentions"
        )
        .where(f"size(mentions) between 2 and {MOST_IN_SENTENCE}")
        .withColumn("sentence", F.xxhash64("text"))
        .withColumn("copy", F.expr("row_number() over (partition by sentence order by document, mentions)"))
        .where("copy = 1")
        .select("sentence", "document", "text", "mentions")
    )


def pair_sentences(sentences: DataFrame, facts: DataFrame, most: int) -> DataFrame:
    """Return (head, tail, sentence, head_span, tail_span, rank, relations) for at most `most` sentences a pair."""
    nearest = (
        "min(struct(abs(h.start - t.start) gap, array(h.start, h.end) head_span, array(t.start, t.end) tail_span)) at"
    )
    pairs = (
        sentences.selectExpr("sentence", "mentions", "explode(mentions) h")
        .selectExpr("sentence", "h", "explode(mentions) t")
        .where("h.entity != t.entity")
        .groupBy("sentence", F.col("h.entity").alias("head"), F.col("t.entity").alias("tail"))
        .agg(F.expr(nearest), F.expr("min(h.label) head_label"), F.expr("min(t.label) tail_label"))
        # Spark applies this limit in each task before the shuffle, so a hub pair's sentences never meet in one.
        .withColumn("rank", F.expr("row_number() over (partition by head, tail order by sentence)"))
        .where(f"rank <= {most}")
    )
    relations = facts.groupBy(_PAIR).agg(F.array_sort(F.collect_set("relation")).alias("relations"))
    return pairs.join(relations, _PAIR, "left").selectExpr(
        *_PAIR, "head_label", "tail_label", "sentence", "at.head_span", "at.tail_span", "rank", "relations"
    )


def sample(pairs: DataFrame, related: int, unrelated: int, settings: BagsSettings) -> DataFrame:
    """Keep whole pairs, given the numbers of bags with a relation and without."""
    wanted = min(unrelated, settings.na_ratio * related)
    share = min(1.0, settings.max_bags / max(related + wanted, 1))
    rate = F.when(F.col("relations").isNull(), share * wanted / max(unrelated, 1)).otherwise(share)
    return pairs.where(_chance(*_PAIR) < rate)


def group_bags(instances: DataFrame, settings: BagsSettings) -> DataFrame:
    """Take pairs' sentences with their text. Return (test, head, tail, relations, sentences), each bag of full size."""
    fields = [
        name for name in ("document", "text", "head_span", "tail_span", "types", "kept") if name in instances.columns
    ]
    return (
        instances.groupBy(*_PAIR, F.expr(f"(rank - 1) div {settings.size}").alias("number"))
        .agg(
            *(F.min(name).alias(name) for name in ("head_label", "tail_label", "relations")),
            F.array_sort(F.collect_list(F.struct(*fields))).alias("own"),
        )
        .select(
            # A pair and its reverse share their sentences, so they go to the same side.
            (_chance(F.lit("test"), F.least(*_PAIR), F.greatest(*_PAIR)) < settings.test_share).alias("test"),
            F.col("head_label").alias("head"),
            F.col("tail_label").alias("tail"),
            F.expr("coalesce(relations, array()) relations"),
            F.expr(f"transform(sequence(0, {settings.size - 1}), at -> own[at % size(own)]) sentences"),
        )
    )


def label_passages(passages: DataFrame, facts: DataFrame, settings: BagsSettings, cached: Cache) -> DataFrame:
    """Return (test, document, text, mentions, known_facts): passages with facts, and a few without.

    A passage can be in the test part only if no other states a fact between any two of its related entities.
    """
    usable = passages.where(f"size(mentions) between 2 and {MOST_IN_PASSAGE}")
    entities = usable.selectExpr("passage", "array_distinct(mentions.entity) entities")
    pairs = entities.selectExpr("*", "explode(entities) head").selectExpr("passage", "head", "explode(entities) tail")
    stated = cached(pairs.join(facts.drop("iri"), _PAIR, "inner").withColumn("pair", F.expr("head ^ tail")))
    spread = stated.groupBy("pair").agg(F.expr("min(passage) = max(passage) alone"))
    labels = (
        stated.join(spread, "pair", "inner")
        .groupBy("passage")
        .agg(F.expr("array_sort(collect_list(struct(head, relation, tail))) facts"), F.expr("min(alone) alone"))
    )
    related, total = stated.select("passage").distinct().count(), usable.count()
    share = min(1.0, settings.max_passages / max(related, 1))
    # A passage with a fact holds many pairs without one, so few others are needed.
    rate = F.when(F.col("facts").isNull(), share * 0.25 * related / max(total - related, 1)).otherwise(share)
    label = "mentions[int(array_position(mentions.entity, f.{})) - 1].label"
    named = f"f -> struct({label.format('head')} head, f.relation relation, {label.format('tail')} tail)"
    return (
        usable.join(labels, "passage", "left")
        .where(_chance("passage") < rate)
        .select(
            (F.expr("alone is not false") & (_chance(F.lit("test"), "passage") < settings.test_share)).alias("test"),
            "document",
            "text",
            F.expr("transform(mentions, m -> struct(array(m.start, m.end) span, m.label entity)) labelled"),
            F.expr(f"coalesce(transform(facts, {named}), array()) known_facts"),
        )
        .withColumnRenamed("labelled", "mentions")
    )


def _chance(*columns: Column | str) -> Column:
    """A number from 0 up to 1 that depends only on these values."""
    return F.pmod(F.xxhash64(*columns), F.lit(1 << 30)) / (1 << 30)
