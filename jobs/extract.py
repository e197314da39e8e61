"""Build a knowledge base from documents, or refresh it."""

from collections.abc import Sequence

from factmill.jobs.common import building
from factmill.jobs.common.arguments import COLUMN_FLAGS, Parser
from factmill.jobs.common.running import command
from factmill.pipelines.extract import extract


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("extract", __doc__)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders, globs or Hadoop URLs")
    parser.add_argument("--model", metavar="M", help="a model's folder or hub name, or `default`")
    building.add_arguments(parser, *COLUMN_FLAGS)
    arguments = parser.parse_intermixed_args(argv)
    building.build("extract", extract, arguments, model=arguments.model)


if __name__ == "__main__":
    raise SystemExit(main())
