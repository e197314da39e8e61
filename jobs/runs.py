"""List a knowledge base's runs, with their settings and counts."""

from collections.abc import Sequence
from typing import Any

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.printing import print_json, print_table
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.runs import list_runs

_COUNTS = ("added", "changed", "removed", "rejected", "documents", "entities", "facts")


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("runs", f"{__doc__} --json gives every setting and count, one run to a line.")
    parser.add_knowledge_base()
    arguments = parser.parse_args(argv)
    runs = list_runs(spark_for(arguments.kb), arguments.kb)
    if arguments.json:
        for run in runs:
            print_json(run)
    else:
        print_table([("run", "started", "command", "status", "version", *_COUNTS, "given"), *map(_row, runs)])


def _row(run: dict[str, Any]) -> list[str]:
    done = run["status"] == "succeeded"
    counts = [f"{run['summary'][name]:,}" if done else "" for name in ("version", *_COUNTS)]
    arguments = dict(run["arguments"])
    given = arguments.pop("inputs")
    given += [f"--{name.replace('_', '-')}{'' if v is True else f' {v}'}" for name, v in arguments.items() if v]
    given += [f"--set {name}={run['settings'][name.split('.')[0]][name.split('.')[1]]}" for name in run["given"]]
    error = f"  ({run['error']})" if "error" in run else ""
    return [str(run["run"]), run["started"], run["command"], run["status"], *counts, " ".join(given) + error]


if __name__ == "__main__":
    raise SystemExit(main())
