"""List the input that a run could not use, with the reasons."""

from collections.abc import Sequence

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.printing import print_json, printable
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.runs import list_rejects


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("rejects", __doc__)
    parser.add_knowledge_base()
    parser.add_argument("--run", type=int, metavar="N", help="the run (default: the last that read an input)")
    arguments = parser.parse_args(argv)
    for row in list_rejects(spark_for(arguments.kb), arguments.kb, arguments.run):
        if arguments.json:
            print_json(row)
        else:
            place = ", ".join(filter(None, (row["file"], row["position"], row["id"] and f"id {row['id']}")))
            print(printable(f"{row['outcome']:<11}{place}: {row['reason']}"))


if __name__ == "__main__":
    raise SystemExit(main())
