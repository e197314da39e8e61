"""Make training data from documents and the facts that you already know."""

import sys
from collections.abc import Sequence
from dataclasses import asdict

from factmill.jobs.common.arguments import COLUMN_FLAGS, Parser, read_settings
from factmill.jobs.common.printing import print_json, print_table, printable
from factmill.jobs.common.running import command, session_for
from factmill.models.text.parsing import find_parser
from factmill.pipelines.bags.job import BagsSummary, check_out, make_bags
from factmill.pipelines.inputs.seed import check_seed
from factmill.pipelines.progress import Progress
from factmill.pipelines.runtime import files
from factmill.udfs.readers import check_inputs

#: A relation with fewer facts than this in the documents is hardly learnt.
_LEAST_FACTS = 50
_MOST_ROWS = 100


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("bags", __doc__)
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders, globs or Hadoop URLs")
    parser.add_argument(
        "--seed-kb", required=True, metavar="FILE", help="the known facts: a table, Turtle or N-Triples"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write, for `train --data`")
    parser.add_argument("--parser", metavar="P", help="also parse, for `train --arch bag`: stanza, spacy or a folder")
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    parser.add_settings(*COLUMN_FLAGS)
    arguments = parser.parse_intermixed_args(argv)
    settings = read_settings(arguments)
    check_inputs(arguments.inputs)
    check_seed(arguments.seed_kb)
    if not files.needs_spark(arguments.out):
        check_out(None, files.qualify(None, arguments.out))
    if arguments.parser:
        find_parser(arguments.parser)
    options = {
        "parser": arguments.parser,
        "settings": settings,
        "progress": Progress(None if arguments.json else sys.stderr),
    }
    summary = make_bags(
        session_for("factmill bags", arguments.out, [*arguments.inputs, arguments.seed_kb]),
        arguments.inputs,
        arguments.seed_kb,
        arguments.out,
        **options,
    )
    if arguments.json:
        print_json(asdict(summary))
    else:
        _report(summary)


def _report(s: BagsSummary) -> None:
    rows = [["Relation", "Known facts", "In a passage", "In a sentence", ""]]
    for each in s.relations[:_MOST_ROWS]:
        counts = (f"{count:,}" for count in (each.facts, each.in_passages, each.in_sentences))
        rows.append([each.relation, *counts, "too few" if each.in_passages < _LEAST_FACTS else ""])
    print_table(rows)
    if len(s.relations) > _MOST_ROWS:
        print(f"and {len(s.relations) - _MOST_ROWS:,} more, which bags.json lists")
    print(f"\nDocuments  {s.documents:,}, with {s.mentions:,} mentions of the seed base's {s.names:,} names")
    if s.unused:
        print(printable(f"           {s.unused:,} records or files not used, such as {s.first_unused}"))
    print(f"Passages   {s.train_passages:,} to train on, {s.test_passages:,} to test on")
    print(f"Bags       {s.train_bags:,} to train on, {s.test_bags:,} to test on; {s.na_bags:,} of them are NA")
    if scarce := sum(each.in_passages < _LEAST_FACTS for each in s.relations):
        print(
            f"Warning    {scarce:,} of {len(s.relations):,} relations have under {_LEAST_FACTS} facts in the text, "
            "too few to learn from. Add documents, facts or aliases."
        )
    print(printable(f"Next       factmill train --data {s.out} --out MODEL"))


if __name__ == "__main__":
    raise SystemExit(main())
