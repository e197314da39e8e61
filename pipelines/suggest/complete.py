"""Likely missing facts, with reasons. They are kept apart from the extracted facts."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmill.conf.disk import check_writable
from factmill.conf.errors import UsageError

from ..graph.labels import inverse_of, relation_label
from ..progress import Progress
from ..runtime import files
from ..runtime.outputs import check_output, write_output
from ..store import Version, open_version
from .writing import MARKS, as_json_lines, as_turtle

if TYPE_CHECKING:
    from factmill.models.completion.ranking import Scores

    from .numbering import Numbered

MODELS = ("combined", "paths", "complex", "distmult", "transe", "rescal", "conve", "rgcn")
#: R-GCN passes over the whole graph in every step.
_MOST_FOR_RGCN = 20_000
_REASONS = 3


@dataclass(frozen=True)
class Completion:
    version: int
    model: str
    #: The facts that were read, and those of them that the scores were measured on.
    facts: int
    seed_facts: int
    #: The further edges that sentences and names gave.
    text_edges: int
    tested: int
    epochs: int
    out_of_time: bool
    scores: "Scores"
    baseline: "Scores"
    #: The files that hold the suggestions.
    to: list[str]
    suggestions: list[dict[str, Any]]


def complete(
    spark: files.Spark,
    kb: str | Path,
    *,
    model: str = MODELS[0],
    top: int = 1000,
    minutes: float = 10,
    text: bool = False,
    to: str | Path | None = None,
    progress: Progress | None = None,
) -> Completion:
    """Train a model on the newest version, and store its `top` suggestions in `kb`, and in the file `to`.

    With `text` it also learns from the sentences and the names.
    `spark` may be None for a knowledge base on the local disk.
    """
    model, progress = model.lower().replace("-", ""), progress or Progress(None)
    if model not in MODELS:
        raise UsageError(f"--model is {model}; give one of {', '.join(MODELS)}.")
    if not (top > 0 and minutes > 0):
        raise UsageError(f"--top is {top} and --minutes is {minutes}; give a number above 0 for each.")
    path = None if to is None else check_output(to, MARKS)
    version = open_version(spark, kb)
    if folder := files.local_path(version.store.at("suggestions")):
        check_writable(folder, "`complete` stores its suggestions there, so run it on a copy.")
    if not (find_spec("torch") and find_spec("scipy")):
        raise UsageError("`complete` needs PyTorch and SciPy. Install factmill with its `train` extra.")
    from factmill.models.completion.facts import Answers, both_ways, split
    from factmill.models.completion.ranking import suggest
    from factmill.models.completion.training import train

    from .hints import find_hints, no_hints
    from .numbering import MOST_ENTITIES, number_graph
    from .reasons import explain

    graph = number_graph(version, _MOST_FOR_RGCN if model == "rgcn" else MOST_ENTITIES)
    if not graph.own or not all(map(len, parts := split(graph.facts, graph.own))):
        raise UsageError(f"The graph's {graph.own:,} facts are too few or too scattered to test on. Add documents.")
    hints = find_hints(version, graph) if text else no_hints()
    trained = train(model, parts, minutes, progress.say, hints.edges, graph.own_relations)
    progress.say("Ranking the missing facts")
    known = both_ways(graph.facts, len(graph.relations))
    found, scores = suggest(trained.ranker, known, Answers(graph.excluded), graph.types, graph.allowed)
    best = dict(islice(_records(version, graph, found.tolist(), scores.tolist()), top))
    reasons = explain(version, graph, hints, trained.paths.reasons(list(best), _REASONS))
    records = [record | {"because": because} for record, because in zip(best.values(), reasons, strict=True)]
    stored = f"suggestions/{version.number}.jsonl"
    version.store.delete(stored)
    files.write_bytes(spark, version.store.at(stored), as_json_lines(records).encode())
    if path:
        write_output(
            path,
            as_json_lines(records) if path.suffix.lower() == ".jsonl" else as_turtle(version, graph.entities, records),
        )
    written = [files.shown(version.store.at(stored)), *([str(path)] if path else [])]
    return Completion(
        version=version.number,
        model=model,
        facts=graph.own,
        seed_facts=len(graph.facts) - graph.own,
        text_edges=len(hints.edges),
        tested=len(parts[2]),
        epochs=trained.epochs,
        out_of_time=trained.out_of_time,
        scores=trained.scores,
        baseline=trained.baseline,
        to=written,
        suggestions=records,
    )


def _records(
    version: Version, graph: "Numbered", facts: list[list[int]], scores: list[float]
) -> Iterator[tuple[tuple[int, int, int], dict[str, Any]]]:
    """Yield each suggestion by number and by name, leaving out any that is the inverse of a better one."""
    seen = set()
    for (first, kind, second), score in zip(facts, scores, strict=True):
        head, relation, tail = graph.entities[first], graph.relations[kind], graph.entities[second]
        if inverse_of(key := (head["id"], relation, tail["id"]), version.schema) not in seen:
            seen.add(key)
            record = {
                "score": float(f"{score:.4g}"),
                "head": head["name"],
                "head_id": head["seed_iri"] or head["id"],
                "relation": relation,
                "relation_label": relation_label(version.schema, relation),
                "tail": tail["name"],
                "tail_id": tail["seed_iri"] or tail["id"],
            }
            yield (first, kind, second), record
