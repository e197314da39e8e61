"""Train an extractor on labelled text."""

import argparse
import logging
import math
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.text import read_text
from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json, print_table, printable
from factmill.jobs.common.running import command
from factmill.models.architectures import ARCHITECTURES
from factmill.models.folder import find_model
from factmill.models.training.checks import check_names, check_split, count_relations
from factmill.models.training.job import Job
from factmill.models.training.schemas import parse_descriptions, schema_of
from factmill.models.training.session import data_summary, require_torch, train_model
from factmill.models.training.split import split
from factmill.udfs.readers.labelled import data_path, find_part, read_part

_THESIS = {"arch": "seq2seq", "base": "FacebookAI/roberta-base", "learning_rate": 5e-5}
#: The defaults that each preset gives to the arguments.
PRESETS = {
    "thesis-webnlg": _THESIS | {"epochs": 100, "batch_size": 8},
    "thesis-nyt": _THESIS | {"epochs": 60, "batch_size": 32},
}


@command
def main(argv: Sequence[str]) -> None:
    arguments = parse(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("factmill").setLevel(logging.INFO)
    if arguments.recipe:
        _rebuild_default(arguments)
        return
    job, warnings = read_job(arguments)
    for warning in warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    if arguments.check:
        summary = data_summary(job, warnings)
    else:
        typed = shlex.join(["factmill", "train", *argv])
        summary = train_model(arguments.arch, job, warnings, typed, arguments.overwrite)
    if arguments.json:
        print_json(summary)
    else:
        print_table(_rows(summary))


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser("train", __doc__)
    add = parser.add_argument
    trained = [name for name, architecture in ARCHITECTURES.items() if architecture.trained]
    add("--arch", default="joint", choices=trained, help="the kind of extractor (default: joint)")
    add("--data", required=True, metavar="PATH", type=Path, help="labelled examples: a file, or a folder of them")
    add("--out", metavar="DIR", type=Path, help="the model folder to write")
    add("--validation", metavar="FILE", type=Path, help="examples to choose the checkpoint by (default: a tenth)")
    add("--schema", metavar="FILE", type=Path, help="a TOML file of the relations' labels, phrases, types and IRIs")
    add("--base", metavar="M", help="the model or pretrained checkpoint to start from: a folder or a hub name")
    add("--only", action="store_true", help="drop the relations of the starting model that the data lacks")
    add("--epochs", type=_positive(int), metavar="N", help="passes over the data")
    add("--batch-size", type=_positive(int), metavar="N", help="examples in one step")
    add("--learning-rate", type=_positive(float), metavar="X", help="the peak rate of the pretrained layers")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the starting weights and the order of examples")
    add("--preset", choices=PRESETS, help="the thesis's seq2seq settings")
    add("--recipe", choices=["default"], help="rebuild the default model from the public data sets in --data")
    add("--check", action="store_true", help="check the data, and train nothing")
    add("--overwrite", action="store_true", help="replace the model or the interrupted run in --out")
    add("--json", action="store_true", help="print JSON in place of text")
    parser.add_settings()
    arguments = parser.parse_args(argv)
    if arguments.preset:
        # The thesis's best model shares its weights, unless the user names the parts.
        shared = not (arguments.base or arguments.config or any("seq2seq.decoder" in each for each in arguments.set))
        parser.set_defaults(**PRESETS[arguments.preset], set=["seq2seq.shared=true"] if shared else [])
        arguments = parser.parse_args(argv)
        if arguments.arch != "seq2seq":
            parser.error(f"the preset {arguments.preset} is for --arch seq2seq")
    if not (arguments.out or (arguments.check and not arguments.recipe)):
        parser.error("the following arguments are required: --out")
    return arguments


def read_job(arguments: argparse.Namespace) -> tuple[Job, list[str]]:
    """Read and check the data. Return the job, and warnings about it."""
    settings, data = read_settings(arguments), data_path(arguments.data, arguments.arch)
    examples, name = read_part(data, "train")
    warnings = check_names(examples, name)
    if file := arguments.validation or find_part(data, "validation"):
        validation, name = read_part(file, "validation")
        warnings += check_names(validation, name)
    else:
        examples, validation = split(examples)
    file = arguments.schema or next(data.glob("schema.toml"), None)
    descriptions = parse_descriptions(read_text(file), file) if file else {}
    schema = schema_of(count_relations(examples), descriptions)
    if not schema:
        raise UsageError(f"{name} has too few facts to keep any back. Add some, or give --validation.")
    options = {
        key: getattr(arguments, key) for key in ("base", "epochs", "batch_size", "learning_rate", "seed", "only")
    }
    job = Job(examples, validation, schema, arguments.out, settings=settings, plain=bool(arguments.preset), **options)
    return job, warnings + check_split(examples, validation, descriptions)


def _rebuild_default(arguments: argparse.Namespace) -> None:
    if not (arguments.data / "training").is_dir():
        raise UsageError(f"{arguments.data} has no folder `training`. The default model's card lists what it needs.")
    require_torch("Training")
    from factmill.models.recipe.steps import rebuild

    rebuild(arguments.data, find_model(arguments.base), arguments.out)
    print(f"The model is in {arguments.out}.")


def _rows(summary: dict[str, Any]) -> list[list[str]]:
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


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
        return kind(text)

    return number


if __name__ == "__main__":
    raise SystemExit(main())
