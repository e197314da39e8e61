"""Print an entity's facts, the current and the heaviest first, with the sentences that state or deny them."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.facts import NoPandas, count, figures, listed, styled, with_sentences
from factmill.jobs.common.printing import print_json
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.explore.entity import show
from factmill.pipelines.graph.labels import shown_name

_ALIASES = 12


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
    with nullcontext() if spark else NoPandas():
        entities = show(spark, arguments.kb, " ".join(arguments.name), **options)
    if arguments.json:
        for entity in entities:
            print_json(entity)
    else:
        heading = [f"{len(entities):,} entities have this name."] if len(entities) > 1 else []
        print("\n\n".join([*heading, *("\n".join(_entity(entity)) for entity in entities)]))


def _entity(entity: dict[str, Any]) -> Iterator[str]:
    details = f"{entity['type']}, {count(entity['degree'], 'fact')}, id {entity['seed_iri'] or entity['id']}"
    yield f"{styled(shown_name(entity), 'bold')}  {styled(f'({details})', 'dim')}"
    if aliases := [alias for alias in entity["aliases"] if alias != entity["name"]]:
        yield styled(f"Also called {listed(aliases, _ALIASES)}")
    if not entity["facts"]:
        yield f"Nothing is asserted of it with confidence {entity['min_confidence']} or more."
    for fact in entity["facts"]:
        yield ""
        yield from with_sentences(fact, figures(fact) if fact["current"] else f"not current, {figures(fact)}")
    for doubt in entity["doubts"]:
        yield ""
        yield from with_sentences(doubt, "denied or uncertain")
    if left := entity["degree"] - len(entity["facts"]) + entity["doubts_left_out"]:
        yield f"\n{left:,} more. Raise --facts to see them."


if __name__ == "__main__":
    raise SystemExit(main())
