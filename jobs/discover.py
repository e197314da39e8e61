"""Find relations that documents state often and your graph lacks, and write them for `teach` or `train`."""

import argparse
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
from factmill.pipelines.suggest.naming import check_schema_file, name_groups, write_schema

_EXAMPLES, _MAPPED = 2, 10


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("discover", __doc__)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders or globs of documents")
    parser.add_argument("--kb", metavar="DIR", help="whose relations are known (default: the default model's)")
    parser.add_argument("--out", default="discovered", metavar="DIR", help="for the groups (default: discovered)")
    parser.add_argument("--name", action="append", default=[], metavar="N=RELATION", help="name group N in --out")
    parser.add_argument("--schema", metavar="FILE", help="write the named groups, or those printed, for `teach`")
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many groups to print (default: 20)")
    parser.add_argument("--parser", default="spacy", metavar="P", help="spacy (the default), stanza or a folder")
    parser.add_argument("--megabytes", type=float, default=10, metavar="X", help="the most text to read (default: 10)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    parser.add_settings(*COLUMN_FLAGS)
    arguments = parser.parse_args(argv)
    if bool(arguments.inputs) == bool(arguments.name):
        parser.error("give an input, or else --name with the numbers of the last run's groups")
    schema = check_schema_file(arguments.schema) if arguments.schema else None
    if arguments.inputs:
        names = _discover(arguments)
    else:
        names = dict(map(_named, arguments.name))
        _name(names, arguments)
    if schema and names:
        count = write_schema(arguments.out, names, schema)
        if not arguments.json:
            print(f"Wrote {count:,} relations to {arguments.schema}. Keep those that you want, and then:")
            print(f"  factmill teach INPUT --schema {arguments.schema} --out my-model")


def _discover(arguments: argparse.Namespace) -> dict[int, str]:
    """Return a name for each new group that is shown."""
    options: dict[str, Any] = {
        "parser": arguments.parser,
        "megabytes": arguments.megabytes,
        "settings": read_settings(arguments),
    }
    spark = spark_for(arguments.kb) if arguments.kb else None
    found = discover(spark, arguments.inputs, arguments.kb, arguments.out, progress=Progress(sys.stderr), **options)
    if arguments.json:
        summary = asdict(found)
        groups = [group | {"statements": group["statements"][:_EXAMPLES]} for group in summary["groups"]]
        print_json(summary | {"groups": groups})
    else:
        _report(found, arguments.top, arguments.out)
    return {group.number: group.phrases[0] for group in found.groups[: arguments.top] if not group.fits}


def _name(names: dict[int, str], arguments: argparse.Namespace) -> None:
    path, facts, others = name_groups(arguments.out, names)
    if arguments.json:
        print_json({"to": str(path), "facts": facts, "other_sentences": others})
    else:
        print(f"Wrote {facts:,} facts and {others:,} sentences without one to {path}. Look through it, then:")
        print(f"  factmill train --data {path} --out my-model")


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
    print(f"\nAll groups, with their sentences, are in {found.to}. To name one for `teach` and `train`:")
    print(f'  factmill discover --out {out} --name "1=a name for group 1" --schema relations.toml')


if __name__ == "__main__":
    raise SystemExit(main())
