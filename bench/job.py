"""What the whole `extract` job costs: its start-up, each further megabyte, its memory, and a refresh of 1%.

python bench/job.py CORPUS [--mb 24] [--predict-mb 4] [--repeats 3]
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from processes import Cost, measure, print_rows

from factmill.conf.cache import cache_folder
from factmill.conf.settings import load_settings
from factmill.udfs.readers import read_inputs

EXAMPLES = Path(__file__).parents[1] / "examples" / "documents"
#: The least that a Spark job on Delta costs, with the two settings that anyone would change for a small table.
BARE = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.config(map={
    "spark.driver.extraClassPath": sys.argv[1],
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.shuffle.partitions": "2",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.ui.enabled": "false",
}).getOrCreate()
spark.range(10).write.format("delta").save(sys.argv[2])
spark.read.format("delta").load(sys.argv[2]).collect()
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="documents in any format that factmill reads")
    parser.add_argument("--mb", type=float, default=24, help="the text to build from; 0 times the start-up only")
    parser.add_argument("--predict-mb", type=float, default=4, help="the sample of it that `predict` reads")
    parser.add_argument("--repeats", type=int, default=3, help="short runs are timed by their median")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        extract(EXAMPLES, folder / "warm")  # Fills the caches.
        bare, ten, again = map(
            median, zip(*(start_up(folder / str(at)) for at in range(arguments.repeats)), strict=True)
        )
        rows = [
            ("Bare script: start Spark, write and read a Delta table", f"{bare:.1f} s", ""),
            ("Ten short documents", f"{ten:.1f} s, {ten / bare:.2f}x", "2x"),
            ("The same run again", f"{again:.1f} s, {again / bare:.2f}x", "1.2x"),
        ]
        if arguments.mb:
            rows += at_size(folder, sample(arguments.corpus, arguments.mb), arguments.predict_mb, ten)
    print_rows(rows)


def extract(corpus: Path, kb: Path) -> Cost:
    return measure("factmill", "extract", corpus, "--kb", kb, "--json")


def start_up(folder: Path) -> tuple[float, float, float]:
    bare = measure(sys.executable, "-c", BARE, cache_folder() / "jars" / "*", folder / "table")
    return bare.seconds, extract(EXAMPLES, folder / "kb").seconds, extract(EXAMPLES, folder / "kb").seconds


def at_size(folder: Path, documents: list[dict], predict_mb: float, ten: float) -> list[tuple[str, str, str]]:
    corpus, size = folder / "corpus.jsonl", megabytes(documents)
    full = extract(write(corpus, documents), folder / "kb")
    words = sum(len(document["text"].split()) for document in documents)

    edited = first(documents, size / 100)
    for document in edited:
        document["text"] += "\n\nAda Quill was born in Leeds."
    refresh = extract(write(corpus, documents), folder / "kb")
    assert json.loads(refresh.output)["extracted"] == len(edited)

    part = first(documents, predict_mb)
    floor = load_settings().model.floor
    predict = [
        measure("factmill", "predict", path, "--min-confidence", floor).seconds
        for path in (EXAMPLES, write(folder / "part.jsonl", part))
    ]
    per_mb, predict_per_mb = (full.seconds - ten) / size, (predict[1] - predict[0]) / megabytes(part)
    share = (refresh.seconds - ten) / full.seconds
    return [
        (f"Full build of {size:.1f} MB", f"{full.seconds:.0f} s", ""),
        ("  words a second", f"{words / full.seconds:,.0f}", ""),
        ("  peak memory", f"{full.gigabytes:.2f} GB", "4 GB"),
        ("Each further MB: predict", f"{predict_per_mb:.1f} s", ""),
        ("Each further MB: extract", f"{per_mb:.1f} s, {per_mb / predict_per_mb:.2f}x", "1.25x"),
        (f"Refresh with {megabytes(edited) / size:.1%} changed", f"{refresh.seconds:.0f} s", ""),
        ("  beyond ten documents' time, of the full build's", f"{share:.1%}", "10%"),
    ]


def sample(corpus: str, mb: float) -> list[dict]:
    """Return this much of the corpus, in a fixed random order."""
    rows = (row for row in read_inputs([corpus], load_settings().read) if row.outcome == "document")
    documents = [{"id": at, "title": row.title, "text": row.text} for at, row in enumerate(rows)]
    random.Random(0).shuffle(documents)
    return first(documents, mb)


def first(documents: list[dict], mb: float) -> list[dict]:
    """Return the first documents that fit in this many megabytes."""
    chosen = []
    for document in documents:
        if (size := megabytes([document])) <= mb:
            chosen.append(document)
            mb -= size
    return chosen


def megabytes(documents: list[dict]) -> float:
    return sum(len(document["text"].encode()) for document in documents) / 1e6


def write(path: Path, documents: list[dict]) -> Path:
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


if __name__ == "__main__":
    main()
