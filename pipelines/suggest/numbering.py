"""A version's facts and its seed base's, numbered for the models."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyarrow.compute as pc
import torch
from torch import Tensor

from factmill.conf.errors import UsageError
from factmill.models.resolution.name import plain_key
from factmill.models.resolution.roles import Relations

from .. import tables
from ..graph.labels import FactKey, inverse_of
from ..store import Version
from ..store.queries import read
from ..tables import FACT_KEY

MOST_FACTS, MOST_ENTITIES, MOST_RELATIONS = 2_000_000, 500_000, 500


@dataclass(frozen=True)
class Numbered:
    #: The graph's own entities (`tables.ENTITIES`). The seed base's subjects come after them in number.
    entities: list[dict[str, Any]]
    subjects: list[str]
    #: The graph's `own_relations`, then the seed base's.
    relations: list[str]
    own_relations: int
    #: The graph's `own` facts, then the seed base's.
    facts: Tensor
    own: int
    #: What is never suggested: the above, what a document denies, and the inverses of both.
    excluded: Tensor
    #: Each entity's type, and for each end and relation the types that it takes. The seed's entities fit nowhere.
    types: Tensor
    allowed: Tensor


def number_graph(version: Version, most_entities: int = MOST_ENTITIES) -> Numbered:
    """Read the facts of the commonest relations, or refuse a graph that is too large."""
    held = read(version, "facts", FACT_KEY)
    _check_size(len(held), MOST_FACTS, "facts")
    own = sorted(zip(*held.to_pydict().values(), strict=True))
    own = _of_commonest(own, MOST_RELATIONS)
    ids = sorted({end for head, _, tail in own for end in (head, tail)})
    _check_size(len(ids), most_entities, "entities")
    entities = read(version, "entities", tables.columns(tables.ENTITIES), {"id": ids}).sort_by("id").to_pylist()
    relations = sorted({relation for _, relation, _ in own})
    seed = _of_commonest(sorted(_seed_facts(version, entities, relations) - set(own)), MOST_RELATIONS)
    if len(own) + len(seed) > MOST_FACTS or len({end for fact in seed for end in fact[::2]}.union(ids)) > most_entities:
        ours = set(ids)
        seed = [fact for fact in seed if fact[0] in ours and fact[2] in ours]
    nodes = _numbers([*ids, *(end for fact in seed for end in fact[::2])])
    kinds = _numbers([*relations, *(relation for _, relation, _ in seed)])

    def as_tensor(facts: list[FactKey]) -> Tensor:
        rows = [(nodes[h], kinds[r], nodes[t]) for h, r, t in facts if h in nodes and r in kinds and t in nodes]
        return torch.tensor(rows, dtype=torch.long).view(-1, 3)

    denials = read(version, "support", [*FACT_KEY, "confidence"], {"status": ["negated"]})
    denied = denials.filter(pc.greater_equal(denials["confidence"], version.min_confidence)).select(FACT_KEY)
    settled = [*own, *seed, *zip(*denied.to_pydict().values(), strict=True)]
    excluded = as_tensor(settled + [inverse for fact in settled if (inverse := inverse_of(fact, version.schema))])
    facts, names = as_tensor(own + seed), _numbers([entity["type"] for entity in entities])
    types = torch.tensor([names[entity["type"]] for entity in entities] + [len(names)] * (len(nodes) - len(ids)))
    allowed = _allowed(version, relations, names, facts[: len(own)], types)
    subjects = list(nodes)[len(ids) :]
    return Numbered(entities, subjects, list(kinds), len(relations), facts, len(own), excluded, types, allowed)


def _check_size(count: int, most: int, what: str) -> None:
    if count > most:
        raise UsageError(
            f"The graph has {count:,} {what}, and this model takes {most:,}. "
            "Raise the knowledge base's --min-confidence, or build one from fewer documents."
        )


def _of_commonest(facts: list[FactKey], relations: int) -> list[FactKey]:
    kept = dict(Counter(relation for _, relation, _ in facts).most_common(relations))
    return [fact for fact in facts if fact[1] in kept]


def _numbers(names: list[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _seed_facts(version: Version, entities: list[dict[str, Any]], relations: list[str]) -> set[FactKey]:
    """Return the seed base's facts between things, under the graph's ids and relations where it has them."""
    if not version.manifest.remembered.seed:
        return set()
    triples = read(version, "seed", ["subject", "predicate", "object", "language"])
    linked = {f"<{entity['seed_iri']}>": entity["id"] for entity in entities if entity["seed_iri"]}
    if pc.any(pc.starts_with(triples["subject"], " ")).as_py():  # A table's things have names for ids.
        named = {(f" {plain_key(alias)}", entity["id"]) for entity in entities for alias in entity["aliases"]}
        bearers = Counter(name for name, _ in named)
        linked |= {name: id for name, id in named if bearers[name] == 1}
    key = cache(Relations(version.schema).key)
    ours = {key(relation): relation for relation in relations}
    columns = triples.filter(pc.is_null(triples["language"])).drop_columns("language").to_pydict().values()
    return {
        (linked.get(subject, subject), ours.get(key(predicate), key(predicate)), linked.get(object, object))
        for subject, predicate, object in zip(*columns, strict=True)
    }


def _allowed(version: Version, relations: list[str], names: dict[str, int], facts: Tensor, types: Tensor) -> Tensor:
    """An end takes the types that it has somewhere in the graph, less any that the schema rules out."""
    allowed = torch.zeros(2, len(relations), len(names) + 1, dtype=torch.bool)
    for end, column in enumerate((0, 2)):
        allowed[end, facts[:, 1], types[facts[:, column]]] = True
        for number, relation in enumerate(relations):
            if (known := version.schema.get(relation)) and (declared := (known.head, known.tail)[end]):
                allowed[end, number, :-1] &= torch.tensor([name in declared for name in names])
    return allowed
