"""A part of the graph as one HTML file, which needs no network."""

import json
import re
import shlex
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from factmill.conf.errors import UsageError

from ..runtime import files
from ..runtime.outputs import check_output, write_output
from ..store import Version, open_version
from .content import content
from .search import NameIndex
from .selection import most_important, nearest
from .whole import totals_in

FACTS, MOST_FACTS = 2_000, 20_000
_PAGE = Path(__file__).with_name("page")
#: They share one scope, and each uses at its top level only what those before it define.
_SCRIPTS = "force-graph.min elements graph names picker chains filters labels drawing layout camera address".split()
_SCRIPTS += "overview profile evidence connection corrections main".split()
_MARK = re.escape(b"<!doctype html>\n<!-- Written by factmill view -->")


@dataclass(frozen=True)
class ViewSummary:
    to: str
    version: int
    #: What the page holds, and what the graph holds.
    facts: int
    entities: int
    all_facts: int
    all_entities: int
    #: The same in words, as the page says it.
    note: str

    def __str__(self) -> str:
        return f"{self.note}\nOpen {self.to} in a browser."


def view(
    spark: files.Spark,
    kb: str | Path,
    to: str | Path,
    *,
    around: str | None = None,
    facts: int = FACTS,
    since: int | None = None,
    version: int | None = None,
) -> ViewSummary:
    """Write a page with the most important `facts` of `kb`, or with those near the entity called `around`.

    What is new `since` an earlier version is marked. `spark` may be None for a knowledge base on the local disk.
    """
    if not 1 <= facts <= MOST_FACTS:
        raise UsageError(f"--facts is {facts}; give 1 to {MOST_FACTS:,}. For more, export GraphML and use Gephi.")
    path = check_output(to, {".html": _MARK, ".htm": _MARK})
    published = open_version(spark, kb, version)
    if since is not None and since >= published.number:
        raise UsageError(f"--since is {since}; give a version before {published.number}, which is the one shown.")
    older = None if since is None else open_version(spark, kb, since)
    centre = [] if around is None else NameIndex(published).find(around)
    chosen = nearest(published, facts, centre) if centre else most_important(published, facts, older)
    if not len(chosen):
        about = "" if around is None else f' about "{around}"'
        raise UsageError(f"{published.store} has no fact{about} with confidence {published.min_confidence} or more.")
    whole = published.manifest.summary
    counts = len(chosen), len(totals_in(chosen)), whole["facts"], whole["entities"]
    summary = ViewSummary(str(path), published.number, *counts, _note(*counts, around))
    page = {"note": summary.note, "isWhole": summary.facts == summary.all_facts, "since": since, "centre": centre}
    write_output(path, render(content(published, chosen, older) | _about(published) | page))
    return summary


def render(data: dict[str, Any]) -> str:
    """Return the page. Its policy lets only its own script run, and lets nothing be fetched."""
    names = ["force-graph.LICENSE", "page.html", "page.css", *(f"{name}.js" for name in _SCRIPTS)]
    licence, page, style, *scripts = ((_PAGE / name).read_text("utf-8") for name in names)
    script = "\n".join([f"/*\n{licence}*/", *scripts])
    digest = b64encode(sha256(script.encode()).digest()).decode()
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, digest=digest, data=text)


def _about(version: Version) -> dict[str, Any]:
    """Return what a page says of its knowledge base: neither its path nor its overrides, since pages are passed on."""
    name = version.path.rpartition("/")[2]
    return {
        "title": f"{name}, version {version.number}",
        "kb": shlex.quote(name),
        "fingerprint": sha256(version.path.encode()).hexdigest()[:16],
        "overrides": len(version.manifest.remembered.overrides),
    }


def _note(facts: int, entities: int, all_facts: int, all_entities: int, around: str | None) -> str:
    if facts == all_facts:
        return f"The whole graph: {facts:,} fact{'s' * (facts != 1)} between {entities:,} entities."
    if around is None:
        shown = f"{facts:,} facts between the {entities:,} most important entities."
    else:
        shown = f'{facts:,} facts between {entities:,} entities around "{around}".'
    left = f"{all_facts - facts:,} facts and {all_entities - entities:,} entities"
    return f"{shown} Left out: {left} (see --facts and --around)."
