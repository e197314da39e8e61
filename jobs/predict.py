"""Print the evidence in documents as JSON Lines, without Spark."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from factmill.conf.errors import UsageError
from factmill.jobs.common.arguments import COLUMN_FLAGS, Parser, read_settings
from factmill.jobs.common.running import command
from factmill.models.records import Document
from factmill.udfs.prediction import predictions
from factmill.udfs.readers import Row, read_inputs


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("predict", __doc__)
    parser.add_argument("inputs", nargs="+", metavar="FILE", help="files, folders or globs; - is standard input")
    parser.add_argument("--model", metavar="M", help="a model folder or hub name, in place of the default model")
    parser.add_argument("--gpu", metavar="N", help="run on this GPU")
    parser.add_settings("graph.min_confidence", *COLUMN_FLAGS)
    arguments = parser.parse_args(argv)
    settings = read_settings(arguments)
    outcomes: Counter[str] = Counter()
    documents = _documents(read_inputs(arguments.inputs, settings.read), outcomes)
    for document, records, problem in predictions(documents, arguments.model, settings, arguments.gpu):
        if problem:
            print(f"rejected: {document.id}: {problem}", file=sys.stderr)
        sys.stdout.buffer.write("".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records).encode())
    if not (outcomes["document"] or outcomes["skipped"]):
        raise UsageError(f"No document could be read from {', '.join(arguments.inputs)}.")


def _documents(rows: Iterable[Row], outcomes: Counter[str]) -> Iterator[Document]:
    """Count the rows by outcome, and report those that are not documents."""
    for row in rows:
        outcomes[row.outcome] += 1
        if row.outcome == "document":
            yield Document(row.id or "", row.text or "", row.title)
        else:
            print(f"{row.outcome}: {', '.join(filter(None, [row.file, row.position]))}: {row.reason}", file=sys.stderr)


if __name__ == "__main__":
    raise SystemExit(main())
