"""Print random merges of differing names across documents, each with its two sentences, for judging."""

import argparse
import random
from collections import defaultdict

import pyarrow.compute as pc

from factmill.pipelines.store import open_version


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--min-confidence", type=float, default=0.8)
    args = parser.parse_args()
    version = open_version(None, args.kb)
    things = version.dataset("entities").to_table(filter=pc.field("value").is_null()).to_pylist()
    aliases = {entity["id"]: entity["aliases"] for entity in things}
    uses = defaultdict(lambda: defaultdict(dict))
    for row in version.dataset("support").to_table(filter=pc.field("confidence") >= args.min_confidence).to_pylist():
        for id, name in ((row[f"{end}_id"], row[f"{end}_mention"]) for end in ("head", "tail")):
            if name in aliases.get(id, ()):
                uses[id][name][row["document"]] = " ".join(row["sentence"].split())
    merges = []
    for _, names in sorted(uses.items()):
        usual = max(names, key=lambda name: (len(names[name]), name))
        for name, sentences in sorted(names.items()):
            if elsewhere := sorted(sentences.keys() - names[usual].keys()):
                merges.append(((name, sentences[elsewhere[0]]), (usual, names[usual][min(names[usual])])))
    print(f"{len(merges):,} merges")
    for number, pair in enumerate(random.Random(args.seed).sample(merges, min(args.count, len(merges))), 1):
        for name, sentence in pair:
            at = max(sentence.find(name), 0)
            print(f"{number:4} {name}: {sentence[max(0, at - 60) : at + len(name) + 60]}")


if __name__ == "__main__":
    main()
