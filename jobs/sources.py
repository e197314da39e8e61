"""List a knowledge base's sources, or drop one."""

import argparse
from collections.abc import Sequence

from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json, print_table
from factmill.jobs.common.running import command, session_for, spark_for
from factmill.pipelines.sources import check_source, drop_source, list_sources
from factmill.pipelines.store import open_version
from factmill.pipelines.store.lock import check_writable


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("sources", __doc__)
    parser.add_knowledge_base()
    parser.add_argument("--drop", metavar="SOURCE", help="publish a version without this source's documents")
    parser.add_settings()
    arguments = parser.parse_args(argv)
    if arguments.drop is not None:
        _drop(arguments)
        return
    sources = list_sources(spark_for(arguments.kb), arguments.kb)
    if arguments.json:
        for source, documents in sources.items():
            print_json({"source": source, "documents": documents})
    else:
        print_table([("documents", "source"), *((f"{count:,}", source) for source, count in sources.items())])


def _drop(arguments: argparse.Namespace) -> None:
    from factmill.jobs.common import building  # It imports Spark, which listing does without.

    kb, settings = arguments.kb, read_settings(arguments)
    check_writable(kb, may_be_new=False)
    check_source(open_version(spark_for(kb), kb), arguments.drop)
    spark, progress = session_for("factmill sources", kb), building.progress_for(arguments)
    building.report(arguments, drop_source(spark, kb, arguments.drop, settings=settings, progress=progress))


if __name__ == "__main__":
    raise SystemExit(main())
