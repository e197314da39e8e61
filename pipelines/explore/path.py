"""How two entities are connected."""

from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factmill.conf.errors import UsageError

from ..graph.fields import FIGURES
from ..graph.labels import key_of
from ..graph.ranks import degrees
from ..runtime import files
from ..store import Version, open_version
from ..store.queries import read, read_best
from .chains import best_chains, tolls
from .entity import describe_fact
from .numbering import Numbering
from .quotes import quotes_of
from .search import NameIndex
from .selection import ATTRIBUTE_TYPES

_ENDS = ["head_id", "tail_id"]


def path(
    spark: files.Spark,
    kb: str | Path,
    start: str,
    end: str,
    *,
    chains: int = 3,
    sentences: int = 1,
    version: int | None = None,
) -> list[dict[str, Any]]:
    """Return up to `chains` chains of facts between the entities with these names, the best first.

    A chain has its `entities` in order, and as `steps` the facts between each and the next, the heaviest first, with
    their best `sentences`. `spark` may be None for a knowledge base on the local disk.
    """
    if chains < 1 or sentences < 1:
        raise UsageError(f"--chains is {chains} and --sentences is {sentences}; give 1 or more for each.")
    published = open_version(spark, kb, version)
    starts, ends = map(set, map(NameIndex(published).find, (start, end)))
    if starts == ends:
        raise UsageError(f'"{start}" and "{end}" are the same entity. Give two.')
    # A name that several entities have means those that the other name does not.
    starts, ends = starts - ends or starts, ends - starts or ends
    found, facts = _find_chains(published, starts, ends, chains)
    if not found:
        return []
    facts.sort(key=lambda fact: (-fact["weight"], -fact["confidence"], key_of(fact)))
    quotes = quotes_of(published, set(map(key_of, facts)), sentences)

    def between(pair: tuple[str, str]) -> list[dict[str, Any]]:
        return [describe_fact(quotes, fact) for fact in facts if {fact["head_id"], fact["tail_id"]} == set(pair)]

    return [
        {"entities": [quotes.entities[id] for id in chain], "steps": list(map(between, pairwise(chain)))}
        for chain in found
    ]


def _find_chains(
    version: Version, starts: set[str], ends: set[str], most: int
) -> tuple[list[list[str]], list[dict[str, Any]]]:
    """Return the chains as ids, and the facts along them."""
    entities = read(version, "entities", ["id", "type"])
    numbering = Numbering(entities["id"])
    order = numbering.positions
    found: list[list[str]] = []

    def having(column: str, values: Any) -> np.ndarray:
        return pc.is_in(entities[column], pa.array(list(values))).to_numpy()[order]

    def along_chains(facts: pa.Table) -> pa.Table:
        heads, tails = (numbering.of(facts[end]) for end in _ENDS)
        toll = np.where(having("type", ATTRIBUTE_TYPES), 0, tolls(degrees(heads, tails, len(order))))
        first, last = (np.flatnonzero(having("id", ids)) for ids in (starts, ends))
        chains = list(islice(best_chains(heads, tails, toll, first, last), most))
        found.extend(entities["id"].take(order[chain]).to_pylist() for chain in chains)
        on_chain = np.zeros(len(order), bool)
        on_chain[[node for chain in chains for node in chain]] = True
        return facts.filter(on_chain[heads] & on_chain[tails])

    return found, read_best(version, "facts", _ENDS, None, ["relation", *FIGURES], along_chains).to_pylist()
