"""Write the graph, or a part of it, as one HTML file that works offline."""

from collections.abc import Sequence
from dataclasses import asdict

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.printing import print_json
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.explore.view import FACTS, view


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("view", __doc__)
    parser.add_knowledge_base()
    parser.add_argument("--to", required=True, metavar="FILE.html", help="the page")
    parser.add_argument("--around", metavar="NAME", help="take the facts near this entity, not the most important")
    parser.add_argument("--facts", type=int, default=FACTS, metavar="N", help=f"the most facts (default: {FACTS})")
    parser.add_argument("--since", type=int, metavar="N", help="mark what is new since this version")
    parser.add_argument("--version", type=int, metavar="N", help="an earlier version (default: the newest)")
    arguments = parser.parse_args(argv)
    options = {name: getattr(arguments, name) for name in ("around", "facts", "since", "version")}
    summary = view(spark_for(arguments.kb), arguments.kb, arguments.to, **options)
    print_json(asdict(summary)) if arguments.json else print(summary)


if __name__ == "__main__":
    raise SystemExit(main())
