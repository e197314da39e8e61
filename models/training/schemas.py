"""The schema of a model that a user trains: the data's relations, as a schema file describes them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.schema import Relation, Schema, spelled_type, stated_schema, wikidata_schema

Descriptions = dict[str, dict[str, Any]]
_FIELDS = ("label", "iri", "head", "tail", "inverse", "country", "phrase")
#: Only `teach` reads these.
_HINTS = ("phrases", "not_phrases", "description", "examples", "not_examples")
_LISTS = ("head", "tail", "country", "phrases", "not_phrases", "examples", "not_examples")
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|\\^`]+")


def parse_descriptions(text: str, path: Path) -> Descriptions:
    """Read a TOML file with one table of `Relation` fields, and hints for a teacher, per relation id."""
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

    def described(id: str) -> Relation:
        fields = {key: value for key, value in descriptions.get(id, {}).items() if key in _FIELDS}
        return replace(known.get(id) or Relation(id, id), **fields)

    return {id: described(id) for id in sorted(ids)}


def _checked(key: str, value: Any, place: str) -> Any:
    if key not in _FIELDS + _HINTS:
        keys = ", ".join(_FIELDS + _HINTS)
        raise UsageError(f"{place} has the key {key}. The keys are {keys}; quote an id that has a dot.")
    if key in _LISTS:
        return tuple(_item(key, each, place) for each in (value if isinstance(value, list) else [value]))
    return _item(key, value, place)


def _item(key: str, value: Any, place: str) -> str | dict[str, str]:
    if key == "examples" or (key == "not_examples" and isinstance(value, dict)):
        if not (isinstance(value, dict) and value.keys() == {"text", "head", "tail"}):
            raise UsageError(f'{place} has {value!r:.80} in {key}; give {{ text = "…", head = "…", tail = "…" }}.')
        return {name: _text(name, str(part) if type(part) is int else part, place) for name, part in value.items()}
    text = _text(key, value, place)
    if key == "iri" and not _IRI.fullmatch(text):
        raise UsageError(f"{place} has iri = {value!r}; give an absolute IRI without spaces.")
    if key == "country" and text not in ("head", "tail"):
        raise UsageError(f"{place} has country = {value!r}; give a list from head, tail.")
    return spelled_type(text) if key in ("head", "tail") else text


def _text(key: str, value: Any, place: str) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise UsageError(f"{place} has {key} = {value!r}; give text.")
    return value
