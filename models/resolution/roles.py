"""What a relation says about the names at its ends."""

import re
from typing import NamedTuple

from factmill.conf.schema import TYPES, Schema

from .spelling import words

BITS = {type: 1 << position for position, type in enumerate(TYPES)}


class Role(NamedTuple):
    #: The type of a name that comes without one, or "".
    type: str = ""
    #: The types that it cannot have, as a sum of `BITS`.
    barred: int = 0
    #: A nationality stands for its country here.
    country: bool = False


_PERSON = Role("Person", sum(BITS.values()) - BITS["Person"])
#: For relations outside the schema, by the words of their names.
_ABOUT_PERSON = re.compile(
    r"\b(born|birth\w*|spouse|married|works (for|at)|worked (for|at)|employer|educated|nationality|citizen\w*)\b"
)
_BETWEEN_PEOPLE = re.compile(r"\b(spouse|married)\b")
_TO_COUNTRY = re.compile(r"\b(country|nationality|citizen\w*)\b")
_TO_DATE = re.compile(r"\b(date|year|born|birth|died|death|founded|established|inception|published|released|since)\b")
_PREFIX = re.compile(r"^[A-Za-z][\w-]*:(?=[^\s:]+$)")
_WIKIDATA = re.compile(r"(?:wdt?:|https?://www\.wikidata\.org/(?:prop/direct/|entity/|wiki/Property:))?(P\d+)", re.I)


def relation_key(name: str) -> str:
    """Return what placeOfBirth, place_of_birth and an IRI that ends in either have in common."""
    local = re.split(r"[/#]", name.rstrip("/#>"))[-1] if "://" in name else _PREFIX.sub("", name)
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", local)))


class Relations:
    """A schema's relations, under any of their names, and a reading of those that it lacks."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._ids = {
            relation_key(name): relation.id
            for relation in schema.values()
            for name in (relation.label, relation.iri, relation.id)
            if name
        }
        self._iris = {relation.iri: relation.id for relation in schema.values() if relation.iri}

    def stored(self, name: str) -> str:
        """Return the id of the schema's relation that has this id, label or IRI, or else the name as it is.

        An IRI of another vocabulary is its owner's own relation, whatever word it ends in.
        """
        if name in self.schema:
            return name
        bare = name.strip().strip("<>")
        if (found := _WIKIDATA.fullmatch(bare)) and found[1].upper() in self.schema:
            return found[1].upper()
        is_iri = "://" in bare or bare.startswith("urn:") or _PREFIX.match(bare)
        return self._iris.get(bare, name) if is_iri else self._ids.get(relation_key(bare), name)

    def key(self, name: str) -> str:
        """Return the id of the schema's relation of this name, or else the name's key."""
        stored, key = self.stored(name), relation_key(name)
        return stored if stored in self.schema else self._ids.get(key, key)

    def roles(self, name: str) -> tuple[Role, Role]:
        """Return the roles of the head and of the tail."""
        key = self.key(name)
        if known := self.schema.get(key):
            return _role(known.head, "head" in known.country), _role(known.tail, "tail" in known.country)
        head = _PERSON if _ABOUT_PERSON.search(key) and not key.endswith("place of") else Role()
        if _BETWEEN_PEOPLE.search(key) and not re.search(r"\b(in|on|at|date|year)\b", key):
            return head, _PERSON
        if _TO_COUNTRY.search(key):
            return head, Role("", BITS["Person"], True)
        return head, Role("Date") if _TO_DATE.search(key) and " by" not in key else Role()


def _role(types: tuple[str, ...], country: bool) -> Role:
    likely = set(types) - {"Other", "Building", "Quantity"}
    # A language or a religion may be typed Place or Other, so Other hides only a person.
    sure = len(likely) == 1 and ("Person" in types or "Other" not in types)
    barred = sum(bit for type, bit in BITS.items() if types and type not in types)
    return Role(min(likely) if sure else "", barred, country)
