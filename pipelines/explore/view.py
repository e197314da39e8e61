"""A part of the graph as one HTML file, which needs no network."""

import json
import re
from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.schema import COMMON_TYPES, LITERAL_TYPES
from factmill.models.resolution.qualifiers import in_words

from .. import tables
from ..graph.labels import inverse_of, key_of, relation_label
from ..runtime import files
from ..runtime.outputs import check_output, write_output
from ..store import Version, open_version
from ..store.queries import read
from .quotes import Quote, among, find_quotes
from .search import NameIndex
from .selection import Selection, select

FACTS, MOST_FACTS = 1_500, 20_000
_SENTENCES, _DOCUMENTS, _PERIODS = 5, 3, 20
_PAGE = Path(__file__).with_name("page")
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
    version: int | None = None,
) -> ViewSummary:
    """Write a page with the most important `facts` of `kb`, or with those near the entity called `around`.

    `spark` may be None for a knowledge base on the local disk.
    """
    if not 1 <= facts <= MOST_FACTS:
        raise UsageError(f"--facts is {facts}; give 1 to {MOST_FACTS:,}. For more, export GraphML and use Gephi.")
    path = check_output(to, {".html": _MARK, ".htm": _MARK})
    published = open_version(spark, kb, version)
    centre = [] if around is None else NameIndex(published).find(around)
    held = read(published, "facts", tables.columns(tables.FACTS))
    values = read(published, "entities", ["id"], {"type": LITERAL_TYPES + COMMON_TYPES})["id"]
    chosen = select(held, values, facts, centre)
    if not len(chosen.facts):
        about = "" if around is None else f' about "{around}"'
        raise UsageError(f"{published.store} has no fact{about} with confidence {published.min_confidence} or more.")
    counts = len(chosen.facts), len(chosen.ranks), len(held), chosen.entities
    summary = ViewSummary(str(path), published.number, *counts, _note(*counts, around))
    title = f"{published.path.rpartition('/')[2]}, version {published.number}"
    write_output(path, render(_data(published, chosen, centre) | {"title": title, "note": summary.note}))
    return summary


def render(data: dict[str, Any]) -> str:
    """Return the page. Its policy lets only its own script run, and lets nothing be fetched."""
    licence, library, page, style, drawing, panel = (
        (_PAGE / name).read_text("utf-8")
        for name in ("force-graph.LICENSE", "force-graph.min.js", "page.html", "page.css", "drawing.js", "panel.js")
    )
    script = f"/*\n{licence}*/\n{library}\n{drawing}\n{panel}"
    digest = b64encode(sha256(script.encode()).digest()).decode()
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, digest=digest, data=text)


def _note(facts: int, entities: int, all_facts: int, all_entities: int, around: str | None) -> str:
    if facts == all_facts:
        return f"The whole graph: {facts:,} fact{'s' * (facts != 1)} between {entities:,} entities."
    if around is None:
        shown = f"{facts:,} facts between the {entities:,} most important entities."
    else:
        shown = f'{facts:,} facts between {entities:,} entities around "{around}".'
    left = f"{all_facts - facts:,} facts and {all_entities - entities:,} entities"
    return f"{shown} Left out: {left} (see --facts and --around)."


def _data(version: Version, chosen: Selection, centre: Collection[str]) -> dict[str, Any]:
    facts = chosen.facts.to_pylist()
    keys = {each for fact in facts for each in (key_of(fact), inverse_of(key_of(fact), version.schema)) if each}
    wanted = {"head_id": {head for head, _, _ in keys}}
    quotes = find_quotes(version, wanted, lambda support: support.filter(among(support, keys)), _SENTENCES)
    ranks = chosen.ranks.sort_by([("importance", "descending"), ("id", "ascending")]).to_pylist()
    numbers = {rank["id"]: number for number, rank in enumerate(ranks)}
    nodes = [
        {name: quotes.entities[rank["id"]][name] for name in ("name", "type", "aliases")}
        | {"degree": rank["degree"], "importance": round(rank["importance"] / ranks[0]["importance"], 5)}
        for rank in ranks
    ]
    labels = {relation: relation_label(version.schema, relation) for relation in {key[1] for key in keys}}
    links = [
        {"source": numbers[fact["head_id"]], "target": numbers[fact["tail_id"]], "label": labels[fact["relation"]]}
        | {name: fact[name] for name in ("weight", "documents", "confidence")}
        | {"periods": list(map(in_words, json.loads(fact["qualifiers"] or "[]")[-_PERIODS:]))}
        | {"quotes": list(map(_quote, quotes.of(key_of(fact))))}
        for fact in facts
    ]
    return {"nodes": nodes, "links": links, "centre": [numbers[id] for id in centre if id in numbers]}


def _quote(quote: Quote) -> dict[str, Any]:
    # A source is left out: by default it is a path on the machine that built the graph, and pages are passed on.
    documents = [{name: each[name] for name in ("id", "title", "date")} for each in quote.documents[:_DOCUMENTS]]
    return vars(quote) | {"documents": documents, "more": len(quote.documents) > _DOCUMENTS}
