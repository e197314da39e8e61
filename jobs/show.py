"""Print an entity's facts, heaviest first, with the sentences that state or deny them."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.printing import print_json, printable
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.explore.entity import show

_STYLES = {"bold": "1", "dim": "2", "head": "34;4", "tail": "33;4", "negated": "31", "uncertain": "35"}
_VERDICTS = {"negated": "denied: ", "uncertain": "uncertain: "}
_DOCUMENTS, _ALIASES = 3, 12


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("show", __doc__)
    parser.add_argument("name", nargs="+", metavar="NAME", help="any of its names in any letter case, or its id")
    parser.add_knowledge_base()
    parser.add_argument("--facts", type=int, default=20, metavar="N", help="the most facts to print (default: 20)")
    parser.add_argument("--sentences", type=int, default=2, metavar="N", help="the most for a fact (default: 2)")
    parser.add_argument("--version", type=int, metavar="N", help="an earlier version (default: the newest)")
    arguments = parser.parse_args(argv)
    options = {name: getattr(arguments, name) for name in ("facts", "sentences", "version")}
    spark = spark_for(arguments.kb)
    with nullcontext() if spark else _NoPandas():
        entities = show(spark, arguments.kb, " ".join(arguments.name), **options)
    if arguments.json:
        for entity in entities:
            print_json(entity)
    else:
        heading = [f"{len(entities):,} entities have this name."] if len(entities) > 1 else []
        print("\n\n".join([*heading, *("\n".join(_entity(entity)) for entity in entities)]))


class _NoPandas:
    """Hides pandas, which pyarrow imports only to test its arguments' types. That would double the command's time."""

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _entity(entity: dict[str, Any]) -> Iterator[str]:
    details = f"{entity['type']}, {_count(entity['degree'], 'fact')}, id {entity['seed_iri'] or entity['id']}"
    yield f"{_styled(entity['name'], 'bold')}  {_styled(f'({details})', 'dim')}"
    if aliases := [alias for alias in entity["aliases"] if alias != entity["name"]]:
        yield _styled(f"Also called {_listed(aliases, _ALIASES)}")
    if not entity["facts"]:
        yield f"Nothing is asserted of it with confidence {entity['min_confidence']} or more."
    for fact in entity["facts"]:
        yield from _fact(
            fact,
            f"weight {fact['weight']:,}, {_count(fact['documents'], 'document')}, confidence {fact['confidence']:.2f}",
        )
    for doubt in entity["doubts"]:
        yield from _fact(doubt, "denied or uncertain")
    if left := entity["degree"] - len(entity["facts"]) + entity["doubts_left_out"]:
        yield f"\n{left:,} more. Raise --facts to see them."


def _fact(fact: dict[str, Any], figures: str) -> Iterator[str]:
    triple = f"{fact['head']} | {fact['relation_label']} | {fact['tail']}"
    yield f"\n{_styled(triple, 'bold')}  {_styled(f'({figures})', 'dim')}"
    for quote in fact["evidence"]:
        verdict = _styled(_VERDICTS[quote["status"]], quote["status"]) if quote["status"] in _VERDICTS else ""
        sentence = "".join(_styled(part["text"], part["role"]) for part in quote["parts"]) or "(no sentence)"
        documents = [f"{each['title']} ({each['id']})" if each["title"] else each["id"] for each in quote["documents"]]
        yield f"    {verdict}{sentence}"
        yield f"        {_styled(f'in {_listed(documents, _DOCUMENTS)}', 'dim')}"


def _styled(text: str, style: str = "") -> str:
    text = printable(re.sub(r"\s+", " ", text))
    return (
        f"\033[{_STYLES[style]}m{text}\033[0m" if style and sys.stdout.isatty() and not os.getenv("NO_COLOR") else text
    )


def _listed(names: list[str], most: int) -> str:
    return "; ".join(names[:most]) + (" and more" if len(names) > most else "")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


if __name__ == "__main__":
    raise SystemExit(main())
