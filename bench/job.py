"""What the whole `extract` job costs: its start-up, ten times the text, a refresh of 1% and one very long document.

python bench/job.py CORPUS [--mb 24] [--repeats 3]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from corpus import EXAMPLES, first, megabytes, sample, write
from processes import Cost, measure, print_rows

from factmill.conf.disk import cache_folder

SCRIPT = Path(__file__).parents[1] / "jobs" / "extract.py"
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
    parser.add_argument("--repeats", type=int, default=3, help="short runs are timed by their median")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        extract(EXAMPLES, folder / "warm")  # Fills the caches.
        runs = [start_up(folder / str(at)) for at in range(arguments.repeats)]
        bare, ten, again, submitted, resubmitted, sentence = map(median, zip(*runs, strict=True))
        rows = [
            ("Bare script: start Spark, write and read a Delta table", f"{bare:.1f} s"),
            ("Ten short documents", f"{ten:.1f} s, {ten / bare:.2f}x"),
            ("The same run again", f"{again:.1f} s, {again / bare:.2f}x"),
            ("Ten short documents under spark-submit", f"{submitted:.1f} s, {submitted / bare:.2f}x"),
            ("The same run again under spark-submit", f"{resubmitted:.1f} s, {resubmitted / bare:.2f}x"),
            ("predict on one sentence", f"{sentence:.2f} s"),
        ]
        if arguments.mb:
            documents = sample(arguments.corpus, arguments.mb)
            rows += [one_long(folder, documents), *at_size(folder, documents, ten)]
    print_rows(rows)


def extract(corpus: Path, kb: Path) -> Cost:
    return measure("factmill", "extract", corpus, "--kb", kb, "--json")


def start_up(folder: Path) -> list[float]:
    costs = [measure(sys.executable, "-c", BARE, cache_folder() / "jars" / "*", folder / "table")]
    costs += [extract(EXAMPLES, folder / "kb") for _ in range(2)]
    costs += [measure("spark-submit", SCRIPT, EXAMPLES, "--kb", folder / "submitted") for _ in range(2)]
    costs += [measure("factmill", "predict", write(folder / "one.jsonl", [{"text": "Ada Quill was born in Leeds."}]))]
    return [cost.seconds for cost in costs]


def one_long(folder: Path, documents: list[dict]) -> tuple[str, str]:
    book = {"id": "book", "text": "\n\n".join(each["text"] for each in first(documents, 5))}
    cost = extract(write(folder / "book.jsonl", [book, *first(documents[::-1], 1)]), folder / "book")
    what = f"One document of {megabytes([book]):.1f} MB with 1 MB of others: the idlest core"
    return what, f"{cost.seconds:.0f} s, {cost.idle:.1%} idle"


def at_size(folder: Path, documents: list[dict], ten: float) -> list[tuple[str, str]]:
    corpus, size = folder / "corpus.jsonl", megabytes(documents)
    tenth = extract(write(folder / "tenth.jsonl", first(documents, size / 10)), folder / "tenth")
    full = extract(write(corpus, documents), folder / "kb")

    edited = first(documents, size / 100)
    for document in edited:
        document["text"] += "\n\nAda Quill was born in Leeds."
    refresh = extract(write(corpus, documents), folder / "kb")
    assert json.loads(refresh.output)["extracted"] == len(edited)
    share = (refresh.seconds - ten) / full.seconds
    return [
        (f"A build of {size / 10:.1f} MB", f"{tenth.seconds:.0f} s, {tenth.gigabytes:.2f} GB"),
        (f"A build of {size:.1f} MB", f"{full.seconds:.0f} s, {full.gigabytes:.2f} GB"),
        ("  against the tenth's time", f"{full.seconds / tenth.seconds:.1f}x"),
        (f"Refresh with {megabytes(edited) / size:.1%} changed", f"{refresh.seconds:.0f} s"),
        ("  beyond ten documents' time, of the full build's", f"{share:.1%}"),
    ]


if __name__ == "__main__":
    main()
