"""Suggest missing facts with reasons, and measure how far to believe them."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, astuple

from factmill.jobs.common.arguments import Parser
from factmill.jobs.common.printing import print_json, print_table
from factmill.jobs.common.running import command, spark_for
from factmill.pipelines.progress import Progress
from factmill.pipelines.suggest.complete import MODELS, Completion, complete
from factmill.pipelines.suggest.writing import in_words

_SHOWN, _ENOUGH_TESTED = 15, 100


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("complete", f"{__doc__} It takes up to 2 million facts and 500,000 entities (20,000 for rgcn).")
    parser.add_knowledge_base()
    parser.add_argument("--model", default=MODELS[0], metavar="M", help=f"{', '.join(MODELS)} (default: the first)")
    parser.add_argument("--to", metavar="FILE", help="also write the suggestions to this .jsonl or .ttl file")
    parser.add_argument("--top", type=int, default=1000, metavar="N", help="the most suggestions (default: 1000)")
    parser.add_argument("--minutes", type=float, default=10, metavar="X", help="the longest training (default: 10)")
    parser.add_argument("--text", action="store_true", help="also learn from the sentences and the names")
    arguments = parser.parse_args(argv)
    options = {name: getattr(arguments, name) for name in ("model", "to", "top", "minutes", "text")}
    done = complete(spark_for(arguments.kb), arguments.kb, progress=Progress(sys.stderr), **options)
    print_json(asdict(done) | {"suggestions": len(done.suggestions)}) if arguments.json else _report(done)


def _report(done: Completion) -> None:
    seed = f" and {done.seed_facts:,} of the seed base" if done.seed_facts else ""
    print(f"Read {done.facts:,} facts of version {done.version}{seed}. Ranks of {done.tested:,} held-out facts:\n")
    rows = {done.model: done.scores, "commonest answer": done.baseline}
    figures = [(name, *(f"{figure:.3f}" for figure in astuple(scores))) for name, scores in rows.items()]
    print_table([("", "MRR", "Hits@1", "Hits@3", "Hits@10"), *figures])
    if done.tested < _ENOUGH_TESTED:
        print("Too few facts were held out for these figures to be trusted. Add documents, or a seed base.")
    elif done.scores.mrr <= done.baseline.mrr:
        print("The model does no better than that guess, so do not rely on it. Add documents, or a seed base.")
    if done.out_of_time:
        print("Training was stopped by --minutes; more may help.")
    best = []
    for suggestion in done.suggestions[:_SHOWN]:
        best.append((f"{suggestion['score']:.2f}", in_words(suggestion)))
        best += [("", f"  because {in_words(step)}") for chain in suggestion["because"][:1] for step in chain]
    print()
    print_table([("score", "suggestion"), *best])
    print(f"\nWrote {len(done.suggestions):,} suggestions to {' and '.join(done.to)}. They are not part of the graph.")


if __name__ == "__main__":
    raise SystemExit(main())
