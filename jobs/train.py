"""Train an extractor on labelled text."""

import argparse
import logging
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json, print_table
from factmill.jobs.common.running import command
from factmill.pipelines.progress import Progress
from factmill.pipelines.train import PRESETS, TRAINED, train


@command
def main(argv: Sequence[str]) -> None:
    arguments = _parse(argv)
    show_training()
    options = {name: value for name, value in vars(arguments).items() if name not in ("json", "set", "config")}
    options |= {"settings": read_settings(arguments), "progress": Progress(sys.stderr)}
    summary = train(**options, command=shlex.join(["factmill", "train", *argv]))
    if arguments.json:
        print_json(summary)
    elif arguments.recipe:
        print(f"The model is in {arguments.out}.")
    else:
        print_table(training_rows(summary))


def show_training() -> None:
    """Print the trainer's steps and losses on standard error."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("factmill").setLevel(logging.INFO)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser("train", __doc__)
    add = parser.add_argument
    add("--arch", choices=TRAINED, help="the kind of extractor (default: joint)")
    add("--data", required=True, metavar="PATH", type=Path, help="labelled examples: a file, or a folder of them")
    add("--out", metavar="DIR", type=Path, help="the model folder to write")
    add("--validation", metavar="FILE", type=Path, help="examples to choose the checkpoint by (default: a tenth)")
    add("--schema", metavar="FILE", type=Path, help="a TOML file of the relations' labels, phrases, types and IRIs")
    add("--base", metavar="M", help="the model or pretrained checkpoint to start from: a folder or a hub name")
    add("--only", action="store_true", help="drop the relations of the starting model that the data lacks")
    add("--epochs", type=int, metavar="N", help="passes over the data")
    add("--batch-size", type=int, metavar="N", help="examples in one step")
    add("--learning-rate", type=float, metavar="X", help="the peak rate of the pretrained layers")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the starting weights and the order of examples")
    add("--preset", choices=PRESETS, help="published seq2seq settings")
    add("--recipe", choices=["default"], help="rebuild the default model from the public data sets in --data")
    add("--check", action="store_true", help="check the data, and train nothing")
    add("--overwrite", action="store_true", help="replace the model or the interrupted run in --out")
    add("--json", action="store_true", help="print JSON in place of text")
    parser.add_settings()
    return parser.parse_args(argv)


def training_rows(summary: dict[str, Any]) -> list[list[str]]:
    kept = f", and {count:,} kept from the starting model" if (count := summary.get("kept_relations")) else ""
    rows = [
        ["Examples", f"{summary['examples']:,} to train on, {summary['validation_examples']:,} for validation"],
        ["Relations", f"{len(summary['relations']):,} with {sum(summary['relations'].values()):,} facts{kept}"],
    ]
    if "model" not in summary:
        return rows
    took = f"{summary['seconds']:,.0f} s on {summary['hardware']}"
    rows.append(["Training", took if summary["trained"] else "none: this run had finished before"])
    if scores := summary["validation"]:
        figures = f"precision {scores['precision']}, recall {scores['recall']}, F1 {scores['f1']}"
        best = f"best F1 {scores['best_f1']} at {scores['best_threshold']:.2f}"
        rows.append(["Validation", f"{figures} at confidence {scores['threshold']}; {best}"])
    return [*rows, ["Model", f"{summary['model']} ({summary['architecture']}); its README.md describes it"]]


if __name__ == "__main__":
    raise SystemExit(main())
