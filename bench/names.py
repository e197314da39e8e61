"""Precision and recall of merging, over the pairs of mentions within a document, beside the substring rule.

All the mentions of a file in DocRED's format are resolved in one run, each with its type and its sentence.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from factmill.models.resolution.blocks import components
from factmill.pipelines import tables
from factmill.pipelines.resolution import resolve
from factmill.pipelines.session import start_spark

TYPES = {"PER": "Person", "ORG": "Organization", "LOC": "Place", "TIME": "Date", "NUM": "Number", "MISC": "Other"}


class Mention(NamedTuple):
    document: int
    entity: int
    name: str
    type: str
    sentence: str


def read_mentions(path: Path, limit: int | None) -> list[Mention]:
    return [
        Mention(number, entity, found["name"], TYPES[found["type"]], " ".join(document["sents"][found["sent_id"]]))
        for number, document in enumerate(json.loads(path.read_text("utf-8"))[:limit])
        for entity, mentions in enumerate(document["vertexSet"])
        for found in mentions
    ]


def factmill(mentions: list[Mention]) -> list[str]:
    """Make each mention the head of a record whose relation and tail say nothing about it."""
    spark = start_spark("bench names")
    rows = [
        ("bench", str(document), sentence, None, "is", name, type, None, [number], f"mention {number}", *[None] * 3)
        for number, (document, _, name, type, sentence) in enumerate(mentions)
    ]
    statements = spark.createDataFrame(
        [(*row[:2], None, *row[2:], 1.0, "asserted", None) for row in rows], tables.STATEMENTS
    )
    with resolve(statements, {}) as (_, support, _):
        ids = dict(support.selectExpr("head_span[0]", "head_id").collect())
    return [ids[number] for number in range(len(mentions))]


def by_substring(mentions: list[Mention], scope: Callable[[Mention], Hashable]) -> list[str]:
    """Merge any name that is, in whole words, part of a longer name of the same type and scope."""
    labels = [f"{scope(mention)} {mention.type}| {mention.name} " for mention in mentions]
    groups = defaultdict(set)
    for label in labels:
        groups[label.partition("|")[0]].add(label.partition("|")[2])
    pairs = ((group, name, other) for group, names in groups.items() for name in names for other in names)
    merged = components((f"{group}|{name}", f"{group}|{other}") for group, name, other in pairs if name in other)
    return [merged[label] for label in labels]


def score(mentions: list[Mention], ids: Sequence[Hashable]) -> list[str]:
    """Return precision and recall over all pairs, and over those whose names differ."""
    documents = defaultdict(list)
    for mention, id in zip(mentions, ids, strict=True):
        documents[mention.document].append((mention, id))
    counts = Counter(
        (one.name != other.name, one.entity == other.entity, id == other_id)
        for labelled in documents.values()
        for (one, id), (other, other_id) in combinations(labelled, 2)
    )
    figures = []
    for kinds in ((False, True), (True,)):
        right, wrong, missed = (
            sum(counts[differ, *outcome] for differ in kinds) for outcome in ((1, 1), (0, 1), (1, 0))
        )
        figures += [f"{right / (right + errors):.1%}" if right + errors else "-" for errors in (wrong, missed)]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="Re-DocRED's test.json")
    parser.add_argument("--documents", type=int, help="use only the first so many")
    args = parser.parse_args()
    mentions = read_mentions(args.data, args.documents)
    rules = {
        "factmill": factmill(mentions),
        "substring, all names in one run": by_substring(mentions, lambda _: None),
        "substring, a document at a time": by_substring(mentions, lambda mention: mention.document),
        "identical names only": [mention.name for mention in mentions],
    }
    print(f"{len(mentions):,} mentions in {mentions[-1].document + 1} documents")
    line = "{:30}{:>11}{:>8}{:>28}{:>8}".format
    print(line("rule", "precision", "recall", "differing names: precision", "recall"))
    for rule, ids in rules.items():
        print(line(rule, *score(mentions, ids)))


if __name__ == "__main__":
    main()
