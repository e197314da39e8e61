"""The schema of a model that a user trains: the data's relations, as a schema file describes them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.schema import TYPES, Relation, Schema, stated_schema, wikidata_schema

Descriptions = dict[str, dict[str, Any]]
_KEYS = [field.name for field in fields(Relation) if field.name not in ("id", "symmetric", "qualifiers", "nearest")]
_LISTS = {"head": TYPES, "tail": TYPES, "country": ("head", "tail")}
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|\\^`]+")


def parse_descriptions(text: str, path: Path) -> Descriptions:
    """Read a TOML file with one table of `Relation` fields per relation id."""
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    for id, table in tables.items():
        if not isinstance(table, dict):
            raise UsageError(f'{path}: {id} is not a table. Begin each relation with a line such as ["employer"].')
        tables[id] = {key: _checked(key, value, f"{path}: {id}") for key, value in table.items()}
    return tables


def schema_of(ids: Iterable[str], descriptions: Descriptions) -> Schema:
    """A relation with the id of one of the default model's is that relation, unless it is described otherwise."""
    known = wikidata_schema() | stated_schema()
    return {id: replace(known.get(id) or Relation(id, id), **descriptions.get(id, {})) for id in sorted(ids)}


def _checked(key: str, value: Any, place: str) -> str | tuple[str, ...]:
    if key not in _KEYS:
        raise UsageError(f"{place} has the key {key}. The keys are {', '.join(_KEYS)}; quote an id that has a dot.")
    if key in _LISTS:
        values = value if isinstance(value, list) else [value]
        if not all(each in _LISTS[key] for each in values):
            raise UsageError(f"{place} has {key} = {value!r}; give a list from {', '.join(_LISTS[key])}.")
        return tuple(values)
    if not (isinstance(value, str) and value.strip()):
        raise UsageError(f"{place} has {key} = {value!r}; give text.")
    if key == "iri" and not _IRI.fullmatch(value):
        raise UsageError(f"{place} has iri = {value!r}; give an absolute IRI without spaces.")
    return value
