"""Score a model on labelled text."""

import sys
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json, print_table, printable
from factmill.jobs.common.running import command
from factmill.pipelines.evaluate import evaluate

_TABLES = {"by_overlap": "Overlap", "by_facts_per_text": "Facts per text", "by_training": "In training"}
_SHOWN_RELATIONS, _SHOWN_CHARACTERS = 20, 200


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("evaluate", __doc__)
    parser.add_argument("--model", metavar="M", help="a model folder or hub name, in place of the default model")
    parser.add_argument("--data", required=True, metavar="PATH", type=Path, help="labelled examples, or their folder")
    parser.add_argument("--plot", metavar="FILE", type=Path, help="draw the precision-recall curve: .png, .svg or .pdf")
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    parser.add_settings("graph.min_confidence")
    arguments = parser.parse_args(argv)
    report = evaluate(arguments.data, model=arguments.model, plot=arguments.plot, settings=read_settings(arguments))
    for warning in report["warnings"]:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    if arguments.json:
        print_json(report)
    else:
        _print(report)


def _print(report: dict[str, Any]) -> None:
    at_recall = ", ".join(f"{precision} at {recall}%" for recall, precision in report["precision_at_recall"].items())
    print_table(
        [
            ["Examples", f"{report['examples']:,}, with {report['expected']:,} facts"],
            [f"At {report['threshold']}", "precision {precision}, recall {recall}, F1 {f1}".format(**report)],
            ["Macro-F1", f"{report['macro_f1']}"],
            ["Best F1", f"{report['best_f1']} at {report['best_threshold']:.2f}"],
            ["Curve", f"area {report['area']}; precision {at_recall} recall"],
        ]
    )
    relations = list(report["relations"].items())
    tables = [(title, list(report.get(key, {}).items())) for key, title in _TABLES.items()]
    for title, groups in [*tables, ("Relation", relations[:_SHOWN_RELATIONS])]:
        if groups:
            print()
            rows = [[name, *(f"{f[k]:,}" for k in ("expected", "precision", "recall", "f1"))] for name, f in groups]
            print_table([[title, "Facts", "Precision", "Recall", "F1"], *rows])
    if len(relations) > _SHOWN_RELATIONS:
        print(f"--json has the other {len(relations) - _SHOWN_RELATIONS:,} relations.")
    for kind, errors in report.get("errors", {}).items():
        print(f"\n{kind.capitalize()}: {errors['count']:,}")
        for error in errors["examples"]:
            print(printable(f"  {shorten(error['text'], _SHOWN_CHARACTERS)}"))
            for side in ("found", "expected"):
                if error[side]:
                    print(printable(f"    {side:<9} {' | '.join(error[side])}"))


if __name__ == "__main__":
    raise SystemExit(main())
