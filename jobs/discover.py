"""Find relations that documents state often and the knowledge base lacks. With --name, write training data for them."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from factmill.conf.errors import UsageError
from factmill.jobs.common.arguments import COLUMN_FLAGS, Parser, read_settings
from factmill.jobs.common.printing import print_json, print_table, printable
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.progress import Progress
from factmill.pipelines.suggest.discover import Discovery, discover
from factmill.pipelines.suggest.naming import name_groups

_EXAMPLES, _MAPPED = 2, 10


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("discover", __doc__)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders or globs of documents")
    parser.add_argument("--kb", metavar="DIR", help="the knowledge base whose relations are known")
    parser.add_argument("--out", default="discovered", metavar="DIR", help="for the groups (default: discovered)")
    parser.add_argument("--name", action="append", default=[], metavar="N=RELATION", help="name group N in --out")
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many groups to print (default: 20)")
    parser.add_argument("--parser", default="spacy", metavar="P", help="spacy (the default), stanza or a folder")
    parser.add_argument("--megabytes", type=float, default=10, metavar="X", help="the most text to read (default: 10)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    parser.add_settings(*COLUMN_FLAGS)
    arguments = parser.parse_args(argv)
    if arguments.name:
        if arguments.inputs:
            parser.error("--name takes the numbers of the last run's groups, so give it without an input")
        path, facts, others = name_groups(arguments.out, dict(map(_named, arguments.name)))
        if arguments.json:
            print_json({"to": str(path), "facts": facts, "other_sentences": others})
        else:
            print(f"Wrote {facts:,} facts and {others:,} sentences without one to {path}. Look through it, then:")
            print(f"  factmill train --data {path} --out my-model")
        return
    if not (arguments.inputs and arguments.kb):
        parser.error("give an input and --kb, or --name")
    options: dict[str, Any] = {
        "parser": arguments.parser,
        "megabytes": arguments.megabytes,
        "settings": read_settings(arguments),
    }
    spark = spark_for(arguments.kb)
    found = discover(spark, arguments.inputs, arguments.kb, arguments.out, progress=Progress(sys.stderr), **options)
    if arguments.json:
        summary = asdict(found)
        print_json(
            summary
            | {"groups": [group | {"statements": group["statements"][:_EXAMPLES]} for group in summary["groups"]]}
        )
    else:
        _report(found, arguments.top, arguments.out)


def _named(text: str) -> tuple[int, str]:
    number, _, relation = map(str.strip, text.partition("="))
    if not (number.isdecimal() and relation):
        raise UsageError(f'--name is {text!r}; give a group\'s number and a name, as in --name "3=flows into".')
    return int(number), relation


def _report(found: Discovery, top: int, out: str) -> None:
    new, mapped = ([group for group in found.groups if bool(group.fits) == fits] for fits in (False, True))
    rest = " More were left: see --megabytes." if found.cut_short else ""
    print(f"Read {found.documents:,} documents; {found.unread:,} could not be used.{rest}")
    if mapped:
        print(f"\n{len(mapped):,} groups fit a known relation. The largest:")
        rows = [
            (f"{g.number:>4}.", f"{g.pairs:,} pairs", g.phrases[0], f"= {g.fits}{' (reversed)' * g.inverse}")
            for g in mapped
        ]
        print_table(rows[:_MAPPED])
    if not new:
        print("\nNo phrase that joins two or more pairs of entities is left over. Try more documents.")
        return
    print(f"\n{len(new):,} groups fit none. The largest:")
    for group in new[:top]:
        print(
            printable(
                f"{group.number:>4}. {' / '.join(group.phrases)}  ({group.pairs:,} pairs, {' to '.join(group.types)})"
            )
        )
        for statement in group.statements[:_EXAMPLES]:
            print(printable(f"        {statement['head']} | {statement['phrase']} | {statement['tail']}"))
    print(f"\nAll groups, with their sentences, are in {found.to}. To make training data of one:")
    print(f'  factmill discover --out {out} --name "1=a name for group 1"')


if __name__ == "__main__":
    raise SystemExit(main())
