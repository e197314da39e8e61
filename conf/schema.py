"""Relation schemas: what each relation is called, and which types of entity it joins."""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

#: The types that parsers give, and the only ones that a format 1 model knows.
BASIC_TYPES = (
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
#: The further types, each with the basic one that it is a part of.
FINER_TYPES = {"Title": "Other", "Kind": "Other", "Award": "Other", "Money": "Quantity"}
TYPES = (*BASIC_TYPES, *FINER_TYPES)
#: Types whose mentions are values, not things.
LITERAL_TYPES = ("Date", "Number", "Quantity", "Money")
#: Types whose mentions are common nouns, such as "chief executive" and "retailer".
COMMON_TYPES = ("Title", "Kind")
#: The qualifiers whose value is a mention, with its type. The one other that a model gives, `former`, is a flag.
QUALIFIER_TYPES = {"role": "Title", "start": "Date", "end": "Date", "date": "Date", "amount": "Money"}


@dataclass(frozen=True)
class Relation:
    id: str
    label: str
    #: The predicate in RDF. Without one, exports make one under the base IRI.
    iri: str | None = None
    #: The types that each end may have: of `TYPES`, or the user's own words. Empty allows all.
    head: tuple[str, ...] = ()
    tail: tuple[str, ...] = ()
    #: The relation that then holds from tail to head: its own id if it is symmetric.
    inverse: str | None = None
    #: The ends, "head" or "tail", at which a nationality such as "Indian" stands for its country.
    country: tuple[str, ...] = ()
    #: The words between head and tail in a `seq2seq` model's sentences, such as "was born in".
    phrase: str | None = None
    #: It holds both ways and is one fact, where `inverse` alone allows a fact for each direction.
    symmetric: bool = False
    #: The qualifiers that a model may give it.
    qualifiers: tuple[str, ...] = ()
    #: Where `iri` is not Wikidata's, because the meaning differs: the IRI of its nearest property.
    nearest: str | None = None

    def __post_init__(self) -> None:
        if self.symmetric:
            object.__setattr__(self, "inverse", self.id)


Schema = dict[str, Relation]


def spelled_type(words: str) -> str:
    """Return a type as it is stored: a built-in one in any capitals is that one."""
    words = " ".join(words.split())
    return words.capitalize() if words.capitalize() in TYPES else words


def own_types(schema: Schema) -> tuple[str, ...]:
    """Return the types at the relations' ends that are not built in."""
    return tuple(sorted({type for each in schema.values() for type in each.head + each.tail}.difference(TYPES)))


def parse_schema(tables: dict[str, dict]) -> Schema:
    """Build a schema from one table of `Relation` fields per relation id."""
    return {id: Relation(id, **{key: _frozen(value) for key, value in table.items()}) for id, table in tables.items()}


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def schema_tables(schema: Schema) -> dict[str, dict]:
    """Return what `parse_schema` takes, as JSON gives it back, without the fields that are empty."""

    def table(relation: Relation) -> dict:
        filled = {name: value for name, value in asdict(relation).items() if value and name != "id"}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in filled.items()}

    return {id: table(relation) for id, relation in schema.items()}


def stated_schema() -> Schema:
    """Return the 82 relations of the default model."""
    return _shipped("stated")


def wikidata_schema() -> Schema:
    """Return 96 of Wikidata's properties, which records and training data may name by id."""
    return _shipped("wikidata")


@cache
def _shipped(name: str) -> Schema:
    return parse_schema(tomllib.loads((Path(__file__).parent / "schemas" / f"{name}.toml").read_text("utf-8")))
