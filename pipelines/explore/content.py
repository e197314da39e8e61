"""What a page knows: its facts, their entities, and the sentences and documents behind them."""

import json
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factmill.models.resolution.qualifiers import Entry, in_words

from ..graph.labels import FactKey, key_of, relation_label, shown_name
from ..store import Version
from ..store.queries import read
from ..tables import FACT_KEY
from .quotes import BY_CONFIDENCE, Quote, Quotes, among, quotes_of, with_inverses
from .selection import ATTRIBUTE_TYPES
from .whole import narrowed, totals

#: The evidence records of a page, and of one fact. Over the first, only the facts that have most are cut short.
_RECORDS, _FEWEST_RECORDS, _MOST_RECORDS = 40_000, 5, 500
_DOUBTS = 2_000


def content(version: Version, chosen: pa.Table, older: Version | None) -> dict[str, Any]:
    """Return what `page/graph.js` reads. With an `older` version, what that lacks is marked."""
    facts = {key_of(row): row for row in chosen.to_pylist()}
    quotes, doubts = _evidence(version, facts)
    ids = sorted({id for head, _, tail in [*facts, *doubts] for id in (head, tail)})
    relations = sorted({relation for _, relation, _ in [*facts, *doubts]})
    degrees = _degrees(version, ids)
    new_ids = degrees.keys() - _degrees(older, ids).keys() if older else set()
    changes = _changes(older, facts) if older else {}
    documents: dict[tuple[str, str], dict[str, Any]] = {}

    def quote(found: Quote) -> dict[str, Any]:
        numbers = []
        for each in found.documents:
            # A source is left out: by default it is a path on the builder's machine, and pages are passed on.
            shown = {"number": len(documents)} | {name: each[name] for name in ("id", "title", "date", "url")}
            numbers.append(documents.setdefault((each["source"], each["id"]), shown)["number"])
        return vars(found) | {"confidence": _percent(found.confidence), "documents": numbers}

    def statement(key: FactKey) -> dict[str, Any]:
        own = {"key": key, "quotes": list(map(quote, quotes.of(key))), "change": changes.get(key)}
        return own | (_figures(facts[key]) if key in facts else _doubted(quotes.by_fact[key]))

    return {
        "entities": [
            _entity(quotes.entities[id]) | {"degree": degrees.get(id, 0), "isNew": id in new_ids} for id in ids
        ],
        "relations": [_relation(version, relation) for relation in relations],
        "statements": list(map(statement, [*facts, *doubts])),
        "documents": list(documents.values()),
    }


def _evidence(version: Version, facts: dict[FactKey, dict[str, Any]]) -> tuple[Quotes, list[FactKey]]:
    """Return the facts' sentences, and the statements about their entities that are only denied or uncertain."""
    ids = pa.array(list({id for head, _, tail in facts for id in (head, tail)}))
    keep = partial(_surest_doubts, ids, version.min_confidence)
    doubted = narrowed(version, "support", [*FACT_KEY, "status", "confidence"], keep).to_pylist()
    listed = with_inverses(facts, version.schema)
    doubts = [key for key in dict.fromkeys(map(key_of, doubted)) if key not in listed]
    most = _records_of_a_fact([max(fact["weight"], fact["documents"]) for fact in facts.values()])
    quotes = quotes_of(version, [*facts, *doubts], most, copies=1)
    return quotes, [key for key in doubts if all(quote.status != "asserted" for quote in quotes.by_fact[key])]


def _surest_doubts(ids: pa.Array, min_confidence: float, support: pa.Table) -> pa.Table:
    doubted = support.filter((pc.field("status") != "asserted") & (pc.field("confidence") >= min_confidence))
    about = doubted.filter(pc.field("head_id").isin(ids) | pc.field("tail_id").isin(ids))
    return about.sort_by(BY_CONFIDENCE)[:_DOUBTS]


def _records_of_a_fact(needed: Collection[int]) -> int:
    """Return the highest limit for one fact under which all of them together keep to the page's."""
    limits = range(_MOST_RECORDS, _FEWEST_RECORDS, -1)
    sizes = np.array(needed)
    return next((limit for limit in limits if np.minimum(sizes, limit).sum() <= _RECORDS), _FEWEST_RECORDS)


def _degrees(version: Version, ids: Collection[str]) -> dict[str, int]:
    return {row["id"]: row["degree"] for row in totals(version, len(ids), ids).to_pylist()}


def _changes(older: Version, facts: dict[FactKey, dict[str, Any]]) -> dict[FactKey, str]:
    """Return "new" for each fact that the older version lacks, and "more" for each that has gained evidence."""
    rows = read(older, "facts", [*FACT_KEY, "weight", "documents"], {"head_id": {head for head, _, _ in facts}})
    before = {key_of(row): row for row in rows.filter(among(rows, facts)).to_pylist()}
    grown = {
        key for key, old in before.items() if any(facts[key][name] > old[name] for name in ("weight", "documents"))
    }
    return dict.fromkeys(facts.keys() - before.keys(), "new") | dict.fromkeys(grown, "more")


def _entity(entity: dict[str, Any]) -> dict[str, Any]:
    names = {"id": entity["id"], "name": shown_name(entity), "aliases": entity["aliases"]}
    return names | {"type": entity["type"], "isAttribute": entity["type"] in ATTRIBUTE_TYPES}


def _relation(version: Version, id: str) -> dict[str, Any]:
    known = version.schema.get(id)
    names = {"id": id, "label": relation_label(version.schema, id), "inOverrides": known.label if known else id}
    return names | {"isSymmetric": bool(known and known.symmetric)}


def _figures(fact: dict[str, Any]) -> dict[str, Any]:
    entries = json.loads(fact["qualifiers"] or "[]")
    counts = {"weight": fact["weight"], "documents": fact["documents"], "confidence": _percent(fact["confidence"])}
    return counts | {"status": "asserted", "periods": list(map(_period, entries))}


def _doubted(quotes: list[Quote]) -> dict[str, Any]:
    best = max(quotes, key=lambda quote: quote.confidence)
    return {"status": best.status, "confidence": _percent(best.confidence), "weight": 0, "periods": []}


def _period(entry: Entry) -> dict[str, Any]:
    begins, ends = entry.get("start") or entry.get("date"), entry.get("end") or entry.get("ended_by")
    return {"text": in_words(entry), "begins": begins, "ends": ends, "former": entry.get("former")}


def _percent(confidence: float) -> int:
    """Return a confidence as it is printed, so that the page filters by the figure that it shows."""
    return round(100 * round(confidence, 2))
