"""A bag model's last step: from each document's stored sentence encodings to evidence, pooled by pair of names."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.models.architectures import ARCHITECTURES
from factmill.models.extractors.bag.data import EVIDENCE_MARGIN

_PAIR = ["head", "tail"]


def pools(manifest: dict[str, Any]) -> bool:
    return ARCHITECTURES[manifest["architecture"]].pools


def pooled(statements: DataFrame, manifest: dict[str, Any], floor: float) -> DataFrame:
    """Return the statements with those of a bag model, if the manifest is of one, made into evidence."""
    if not pools(manifest):
        return statements
    encoded, loaded = statements.where("encoding is not null"), statements.where("encoding is null")
    return loaded.union(pool(encoded, list(manifest["relations"]), manifest["design"]["pooling"], floor))


def pool(encoded: DataFrame, relations: Sequence[str], pooling: str, floor: float) -> DataFrame:
    """Give rows with an `encoding` the relations and confidences of their pair, where attention weighted them.

    It does what the bag model's `Network.pool` does. Sums are decimal, so that their order cannot change them, and
    are made in each task first, so that a hub pair is no burden.
    """

    def exact(value: str) -> str:
        return f"double(sum(cast({value} as decimal(24, 14))))"

    parts = "at -> struct(at, encoding[3 * at] attention, encoding[3 * at + 1] logit, encoding[3 * at + 2] added)"
    weighted = f"{exact('exp(attention) * logit')} / {exact('exp(attention)')}"
    logit = f"{'max(logit)' if pooling == 'best' else weighted} + {exact('added')} / count(*)"
    bags = (
        # Copies of a sentence count once.
        encoded.groupBy(*_PAIR, "sentence")
        .agg(F.min("encoding").alias("encoding"))
        .selectExpr(*_PAIR, f"inline(transform(sequence(0, {len(relations) - 1}), {parts}))")
        .groupBy(*_PAIR, "at")
        .agg(F.expr(f"1 / (1 + exp(-({logit}))) chance"), F.expr("max(attention) top"))
        .where(F.col("chance") >= floor)
    )
    found = encoded.join(bags, _PAIR, "inner").where(f"encoding[3 * at] >= top - {EVIDENCE_MARGIN}")
    named = {"relation": F.lit(list(relations))[F.col("at")], "confidence": F.round("chance", 4)}
    return found.withColumns(named).select(encoded.columns)
