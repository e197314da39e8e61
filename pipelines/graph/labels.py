"""A fact by its key, and what its relation is called."""

from collections.abc import Mapping
from typing import Any

from factmill.conf.schema import Schema

FactKey = tuple[str, str, str]


def key_of(row: Mapping[str, Any]) -> FactKey:
    return row["head_id"], row["relation"], row["tail_id"]


def inverse_of(key: FactKey, schema: Schema) -> FactKey | None:
    head, relation, tail = key
    inverse = schema[relation].inverse if relation in schema else None
    return (tail, inverse, head) if inverse else None


def relation_label(schema: Schema, relation: str) -> str:
    """Return the schema's label for a relation's id or IRI; else an IRI's last word; else the relation itself."""
    if known := schema.get(relation) or next((each for each in schema.values() if each.iri == relation), None):
        return known.label
    return relation.rstrip("/#").replace("#", "/").rpartition("/")[2] if "://" in relation else relation
