"""One entity, with its facts and the sentences behind them."""

from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from factmill.conf.errors import UsageError
from factmill.models.resolution.qualifiers import held_on

from .. import tables
from ..graph.labels import FactKey, key_of, relation_label, shown_name
from ..graph.stored import parsed
from ..runtime import files
from ..store import Version, open_version
from ..store.queries import read
from ..tables import FACT_KEY
from .quotes import BY_CONFIDENCE, Quote, Quotes, among, find_quotes, with_inverses
from .search import NameIndex

_CURRENT_FIRST = [("current", "descending"), ("weight", "descending"), *BY_CONFIDENCE]


def show(
    spark: files.Spark, kb: str | Path, name: str, *, facts: int = 20, sentences: int = 2, version: int | None = None
) -> list[dict[str, Any]]:
    """Describe each entity with this name, alias, id or seed IRI, the one with most facts first.

    Each has its heaviest `facts`, those that hold today first, with their best `sentences`, and as many `doubts`:
    what is only denied or uncertain. `spark` may be None for a knowledge base on the local disk.
    """
    if facts < 1 or sentences < 1:
        raise UsageError(f"--facts is {facts} and --sentences is {sentences}; give 1 or more for each.")
    published = open_version(spark, kb, version)
    ids = NameIndex(published).find(name)
    ends = {"head_id": ids, "tail_id": ids}
    held = _with_current(read(published, "facts", tables.columns(tables.FACTS), ends))
    own = {id: _about(held, id) for id in ids}
    chosen = {id: rows.take(pc.select_k_unstable(rows, facts, _CURRENT_FIRST)).to_pylist() for id, rows in own.items()}
    keys = {key_of(row) for rows in chosen.values() for row in rows}
    doubts: dict[str, list[FactKey]] = {}

    def keep(support: pa.Table) -> pa.Table:
        doubted = support.filter(pc.not_equal(support["status"], "asserted")).sort_by(BY_CONFIDENCE)
        listed = with_inverses(keys, published.schema)
        others = doubted.filter(pc.invert(among(doubted, listed)))
        doubts.update({id: list(dict.fromkeys(map(key_of, _about(others, id).to_pylist()))) for id in ids})
        wanted = listed | {key for found in doubts.values() for key in found[:facts]}
        return support.filter(among(support, wanted))

    quotes = find_quotes(published, ends, keep, sentences)
    entities = quotes.entities | _entities(published, set(ids) - quotes.entities.keys())

    found = [
        entities[id]
        | {"degree": len(own[id]), "min_confidence": published.min_confidence}
        | {"facts": [describe_fact(quotes, row) for row in chosen[id]]}
        | {"doubts": [describe_fact(quotes, dict(zip(FACT_KEY, key, strict=True))) for key in doubts[id][:facts]]}
        | {"doubts_left_out": len(doubts[id][facts:])}
        for id in sorted(ids, key=lambda id: -len(own[id]))
    ]
    return [entity for entity in found if entity["facts"] or entity["doubts"]] or found


def describe_fact(quotes: Quotes, row: dict[str, Any]) -> dict[str, Any]:
    """Return a row of the facts, or its key alone, with its names and its evidence."""
    head, relation, tail = key = key_of(row)
    names = {"head": shown_name(quotes.entities[head]), "head_id": head, "relation": relation}
    names |= {"relation_label": relation_label(quotes.schema, relation), "tail": shown_name(quotes.entities[tail])}
    return names | parsed(row) | {"evidence": list(map(_evidence, quotes.of(key)))}


def _with_current(facts: pa.Table) -> pa.Table:
    today = date.today()
    past = [text for text in pc.unique(facts["qualifiers"]).drop_null().to_pylist() if not held_on(today, text)]
    return facts.append_column("current", pc.invert(pc.is_in(facts["qualifiers"], pa.array(past, pa.string()))))


def _about(rows: pa.Table, id: str) -> pa.Table:
    return rows.filter(pc.or_(pc.equal(rows["head_id"], id), pc.equal(rows["tail_id"], id)))


def _entities(version: Version, ids: set[str]) -> dict[str, dict[str, Any]]:
    rows = read(version, "entities", tables.columns(tables.ENTITIES), {"id": ids}).to_pylist() if ids else []
    return {row["id"]: row for row in rows}


def _evidence(quote: Quote) -> dict[str, Any]:
    parts = [part._asdict() for part in quote.parts]
    return vars(quote) | {"sentence": quote.text or None, "parts": parts}
