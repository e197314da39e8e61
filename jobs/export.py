"""Write the graph to a file, in the format that its extension names, or sync it to a SPARQL store."""

from collections.abc import Sequence
from dataclasses import asdict

from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json
from factmill.jobs.common.running import command, session_for
from factmill.pipelines.export import check_target, export
from factmill.pipelines.graph.choice import read_day, read_statuses
from factmill.pipelines.runtime.files import needs_spark
from factmill.pipelines.store import open_version


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("export", __doc__)
    parser.add_knowledge_base()
    parser.add_argument("--to", required=True, metavar="FILE|URL", help="the file, or the store's update endpoint")
    parser.add_argument("--min-weight", type=int, default=1, metavar="N", help="the fewest sentences for a fact")
    parser.add_argument("--as-of", metavar="DATE", help="leave out what had not begun or had ended by this day")
    parser.add_argument(
        "--status", default="asserted", metavar="LIST", help="any of asserted (the default),uncertain,negated"
    )
    parser.add_argument("--provenance", action="store_true", help="add each fact's sentences and documents")
    parser.add_argument("--version", type=int, metavar="N", help="an earlier version (default: the newest)")
    parser.add_argument("--graph", metavar="IRI", help="the named graph, in N-Quads and in a store")
    parser.add_argument(
        "--full", action="store_true", help="compare all that the store holds, whatever it was last sent"
    )
    parser.add_settings("graph.min_confidence", "graph.base_iri")
    arguments = parser.parse_args(argv)
    settings = read_settings(arguments)
    arguments.as_of, arguments.status = read_day(arguments.as_of), read_statuses(arguments.status)
    if not needs_spark(arguments.kb):
        open_version(None, arguments.kb, arguments.version)
    check_target(arguments.to, graph=arguments.graph, settings=settings)

    options = {
        name: getattr(arguments, name)
        for name in ("min_weight", "provenance", "version", "graph", "full", "as_of", "status")
    }
    summary = export(
        session_for("factmill export", arguments.kb), arguments.kb, arguments.to, settings=settings, **options
    )
    print_json(asdict(summary)) if arguments.json else print(summary)


if __name__ == "__main__":
    raise SystemExit(main())
