"""Print random merges of differing names, or splits of equal ones, each with its two sentences, for judging.

Countries, titles, kinds and values are left out.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import pyarrow.compute as pc

from factmill.models.resolution.lexicon import countries
from factmill.models.resolution.name import plain_key
from factmill.models.resolution.namesakes import SHARED_ID
from factmill.pipelines.explore.selection import ATTRIBUTE_TYPES
from factmill.pipelines.store import Version, open_version

#: For each entity and name, the sentence of each document.
Uses = dict[str, dict[str, dict[str, str]]]
#: What is printed first, the name, and a sentence.
Use = tuple[str, str, str]


def read_uses(version: Version, entities: dict[str, dict]) -> Uses:
    uses: Uses = defaultdict(lambda: defaultdict(dict))
    support = version.dataset("support").to_table(filter=pc.field("confidence") >= version.min_confidence)
    for row in support.to_pylist():
        for id, name in ((row[f"{end}_id"], row[f"{end}_mention"]) for end in ("head", "tail")):
            if id in entities and name in entities[id]["aliases"]:
                uses[id][name][row["document"]] = " ".join(row["sentence"].split())
    return uses


def merges(uses: Uses, across: bool) -> Iterator[tuple[Use, Use]]:
    """Yield each name beside its entity's usual one; if `across`, only where it stands in a document without that."""
    for _, names in sorted(uses.items()):
        usual = max(names, key=lambda name: (len(names[name]), name))
        for name, sentences in sorted(names.items()):
            elsewhere = sorted(sentences.keys() - names[usual].keys())
            if elsewhere or (not across and name != usual):
                document = min(elsewhere or sentences)
                beside = names[usual].get(document) or names[usual][min(names[usual])]
                yield (name, name, sentences[document]), (usual, usual, beside)


def splits(uses: Uses, entities: dict[str, dict]) -> Iterator[tuple[Use, Use]]:
    """Yield, for each name that has namesakes, two of them."""
    families: dict[str, list[Use]] = defaultdict(list)
    for id in sorted(id for id in uses if entities[id]["label"]):
        name, sentences = max(uses[id].items())
        families[id[:SHARED_ID]].append((entities[id]["label"], name, sentences[min(sentences)]))
    return (random.choice(pairs) for family in families.values() if (pairs := list(combinations(family, 2))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--splits", action="store_true")
    parser.add_argument("--across", action="store_true", help="only merges across documents")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    random.seed(args.seed)
    version = open_version(None, args.kb)
    things = version.dataset("entities").to_table(filter=~pc.field("type").isin(ATTRIBUTE_TYPES)).to_pylist()
    entities = {each["id"]: each for each in things if each["label"] or plain_key(each["name"]) not in countries()[0]}
    uses = read_uses(version, entities)
    pairs = list(splits(uses, entities) if args.splits else merges(uses, args.across))
    print(f"{len(pairs):,} in all")
    for number, pair in enumerate(random.sample(pairs, min(args.count, len(pairs))), 1):
        for label, name, sentence in pair:
            at = max(sentence.find(name), 0)
            print(f"{number:4} {label}: {sentence[max(0, at - 60) : at + len(name) + 60]}")


if __name__ == "__main__":
    main()
