"""A fact by its key, and what its relation is called."""

import re
from collections.abc import Mapping
from typing import Any

from factmill.conf.schema import Schema

from .iris import MEANT_IRI

FactKey = tuple[str, str, str]
LAST_WORD = "([^/#:]+)[/#:]*$"


def key_of(row: Mapping[str, Any]) -> FactKey:
    return row["head_id"], row["relation"], row["tail_id"]


def inverse_of(key: FactKey, schema: Schema) -> FactKey | None:
    head, relation, tail = key
    inverse = schema[relation].inverse if relation in schema else None
    return (tail, inverse, head) if inverse else None


def known_labels(schema: Schema) -> dict[str, str]:
    """Return the schema's labels by their relations' IRIs and ids."""
    by_iri = {relation.iri: relation.label for relation in schema.values() if relation.iri}
    return by_iri | {id: relation.label for id, relation in schema.items()}


def relation_label(schema: Schema, relation: str) -> str:
    """Return the schema's label for a relation's id or IRI; else an IRI's last word; else the relation itself."""
    if relation in schema:
        return schema[relation].label
    last_word = re.search(LAST_WORD, relation) if re.fullmatch(MEANT_IRI, relation) else None
    return known_labels(schema).get(relation, last_word[1] if last_word else relation)


def shown_name(entity: Mapping[str, Any]) -> str:
    """Return what people are shown of an entity: a namesake's label, or else the name."""
    return entity["label"] or entity["name"]
