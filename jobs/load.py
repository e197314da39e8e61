"""Build a knowledge base from evidence records that any tool made, or refresh it."""

from collections.abc import Sequence

from factmill.jobs.common import building
from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.running import command
from factmill.pipelines.load import load


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("load", __doc__)
    parser.add_argument("inputs", nargs="+", metavar="EVIDENCE", help="JSON Lines, JSON, CSV, TSV or Parquet files")
    parser.add_argument("--qualifier-columns", metavar="A,B", help="further fields to keep as qualifiers, or `none`")
    building.add_arguments(parser)
    arguments = parser.parse_intermixed_args(argv)
    building.build("load", load, arguments, qualifier_columns=arguments.qualifier_columns)


if __name__ == "__main__":
    raise SystemExit(main())
