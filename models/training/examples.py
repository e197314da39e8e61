"""Labelled text, with a record of what its labels cover."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from factmill.conf.schema import Schema

from ..records import Status

#: The kinds of label of which an example may hold every one, so that a missing label means "no".
Layer = Literal["names", "anaphors", "links", "holds", "stated", "qualifiers"]
EVERYTHING: frozenset[Layer] = frozenset({"names", "anaphors", "links", "holds", "stated", "qualifiers"})


class Mention(NamedTuple):
    start: int
    end: int
    entity: int
    #: The types that it may have. Empty where that is unknown.
    types: tuple[str, ...] = ()
    anaphor: bool = False
    #: Its type in the user's own words, if it has one.
    own_type: str = ""


class Fact(NamedTuple):
    head: int
    #: "P1|^P2" where the data does not say which of several it is. "^" swaps the ends.
    relation: str
    tail: int
    status: Status = "asserted"
    #: The chance that it is true (or, if not asserted, spoken of), and that the text itself says it.
    holds: float = 1.0
    stated: float = 1.0
    former: bool = False
    #: Each other qualifier's key, with the entity that is its value.
    values: tuple[tuple[str, int], ...] = ()

    @property
    def is_likely(self) -> bool:
        return self.holds >= 0.5

    def readings(self) -> list[tuple[int, str, int]]:
        """Return the head, relation and tail of each fact that it may be."""
        ends = {False: (self.head, self.tail), True: (self.tail, self.head)}
        return [(ends[swaps][0], id, ends[swaps][1]) for id, swaps in alternatives(self.relation)]

    def renumbered(self, number: Callable[[int], int]) -> "Fact":
        values = tuple((key, number(entity)) for key, entity in self.values)
        return self._replace(head=number(self.head), tail=number(self.tail), values=values)


@dataclass(frozen=True)
class Example:
    text: str
    mentions: tuple[Mention, ...] = ()
    facts: tuple[Fact, ...] = ()
    complete: frozenset[Layer] = EVERYTHING
    #: If given, the only relations whose facts are all listed.
    relations: tuple[str, ...] | None = None
    title: str = ""
    #: Each entity's names as the data gives them, including those that overlap another or are not in the text.
    listed: tuple[tuple[str, ...], ...] = ()
    #: Where only entities 0 and 1 are labelled: their ids, and the record that they came in.
    pair: tuple[str, str] | None = None
    record: dict[str, Any] | None = field(default=None, compare=False, repr=False)

    def names(self) -> dict[int, list[str]]:
        """Return each entity's names."""
        names: dict[int, list[str]] = {}
        for mention in self.mentions:
            if not mention.anaphor:
                names.setdefault(mention.entity, []).append(self.text[mention.start : mention.end])
        return names

    def all_names(self) -> dict[int, list[str]]:
        """Return each entity's names, whether or not they are mentions."""
        return self.names() | {entity: list(names) for entity, names in enumerate(self.listed)}

    def crop(self, start: int, end: int) -> "Example":
        """Return a part of the text, with the entities that are named in it and the facts between them."""
        inside = [mention for mention in self.mentions if start <= mention.start and mention.end <= end]
        named = {mention.entity for mention in inside if not mention.anaphor}
        mentions = shifted((mention for mention in inside if mention.entity in named), -start)
        facts = tuple(fact for fact in self.facts if fact.head in named and fact.tail in named)
        return replace(self, text=self.text[start:end], mentions=mentions, facts=facts)


def alternatives(relation: str) -> list[tuple[str, bool]]:
    """Return the ids in a `Fact.relation`, each with whether it swaps the ends."""
    return [(each.removeprefix("^"), each.startswith("^")) for each in relation.split("|")]


def shifted(mentions: Iterable[Mention], characters: int, entities: int = 0) -> tuple[Mention, ...]:
    return tuple(Mention(m.start + characters, m.end + characters, m.entity + entities, *m[3:]) for m in mentions)


def without_overlaps(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    """Keep each mention that overlaps none given before it, and sort them."""
    taken: set[int] = set()
    kept = []
    for mention in mentions:
        characters = range(mention.start, mention.end)
        if characters and taken.isdisjoint(characters):
            taken.update(characters)
            kept.append(mention)
    return tuple(sorted(kept))


def longest_first(mentions: Iterable[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda mention: mention.start - mention.end)


def with_inverses(example: Example, schema: Schema) -> Example:
    """Add the facts that the schema's inverse and symmetric relations imply."""
    facts = {fact[:3]: fact for fact in example.facts}
    for fact in example.facts:
        if fact.relation in schema and (inverse := schema[fact.relation].inverse):
            facts.setdefault((fact.tail, inverse, fact.head), Fact(fact.tail, inverse, fact.head, *fact[3:]))
    return replace(example, facts=tuple(facts.values()))


def occurrences(name: str, text: str, flags: int = 0) -> list[tuple[int, int]]:
    """Return where `name` stands in `text` as whole words."""
    pattern = r"\s+".join(map(re.escape, name.split()))
    return [match.span() for match in re.finditer(rf"(?<!\w){pattern}(?!\w)", text, flags)] if pattern else []
