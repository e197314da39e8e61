"""Times every command and Python function on a small and a large input, and draws where the time goes.

    python bench/everything.py CORPUS [--mb 2] [--records 300000] [--picture FILE]

The small input is the ten documents of examples/, with 1,000 made-up evidence records. A command's figures include its
start. The functions share one warm Spark session, whose memory is counted in each.
"""

import argparse
import csv
import tempfile
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from corpus import EXAMPLES, sample, write
from load import write_records
from processes import KINDS, Cost, measure, watched

from factmill.models.records import Document
from factmill.pipelines.bags.job import make_bags
from factmill.pipelines.explore.entity import show
from factmill.pipelines.explore.view import view
from factmill.pipelines.export import export
from factmill.pipelines.extract import extract
from factmill.pipelines.graph import load_graph
from factmill.pipelines.load import load
from factmill.pipelines.reclaim import reclaim
from factmill.pipelines.runs import list_rejects, list_runs
from factmill.pipelines.session import start_spark
from factmill.pipelines.store import open_version
from factmill.pipelines.suggest.complete import complete
from factmill.pipelines.suggest.discover import discover
from factmill.udfs.prediction import predict

COLUMNS = [(form, size) for form in ("command", "function") for size in ("small", "large")]
Costs = dict[str, dict[tuple[str, str], Cost]]


class Step(NamedTuple):
    name: str
    arguments: list | None
    #: Takes the SparkSession.
    function: Callable | None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="documents in any format that factmill reads")
    parser.add_argument("--mb", type=float, default=2, help="the large input's text")
    parser.add_argument("--records", type=int, default=300_000, help="the large input's evidence records")
    parser.add_argument("--picture", type=Path, default=Path("time.png"))
    arguments = parser.parse_args()
    inputs = {
        "small": (sample(EXAMPLES, 1), 1000),
        "large": (sample(arguments.corpus, arguments.mb), arguments.records),
    }
    costs: Costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        measure("factmill", "extract", EXAMPLES, "--kb", Path(scratch, "warm"))  # Fills the caches.
        spark = None
        for form, size in COLUMNS:
            if form == "function" and not spark:
                spark = start_spark()
                extract(spark, EXAMPLES, Path(scratch, "session"))
            for step in steps(Path(scratch, f"{form}-{size}"), *inputs[size]):
                found = costs.setdefault(step.name, {})
                if spark and step.function:
                    with watched() as found[form, size]:
                        step.function(spark)
                elif not spark and step.arguments:
                    found[form, size] = measure("factmill", *step.arguments)
    print_costs(costs)
    draw(costs, arguments.picture)


def steps(folder: Path, documents: list[dict], count: int) -> Iterator[Step]:
    """Each step is run before the next is made, and may need what the earlier ones wrote."""
    folder.mkdir()
    text, records = write(folder / "text.jsonl", documents), write_records(folder / "records.jsonl", count)
    kb, loaded, bags, model, found = (folder / name for name in ("kb", "loaded", "bags", "model", "found"))
    turtle, page = folder / "graph.ttl", folder / "graph.html"
    given = [Document(str(each["id"]), each["text"], each["title"] or "") for each in documents]
    yield Step("predict", ["predict", text], lambda _: predict(given))
    for name in ("extract", "extract again"):
        yield Step(name, ["extract", text, "--kb", kb], lambda spark: extract(spark, text, kb))
    yield Step("load", ["load", records, "--kb", loaded], lambda spark: load(spark, records, loaded))
    yield Step("export", ["export", "--kb", loaded, "--to", turtle], lambda spark: export(spark, loaded, turtle))
    yield Step("load_graph", None, lambda spark: load_graph(spark, loaded).vertices.groupBy().max().collect())
    yield Step("show", ["show", "Hubbington", "--kb", loaded], lambda _: show(None, loaded, "Hubbington"))
    yield Step("view", ["view", "--kb", loaded, "--to", page], lambda _: view(None, loaded, page))
    yield Step("runs", ["runs", "--kb", loaded], lambda _: list_runs(None, loaded))
    yield Step("rejects", ["rejects", "--kb", loaded], lambda _: list(list_rejects(None, loaded)))
    yield Step("reclaim", ["reclaim", "--kb", loaded], lambda spark: reclaim(spark, loaded))
    yield Step("complete", ["complete", "--kb", kb], lambda _: complete(None, kb))
    if find_spec("en_core_web_sm"):
        arguments = ["discover", text, "--kb", kb, "--out", found]
        yield Step("discover", arguments, lambda _: discover(None, [str(text)], kb, found))
    seed = write_seed(kb, folder / "seed.csv")
    arguments = ["bags", text, "--seed-kb", seed, "--out", bags]
    yield Step("bags", arguments, lambda spark: make_bags(spark, text, seed, bags))
    yield Step("train", ["train", "--data", bags, "--epochs", 1, "--out", model], None)
    yield Step("evaluate", ["evaluate", "--model", model, "--data", bags / "joint" / "train.jsonl"], None)


def write_seed(kb: Path, path: Path) -> Path:
    """Write a knowledge base's facts as a seed base."""
    version = open_version(None, kb)
    names = {row["id"]: row["name"] for row in version.dataset("entities").to_table().to_pylist()}
    facts = version.dataset("facts").to_table().to_pylist()
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((names[fact["head_id"]], fact["relation"], names[fact["tail_id"]]) for fact in facts)
        csv.writer(file).writerows([("head", "relation", "tail"), *rows])
    return path


def print_costs(costs: Costs) -> None:
    print(f"{'':<14}" + "".join(f"{f'{form}, {size}':>20}" for form, size in COLUMNS))
    for name, found in costs.items():
        cells = (f"{c.seconds:.1f} s, {c.gigabytes:.2f} GB" if (c := found.get(at)) else "" for at in COLUMNS)
        print(f"{name:<14}" + "".join(f"{cell:>20}" for cell in cells))


def draw(costs: Costs, path: Path) -> None:
    """Draw each time as a bar, divided as the cores' time was."""
    from matplotlib.figure import Figure
    from psutil import cpu_count

    figure = Figure(figsize=(11, 4.6), dpi=110, layout="constrained")
    for axes, at in zip(figure.subplots(1, len(COLUMNS), sharey=True), COLUMNS, strict=True):
        column = [found.get(at, Cost()) for found in costs.values()]
        axes.barh(list(costs), [cost.seconds for cost in column], color="0.85", label="Idle")
        left = [0.0] * len(column)
        for kind in KINDS:
            widths = [cost.busy[kind] / cpu_count() for cost in column]
            axes.barh(list(costs), widths, left=left, label=kind)
            left = [start + width for start, width in zip(left, widths, strict=True)]
        axes.set(title=f"{at[0].capitalize()}, {at[1]} input", xlabel="Seconds", ylim=(len(column) - 0.5, -0.5))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path)


if __name__ == "__main__":
    main()
