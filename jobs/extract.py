"""Build a knowledge base from documents, or refresh it."""

from collections.abc import Sequence

from factmill.jobs.common import building
from factmill.jobs.common.arguments import COLUMN_FLAGS, Parser
from factmill.jobs.common.running import command
from factmill.models.folder import find_model
from factmill.pipelines.extract import extract
from factmill.pipelines.runtime.files import needs_spark
from factmill.pipelines.store.layout import Store, check_no_inputs


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("extract", __doc__)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders, globs or Hadoop URLs")
    parser.add_argument("--model", metavar="M", help="a model's folder or hub name, or `default`")
    building.add_arguments(parser, *COLUMN_FLAGS)
    arguments = parser.parse_intermixed_args(argv)
    building.check(arguments)
    is_local = not needs_spark(arguments.kb)
    if not arguments.inputs and is_local:
        check_no_inputs(None, arguments.kb, arguments.prune)
    if arguments.model is not None or (is_local and not Store(None, arguments.kb).names("models")):
        find_model(None if arguments.model == "default" else arguments.model).bundle()
    building.build(arguments, extract, model=arguments.model)


if __name__ == "__main__":
    raise SystemExit(main())
