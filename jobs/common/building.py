"""What `extract` and `load` share: their arguments, their checks before Spark starts and their summary."""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json, printable
from factmill.jobs.common.running import session_for
from factmill.pipelines.build.request import Request
from factmill.pipelines.export import check_target, export
from factmill.pipelines.progress import Progress
from factmill.pipelines.runtime.files import needs_spark
from factmill.pipelines.session import check_java, warm_up
from factmill.pipelines.store.summary import Summary

_SHARED = ("source", "prune", "force_prune", "reread", "seed_kb", "overrides")
_PROBLEMS = 20
_UPGRADES = {
    "format": "The knowledge base is now in format 2, which earlier releases cannot open",
    "extractor": "This release reads texts by other rules, so the model read every document again",
    "names": "This release has other rules for names and relations, so all were resolved again",
}


def add_arguments(parser: Parser, *flags: str) -> None:
    parser.add_knowledge_base()
    parser.add_argument("--source", metavar="NAME", help="the inputs' name, so that one file can continue another")
    parser.add_argument("--prune", action="store_true", help="remove this source's documents that are not in the input")
    parser.add_argument("--force-prune", action="store_true", help="--prune, even if over half of a source goes")
    parser.add_argument("--reread", action="store_true", help="read every file, even one that has not changed")
    parser.add_argument("--seed-kb", metavar="FILE", help="your own base to link entities to, or `none`")
    parser.add_argument("--overrides", metavar="FILE", help="your own decisions on names and facts, or `none`")
    parser.add_argument("--export", metavar="FILE|URL", help="then export the graph, as `factmill export --to` does")
    parser.add_settings("graph.min_confidence", "graph.base_iri", *flags)


def build(
    command: Literal["extract", "load"], job: Callable[..., Summary], arguments: argparse.Namespace, **options: Any
) -> None:
    """Refuse what is wrong before Spark starts, run the job, export its graph if asked, and print the summary."""
    settings, to = read_settings(arguments), arguments.export
    options |= {name: getattr(arguments, name) for name in _SHARED}
    if to is not None:
        check_target(to, settings=settings)
    Request(command, arguments.inputs, arguments.kb, settings, **options).check(None)
    check_java()

    spark = session_for(f"factmill {command}", arguments.kb, arguments.inputs if command == "load" else ())
    warm_up(spark)
    if to is not None and needs_spark(to):
        check_target(to, settings=settings, spark=spark)
    summary = job(spark, arguments.inputs, arguments.kb, settings=settings, progress=progress_for(arguments), **options)
    if to is None:
        report(arguments, summary)
    else:
        report(arguments, summary, lambda: export(spark, arguments.kb, to, version=summary.version, settings=settings))


def progress_for(arguments: argparse.Namespace) -> Progress:
    # spark-submit joins both streams, and JSON must stand alone on standard output.
    return Progress(None if arguments.json and os.path.sameopenfile(1, 2) else sys.stderr)


def report(arguments: argparse.Namespace, summary: Summary, then_export: Callable[[], Any] = lambda: None) -> None:
    """Print the summary: for people before the export, which may fail, and for programs with it."""
    if not arguments.json:
        print("\n".join(map(printable, summary_lines(summary))), flush=True)
    exported = then_export()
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
        (s.text_columns, f"Text column: {', '.join(s.text_columns):.200}"),
        (s.metadata_changed, f"{s.metadata_changed:,} changed only beside the text, such as in their date or URL"),
        (s.left_out, f"Fields left out: {', '.join(s.left_out):.200}; --qualifier-columns keeps them"),
        (s.unreadable, f"{_count(s.unreadable, 'file')} could not be read"),
        (s.duplicates, f"{s.duplicates:,} share an id with a different text; all are kept"),
        (s.listed_in, f"`factmill rejects --kb {s.kb}` gives the reasons"),
        (s.missing, f"{s.missing:,} no longer in the input, and kept; --prune removes them"),
        (s.held, f"{s.held:,} not found, and kept, because they may be in what could not be read"),
    ]
    lines += [f"           {text}" for count, text in notes if count]
    size = [_count(s.facts, "fact"), _count(s.entities, "entity", "entities"), _count(s.documents, "document")]
    lines.append("Graph      {} between {}, from {}".format(*size))
    changes = _some(added=s.facts_added or 0, removed=s.facts_removed or 0, changed=s.facts_changed or 0)
    if changes and s.version > 1:
        lines.append(f"           Facts: {changes}; `factmill diff --kb {s.kb}` lists them")
    if s.changed_ids:
        lines.append(f"           {_count(s.changed_ids, 'IRI')} changed, as entities merged or split")
    lines += _report_lines(s)
    lines += [f"Upgrade    {_UPGRADES[name]}" for name in s.upgraded]
    if s.newer_model:
        lines.append("Model      A newer default model is to be had: --model default reads every document with it")
    state = "Published" if s.published else "Unchanged"
    return [*lines, f"{state}  version {s.version} in {s.kb} ({s.seconds:,.0f} s)"]


def _report_lines(s: Summary) -> list[str]:
    lines = []
    if s.overrides_applied is not None:
        lines.append(f"Overrides  {_count(s.overrides_applied, 'row')} applied")
        lines += [f"           {problem}" for problem in s.override_problems[:_PROBLEMS]]
        if more := len(s.override_problems[_PROBLEMS:]):
            lines.append(f"           and {more:,} more, which --json lists")
    if s.linked is not None:
        why = f": {s.seed_problem}" if s.seed_problem else ""
        lines.append(f"Seed base  {_count(s.linked, 'entity', 'entities')} linked{why}")
    return lines


def _some(**counts: int) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def _count(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
