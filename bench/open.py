"""Score `--model open` on CaRB, beside the systems whose output the folder holds.

The measure is CaRB's: words shared slot by slot, each gold tuple's best match for recall, one-to-one matches for
precision, and F1 at the best confidence threshold.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from factmill.udfs.prediction import predict

BE = {"be", "is", "am", "are", "was", "were", "been", "being"}


class Found(NamedTuple):
    subject: str
    phrase: str
    object: str
    confidence: float = 1.0


Tuples = dict[str, list[Found]]


def key(sentence: str) -> str:
    return re.sub(r"-[LR][RSC]B-|\W|_", "", sentence)


def rows(path: Path) -> list[list[str]]:
    return [line.strip().split("\t") for line in path.read_text("utf-8").splitlines()]


def read_gold(path: Path) -> Tuples:
    gold = defaultdict(list)
    for sentence, phrase, *arguments in rows(path):
        subject, *others = [each for each in arguments if "C: " not in each]
        gold[sentence.strip()].append(Found(subject, phrase, " ".join(others)))
    return gold


def read_clausie(path: Path) -> Tuples:
    found, sentence = defaultdict(list), ""
    for row in rows(path):
        if len(row) == 1:
            sentence = row[0]
        elif len(row) == 5:
            found[key(sentence)].append(Found(*(cell[1:-1] for cell in row[1:4]), float(row[4])))
    return found


def overlap(gold: Found, found: Found) -> tuple[float, float]:
    """Return precision and recall. A gold tuple without an object leaves the found one's unread."""
    slots = [(Counter(gold[slot].split()), Counter(found[slot].split())) for slot in range(3 if gold.object else 2)]
    shared = [(ours & theirs).total() for ours, theirs in slots]
    shared[1] += bool((slots[1][1] - slots[1][0])["be"] and BE & slots[1][0].keys())
    if not shared[1]:
        return 0.0, 0.0
    return sum(shared) / sum(theirs.total() for _, theirs in slots), sum(shared) / sum(
        ours.total() for ours, _ in slots
    )


def match(gold: Found, found: Found) -> tuple[float, float]:
    """Reported speech may have its arguments either way round."""
    turned = Found(found.object, found.phrase, found.subject)
    is_speech = re.search("said|told|added|adds|says", gold.phrase)
    return max(overlap(gold, found), overlap(gold, turned)) if is_speech else overlap(gold, found)


def curve(gold: Tuples, found: Tuples) -> list[tuple[float, float, float, float]]:
    """Return F1, precision, recall and the threshold, for each threshold from the highest down."""
    steps: dict[float, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for sentence, expected in gold.items():
        given = found.get(key(sentence), [])
        pairs = [(*match(one, other), i, j) for i, one in enumerate(expected) for j, other in enumerate(given)]
        pairs.sort(key=lambda pair: -pair[0])
        before = [0.0, 0.0, 0.0]
        for threshold in sorted({each.confidence for each in given}, reverse=True):
            now, recalls, used = [0.0, 0.0, sum(each.confidence >= threshold for each in given)], Counter(), set()
            for precision, recall, i, j in (pair for pair in pairs if given[pair[3]].confidence >= threshold):
                recalls[i] = max(recalls[i], recall)
                if not used & {i, ~j}:
                    used |= {i, ~j}
                    now[0] += precision
            now[1] = recalls.total()
            steps[threshold] = [sum_ + new - old for sum_, new, old in zip(steps[threshold], now, before, strict=True)]
            before = now
    points, sums, size = [], [0.0, 0.0, 0.0], sum(map(len, gold.values()))
    for threshold in sorted(steps, reverse=True):
        sums = [sum_ + step for sum_, step in zip(sums, steps[threshold], strict=True)]
        precision, recall = sums[0] / sums[2], sums[1] / size
        points.append((2 * precision * recall / (precision + recall or 1), precision, recall, threshold))
    return points


def extract(sentences: list[str], model: str) -> Tuples:
    found = defaultdict(list)
    for record in predict(sentences, model, min_confidence=0):
        parts = (record[name] for name in ("head_mention", "relation", "tail_mention", "confidence"))
        found[key(sentences[int(record["document"])])].append(Found(*parts))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--model", default="open")
    arguments = parser.parse_args()
    gold = read_gold(arguments.folder / f"{arguments.split}.tsv")
    ours = curve(gold, extract(list(gold), arguments.model))
    clausie = curve(gold, read_clausie(arguments.folder / "clausie_output.txt"))
    print(f"{'':<28}{'F1':>6}{'P':>6}{'R':>6}")
    for name, point in {
        "ClausIE, best threshold": max(clausie),
        "open, best threshold": max(ours),
        "open, every record": ours[-1],
        "open, confidence 0.8": [point for point in ours if point[3] >= 0.8][-1],
    }.items():
        print(f"{name:<28}{''.join(f'{100 * figure:>6.1f}' for figure in point[:3])}")


if __name__ == "__main__":
    main()
