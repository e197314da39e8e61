"""List the facts that were added, removed or changed between two versions, with the sentences behind each change."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.facts import NoPandas, citation, fact_lines, figures, styled
from factmill.jobs.common.printing import print_json
from factmill.jobs.common.running import command, spark_for
from factmill.models.resolution.qualifiers import in_words
from factmill.pipelines.diff import diff

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("diff", __doc__)
    parser.add_knowledge_base()
    parser.add_argument("--since", type=int, metavar="N", help="the older version (default: the one before)")
    parser.add_argument("--version", type=int, metavar="N", help="the newer version (default: the newest)")
    parser.add_argument("--to", metavar="FILE.jsonl", help="write every change there")
    repeated: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAME"}
    parser.add_argument("--entity", dest="entities", help="only facts about it; may be repeated", **repeated)
    parser.add_argument("--relation", dest="relations", help="only facts of it; may be repeated", **repeated)
    parser.add_argument(
        "--facts", type=int, default=20, metavar="N", help="the most of each kind to print (default: 20)"
    )
    parser.add_argument("--sentences", type=int, default=2, metavar="N", help="the most for a change (default: 2)")
    arguments = parser.parse_args(argv)
    names = ("since", "version", "to", "entities", "relations", "facts", "sentences")
    spark = spark_for(arguments.kb)
    with nullcontext() if spark else NoPandas():
        found = diff(spark, arguments.kb, **{name: getattr(arguments, name) for name in names})
    if arguments.json:
        print_json(vars(found))
        return
    for line in found.changes:
        print("\n".join(_change(line)), end="\n\n")
    left = found.added + found.removed + found.changed + found.renamed - len(found.changes)
    if left and not found.to:
        print(f"{left:,} more. Raise --facts, or write them all with --to.")
    print(found)


def _change(line: dict[str, Any]) -> Iterator[str]:
    if line["change"] == "renamed":
        yield f"> {styled(line['name'], 'bold')}  " + styled(f"({line['old_id']} is now {', '.join(line['new_ids'])})")
        return
    heading, *periods = fact_lines(line, figures(line))
    yield f"{_SIGNS[line['change']]} {heading}"
    yield from periods
    if before := line.get("before"):
        yield "  " + styled(f"Before: {'; '.join(map(_earlier, before, before.values()))}", "dim")
    for piece in line["evidence"]:
        document = citation(piece["document"], piece.get("title"), piece.get("document_date"), piece.get("url"))
        yield f"    {_SIGNS[piece['change']]} {styled(piece.get('sentence', '(no sentence)'))}"
        yield f"        {styled(f'in {document}', 'dim')}"


def _earlier(name: str, value: Any) -> str:
    label = name.replace("_", " ")
    if value is None:
        return f"no {label}"
    if name == "qualifiers":
        return " and ".join(map(in_words, value))
    return f"{label} {value:.2f}" if name == "confidence" else f"{label} {value}"


if __name__ == "__main__":
    raise SystemExit(main())
