"""Make a model for relations that you give in plain words: a slow teacher labels a sample, and the model learns it."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from factmill.jobs.common.arguments import COLUMN_FLAGS, Parser, read_settings
from factmill.jobs.common.printing import print_json, print_table, printable
from factmill.jobs.common.running import command
from factmill.jobs.train import show_training, training_rows
from factmill.pipelines.progress import Progress
from factmill.pipelines.teach import LABELS, REMOTE_PASSAGES, teach

_OPTIONS = ("inputs", "schema", "out", "teacher", "teacher_model", "minutes", "passages", "only", "seed", "overwrite")


@command
def main(argv: Sequence[str]) -> None:
    arguments = _parse(argv)
    show_training()
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    # The card may be published, and the query of a teacher's URL may hold a key.
    typed = shlex.join(["factmill", "teach", *(each.partition("?")[0] if "://" in each else each for each in argv)])
    summary = teach(**options, settings=read_settings(arguments), progress=Progress(sys.stderr), command=typed)
    for warning in summary["warnings"]:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    if arguments.json:
        print_json(summary)
    else:
        _report(summary)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser("teach", __doc__)
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="files, folders or globs of documents")
    add("--schema", required=True, metavar="FILE", help="a TOML file with each relation's phrase, head and tail")
    add("--out", required=True, metavar="DIR", help="the model folder to write")
    add("--minutes", type=float, default=30, metavar="X", help="the longest that it may take (default: 30)")
    add("--teacher", metavar="URL", help="an OpenAI-compatible server, whose key is in FACTMILL_TEACHER_KEY")
    add("--teacher-model", metavar="NAME", help="the server's model, if it has more than one")
    add("--passages", type=int, metavar="N", help=f"the most to label (default: {REMOTE_PASSAGES:,} for a server)")
    add("--only", action="store_true", help="drop the default model's relations")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the random passages and of training")
    add("--overwrite", action="store_true", help="replace the model in --out, and its labels")
    add("--json", action="store_true", help="print JSON in place of text")
    parser.add_settings(*COLUMN_FLAGS)
    return parser.parse_args(argv)


def _report(summary: dict[str, Any]) -> None:
    teaching, labels = summary["teaching"], Path(summary["model"], LABELS)
    for id, found in teaching["found"].items():
        print(printable(f"{id}: {found['facts']:,} facts"))
        for each in found["examples"]:
            print(printable(f"    {each['head']} | {id} | {each['tail']}  ({each['confidence']:.2f})"))
            print(printable(f"        {each['text']}"))
        print()
    documents = f"{teaching['documents']:,} read, {teaching['unread']:,} not usable"
    labelled = f"{teaching['passages']:,} passages by {teaching['teacher']}, in {labels / 'train.jsonl'}"
    print_table([["Documents", documents], ["Labels", labelled], *training_rows(summary)])
    print("\nValidation is agreement with the teacher, so read some labels. To train again on corrected ones:")
    print(printable(f"  factmill train --data {shlex.quote(str(labels))} --out corrected-model"))


if __name__ == "__main__":
    raise SystemExit(main())
