"""Print the best chains of facts between two entities, with the sentences that state them."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.facts import NoPandas, count, figures, styled, with_sentences
from factmill.jobs.common.printing import print_json
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.explore.chains import MOST_STEPS
from factmill.pipelines.explore.path import path
from factmill.pipelines.graph.labels import shown_name

_FACTS_OF_A_STEP = 2


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("path", __doc__)
    parser.add_argument("start", metavar="NAME", help="any name of an entity, or its id; quote one of several words")
    parser.add_argument("end", metavar="NAME", help="the same of another")
    parser.add_knowledge_base()
    parser.add_argument("--chains", type=int, default=3, metavar="N", help="the most chains to print (default: 3)")
    parser.add_argument("--sentences", type=int, default=1, metavar="N", help="the most for a fact (default: 1)")
    parser.add_argument("--version", type=int, metavar="N", help="an earlier version (default: the newest)")
    arguments = parser.parse_args(argv)
    options = {name: getattr(arguments, name) for name in ("chains", "sentences", "version")}
    spark = spark_for(arguments.kb)
    with nullcontext() if spark else NoPandas():
        chains = path(spark, arguments.kb, arguments.start, arguments.end, **options)
    if arguments.json:
        for chain in chains:
            print_json(chain)
    elif chains:
        print("\n\n".join("\n".join(_chain(number, chain)) for number, chain in enumerate(chains, 1)))
    else:
        print(styled(f'No chain of up to {MOST_STEPS} facts joins "{arguments.start}" and "{arguments.end}".'))


def _chain(number: int, chain: dict[str, Any]) -> Iterator[str]:
    names = " – ".join(map(shown_name, chain["entities"]))
    length = count(len(chain["steps"]), "step")
    yield f"{styled(f'{number}. {names}', 'bold')}  {styled(f'({length})', 'dim')}"
    for facts in chain["steps"]:
        for fact in facts[:_FACTS_OF_A_STEP]:
            yield from (f"   {line}" for line in with_sentences(fact, figures(fact)))
        if others := facts[_FACTS_OF_A_STEP:]:
            yield "   " + styled(
                f"Also between these two: {'; '.join(fact['relation_label'] for fact in others)}", "dim"
            )


if __name__ == "__main__":
    raise SystemExit(main())
