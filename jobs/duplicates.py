"""Print the entities that are likely one, the most valuable first, as rows for the overrides file."""

import csv
import sys
from collections.abc import Sequence

from factmill.conf.cells import guarded
from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.printing import print_json, printable
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.explore.duplicates import duplicates

_COLUMNS = ["action", "name", "relation", "other", "reason"]


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("duplicates", __doc__)
    parser.add_knowledge_base()
    parser.add_argument("--top", type=int, default=100, metavar="N", help="the most rows to print (default: 100)")
    parser.add_argument("--version", type=int, metavar="N", help="an earlier version (default: the newest)")
    arguments = parser.parse_args(argv)
    rows = duplicates(spark_for(arguments.kb), arguments.kb, top=arguments.top, version=arguments.version)
    if arguments.json:
        for row in rows:
            print_json(row)
    else:
        cells = ([guarded(printable(" ".join(row[name].split()))) for name in _COLUMNS] for row in rows)
        csv.writer(sys.stdout, lineterminator="\n").writerows([_COLUMNS, *cells])


if __name__ == "__main__":
    raise SystemExit(main())
