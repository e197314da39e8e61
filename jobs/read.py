"""Print documents as the model would get them, and what was left out, without Spark."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

from factmill.conf.errors import UsageError
from factmill.jobs.common.arguments import COLUMN_FLAGS, Parser, read_settings
from factmill.jobs.common.printing import print_json, printable
from factmill.jobs.common.running import command
from factmill.pipelines.read import read


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("read", __doc__)
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders or globs; - is standard input")
    parser.add_argument("--json", action="store_true", help="print JSON Lines in place of text")
    parser.add_settings(*COLUMN_FLAGS)
    arguments = parser.parse_args(argv)
    outcomes: Counter[str] = Counter()
    for record in read(arguments.inputs, settings=read_settings(arguments)):
        outcomes[record["outcome"]] += 1
        if record["outcome"] != "document":
            place = ", ".join(filter(None, (record["file"], record["position"])))
            print(printable(f"{record['outcome']}: {place}: {record['reason']}"), file=sys.stderr)
        if arguments.json:
            print_json(record)
        elif record["outcome"] == "document":
            sys.stdout.buffer.write("".join(f"{printable(line)}\n" for line in _lines(record)).encode())
    documents = outcomes.pop("document", 0)
    if not (documents or outcomes["skipped"]):
        raise UsageError(f"No document could be read from {', '.join(arguments.inputs)}.")
    others = (f"{count:,} {outcome}" for outcome, count in outcomes.items())
    print(f"{documents:,} document{'s' * (documents != 1)}", *others, sep=", ", file=sys.stderr)


def _lines(document: dict[str, Any]) -> list[str]:
    about = [*((name, document[name]) for name in ("title", "date", "url")), *document["columns"].items()]
    headers = [f"{name}: {value}" for name, value in about if value not in (None, "")]
    return [f"== {document['id']}", *headers, "", *re.sub(r"[^\S\r\n]", " ", document["text"]).splitlines(), ""]


if __name__ == "__main__":
    raise SystemExit(main())
