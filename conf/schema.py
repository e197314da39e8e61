"""Relation schemas: what each relation is called, and which types of entity it joins."""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

TYPES = (
    "Person",
    "Organization",
    "Place",
    "Building",
    "Event",
    "Product",
    "Work",
    "Date",
    "Number",
    "Quantity",
    "Other",
)
#: Types whose mentions are values, not things.
LITERAL_TYPES = ("Date", "Number", "Quantity")


@dataclass(frozen=True)
class Relation:
    id: str
    label: str
    #: The predicate in RDF. Without one, exports make one under the base IRI.
    iri: str | None = None
    #: The types that each end may have. Empty allows all.
    head: tuple[str, ...] = ()
    tail: tuple[str, ...] = ()
    #: The relation that then holds from tail to head: its own id if it is symmetric.
    inverse: str | None = None
    #: The ends, "head" or "tail", at which a nationality such as "Indian" stands for its country.
    country: tuple[str, ...] = ()
    #: The words between head and tail in a `seq2seq` model's sentences, such as "was born in".
    phrase: str | None = None


Schema = dict[str, Relation]


def parse_schema(tables: dict[str, dict]) -> Schema:
    """Build a schema from one table of `Relation` fields per relation id."""
    return {id: Relation(id, **{key: _frozen(value) for key, value in table.items()}) for id, table in tables.items()}


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


@cache
def wikidata_schema() -> Schema:
    """Return the 96 Wikidata relations of the default model."""
    return parse_schema(tomllib.loads((Path(__file__).parent / "schemas" / "wikidata.toml").read_text("utf-8")))


def schema_tables(schema: Schema) -> dict[str, dict]:
    """Return what `parse_schema` takes, as JSON gives it back, without the fields that are empty."""

    def table(relation: Relation) -> dict:
        filled = {name: value for name, value in asdict(relation).items() if value and name != "id"}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in filled.items()}

    return {id: table(relation) for id, relation in schema.items()}
