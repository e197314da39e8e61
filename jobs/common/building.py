"""What `extract` and `load` share: their arguments, their checks before Spark starts and their summary."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json
from factmill.jobs.common.running import session_for
from factmill.pipelines.build.remember import NONE
from factmill.pipelines.export import check_target, export
from factmill.pipelines.graph.iris import namespace
from factmill.pipelines.inputs.overrides import read_overrides
from factmill.pipelines.inputs.seed import check_seed
from factmill.pipelines.progress import Progress
from factmill.pipelines.runtime.files import needs_spark
from factmill.pipelines.session import check_java, warm_up
from factmill.pipelines.store.lock import check_writable
from factmill.pipelines.store.runs import Summary
from factmill.udfs.readers import check_inputs


def add_arguments(parser: Parser, *flags: str) -> None:
    parser.add_knowledge_base()
    parser.add_argument("--source", metavar="NAME", help="the inputs' name, so that one file can continue another")
    parser.add_argument("--prune", action="store_true", help="remove this source's documents that are not in the input")
    parser.add_argument("--seed-kb", metavar="FILE", help="your own base to link entities to, or `none`")
    parser.add_argument("--overrides", metavar="FILE", help="your own decisions on names and facts, or `none`")
    parser.add_argument("--export", metavar="FILE|URL", help="then export the graph, as `factmill export --to` does")
    parser.add_settings("graph.min_confidence", "graph.base_iri", *flags)


def check(arguments: argparse.Namespace) -> None:
    """Refuse what is wrong before Spark starts."""
    settings = read_settings(arguments)
    namespace(settings.graph.base_iri)
    check_inputs(arguments.inputs)
    if arguments.overrides not in (None, NONE):
        read_overrides(arguments.overrides)
    if arguments.seed_kb not in (None, NONE):
        check_seed(arguments.seed_kb)
    if arguments.export is not None:
        check_target(arguments.export, settings=settings)
    check_java()
    check_writable(arguments.kb)


def build(
    arguments: argparse.Namespace, job: Callable[..., Summary], records: Sequence[str] = (), **options: Any
) -> None:
    """Run the job, export its graph if asked, and print the summary."""
    spark, settings = session_for(f"factmill {job.__name__}", arguments.kb, records), read_settings(arguments)
    warm_up(spark)
    if arguments.export is not None and needs_spark(arguments.export):
        check_target(arguments.export, settings=settings, spark=spark)
    # spark-submit joins both streams, and JSON must stand alone on standard output.
    progress = Progress(None if arguments.json and os.path.sameopenfile(1, 2) else sys.stderr)
    options |= {name: getattr(arguments, name) for name in ("source", "prune", "seed_kb", "overrides")}
    summary = job(spark, arguments.inputs, arguments.kb, settings=settings, progress=progress, **options)
    if not arguments.json:
        print("\n".join(summary_lines(summary)), flush=True)
    exported = None
    if arguments.export is not None:
        exported = export(spark, arguments.kb, arguments.export, version=summary.version, settings=settings)
    if arguments.json:
        print_json(asdict(summary) | {"export": exported and asdict(exported)})
    elif exported:
        print(exported)


def summary_lines(summary: Summary) -> list[str]:
    """Return a run's summary for people."""
    s = summary
    compared = _some(new=s.added, changed=s.changed, unchanged=s.unchanged)
    lines = [f"Documents  {s.read:,} read{compared and f' ({compared})'}, {s.rejected + s.failed:,} rejected"]
    lines[0] += "".join(f", {text}" for text in [_some(skipped=s.skipped, removed=s.removed)] if text)
    notes = [
        (s.unreadable, f"{_count(s.unreadable, 'file')} could not be read"),
        (s.duplicates, f"{s.duplicates:,} share an id with a different text; all are kept"),
        (s.listed_in, f"`factmill rejects --kb {s.kb}` gives the reasons"),
        (s.missing, f"{s.missing:,} no longer in the input, and kept; --prune removes them"),
        (s.held, f"{s.held:,} not found, and kept, because they may be in what could not be read"),
    ]
    lines += [f"           {text}" for count, text in notes if count]
    size = [_count(s.facts, "fact"), _count(s.entities, "entity", "entities"), _count(s.documents, "document")]
    lines.append("Graph      {} between {}, from {}".format(*size))
    if s.changed_ids:
        lines.append(f"           {_count(s.changed_ids, 'IRI')} changed, as entities merged or split")
    if s.newer_model:
        lines.append("Model      A newer default model is to be had: --model default reads every document with it")
    state = "Published" if s.published else "Unchanged"
    return [*lines, f"{state}  version {s.version} in {s.kb} ({s.seconds:,.0f} s)"]


def _some(**counts: int) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def _count(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
