"""Time finding a seed base's names in text, on one core, and again with ten times the text and ten times the names.

The time covers sentence splitting, the sieve, the join with the names and choosing the longest matches. Reading the
files and starting Spark are left out. About one word in eight is part of a name, and half of the names are in the base.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from factmill.pipelines.bags.job import staging
from factmill.pipelines.bags.matching import find_names
from factmill.pipelines.session import start_spark

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def word(number: int) -> str:
    return (word(number // len(SYLLABLES)) if number >= len(SYLLABLES) else "") + SYLLABLES[number % len(SYLLABLES)]


def name(number: int) -> str:
    """One to three words, of which the first is shared by many names."""
    return " ".join(word(part).title() for part in (5000 + number % 3000, number // 9, number)[-1 - number % 3 :])


def write(folder: Path, megabytes: float, names: int) -> None:
    random = np.random.default_rng(0)
    words = np.array([word(number) for number in range(70, 20_000)], object)
    texts, size = [], 0
    while size < megabytes * 1e6:
        rows = words[random.zipf(1.2, (20, 20)) % len(words)]
        # A few names are everywhere, and most are rare.
        for row, place, share in zip(*random.integers(1, 20, (2, 28)), random.random(28), strict=True):
            rows[row, place] = name(int((2 * names) ** share))
        texts.append(" ".join(f"The {' '.join(row)}." for row in rows))
        size += len(texts[-1])
    pq.write_table(pa.table({"id": [str(at) for at in range(len(texts))], "text": texts}), folder / "texts")
    labels = [name(2 * number) for number in range(names)]
    pq.write_table(pa.table({"entity": range(names), "label": labels, "name": labels}), folder / "names")


def measure(spark: SparkSession, megabytes: float, names: int) -> tuple[float, int]:
    with TemporaryDirectory() as scratch, staging(spark, f"file:{scratch}") as cached:
        write(Path(scratch), megabytes, names)
        start = time.perf_counter()
        found = find_names(*(spark.read.parquet(f"{scratch}/{table}") for table in ("texts", "names")), names, cached)
        mentions, _ = found.selectExpr("sum(size(mentions))", "sum(hash(text))").collect()[0]
        return time.perf_counter() - start, mentions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=float, default=30, help="the smaller corpus, in MB")
    parser.add_argument("--names", type=int, default=300_000, help="the smaller base")
    arguments = parser.parse_args()
    spark = start_spark("matching", {"spark.master": "local[1]"})
    measure(spark, arguments.mb / 5, arguments.names // 5)  # Warms the JVM and the Python worker.
    print(f"{'text, MB':>9} {'names':>11} {'mentions':>11} {'seconds':>8} {'MB/s':>6} {'time':>6}")
    first = None
    for text, base in ((1, 1), (10, 1), (1, 10), (10, 10)):
        megabytes, names = text * arguments.mb, base * arguments.names
        seconds, mentions = measure(spark, megabytes, names)
        first = first or seconds
        rate = megabytes / seconds
        print(f"{megabytes:9,.0f} {names:11,} {mentions:11,} {seconds:8.1f} {rate:6.1f} {seconds / first:5.1f}x")


if __name__ == "__main__":
    main()
