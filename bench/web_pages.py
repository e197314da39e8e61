"""How much of each saved page's article the HTML reader keeps, and how much else, by shingles of four words.

The folder holds NAME.html.gz for each page and articles.json, {NAME: {"text": ...}}, as can be made from
Scrapinghub's article extraction benchmark. Scores are averaged over pages. Rules are chosen on the first half
(every other page, by name), so the second shows how they carry over.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from factmill.conf.settings import load_settings
from factmill.udfs.readers import read_inputs


class Score(NamedTuple):
    recall: float
    precision: float
    characters: int
    seconds: float


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)))


def score(page: Path, article: str) -> Score:
    settings = load_settings().read
    start = time.process_time()
    text = " ".join(row.text or "" for row in read_inputs([str(page)], settings))
    seconds = time.process_time() - start
    kept, wanted = shingles(text), shingles(article)
    right = (kept & wanted).total()
    return Score(right / wanted.total(), right / kept.total(), len(text), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    articles = json.loads((folder / "articles.json").read_text("utf-8"))
    pages = [(folder / f"{name}.html.gz", articles[name]["text"]) for name in sorted(articles)]
    score(*pages[0])  # Imports are left out of the time.
    scores = [score(*page) for page in pages]
    print(f"{'pages':<16}{'recall':>8}{'precision':>11}{'kB of text a core-second':>26}")
    for name, part in ("first half", scores[::2]), ("second half", scores[1::2]), (f"all {len(scores)}", scores):
        recalls, precisions, sizes, seconds = zip(*part, strict=True)
        print(f"{name:<16}{mean(recalls):>8.3f}{mean(precisions):>11.3f}{sum(sizes) / sum(seconds) / 1000:>26.0f}")


if __name__ == "__main__":
    main()
