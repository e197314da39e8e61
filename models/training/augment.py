"""Changes to an example that leave its facts true, so that a model learns from the wording and not the names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from random import Random

from factmill.conf.schema import Schema

from ..resolution.lexicon import PRONOUNS, countries
from .examples import Example, Mention, shifted

_WORD = re.compile(r"[^\W\d]{3,}")
#: These words say which relation holds: a "chairman" is not a "spokesman", nor "next year" 1990.
_TELLING = {("Title",), ("Kind",), ("Date",)}
_Role = tuple[str, ...]


class NameSwapper:
    """Gives entities the names of others that played the same part in some example."""

    def __init__(self, examples: Iterable[Example], schema: Schema) -> None:
        self._schema = schema
        pools: dict[_Role, set[str]] = defaultdict(set)
        for example in examples:
            for name, roles in self._swappable(example):
                for role in roles:
                    pools[role].add(name)
        self._pools = {role: sorted(names) for role, names in pools.items()}

    def swap(self, example: Example, random: Random) -> Example:
        swaps = {}
        for name, roles in self._swappable(example):
            if (pool := self._pools.get(random.choice(roles))) and (new := random.choice(pool)) not in example.text:
                swaps[name] = new
        parts, mentions, done, growth = [], [], 0, 0
        for mention in example.mentions:
            old = new = example.text[mention.start : mention.end]
            if not mention.anaphor:
                by_word = mention.types == ("Person",) and not mention.own_type
                new = _WORD.sub(lambda word: swaps.get(word[0], word[0]), old) if by_word else swaps.get(old, old)
            parts += [example.text[done : mention.start], new]
            start = mention.start + growth
            mentions.append(mention._replace(start=start, end=start + len(new)))
            done, growth = mention.end, growth + len(new) - len(old)
        return replace(example, text="".join(parts) + example.text[done:], mentions=tuple(mentions))

    def _swappable(self, example: Example) -> Iterator[tuple[str, list[_Role]]]:
        """Yield people's names word by word, so that relatives keep one surname, and others' whole. Countries stay."""
        types = {m.entity: (m.own_type,) if m.own_type else m.types for m in example.mentions if not m.anaphor}
        genders = {m.entity: PRONOUNS.get(example.text[m.start : m.end].lower()) for m in example.mentions if m.anaphor}
        roles: dict[int, list[_Role]] = defaultdict(list)
        for fact in example.facts:
            if fact.holds > 0.5 and fact.relation in self._schema:
                for end, entity in (("head", fact.head), ("tail", fact.tail)):
                    roles[entity].append((*types.get(entity, ()), fact.relation, end))
        for entity, names in example.names().items():
            if types[entity] == ("Person",):
                words = max(names, key=len).split()
                if len(words) > 1 and all(_WORD.fullmatch(word) and word.istitle() for word in (words[0], words[-1])):
                    yield words[-1], [("surname",)]
                    if gender := genders.get(entity):
                        yield words[0], [("given name", gender)]
            elif len(set(names)) == 1 and roles[entity] and not _is_country(names[0]) and types[entity] not in _TELLING:
                yield names[0], roles[entity]


def with_title(example: Example) -> Example:
    """Put the title on a line above the text, as extraction does, if it names one of the entities."""
    name = example.title.partition(" (")[0]
    for mention in example.mentions:
        if name and example.text[mention.start : mention.end] == name:
            line = f"{example.title}\n\n"
            mentions = (Mention(0, len(name), *mention[2:]), *shifted(example.mentions, len(line)))
            return replace(example, text=line + example.text, mentions=mentions)
    return example


def joined(first: Example, second: Example) -> Example:
    """Run two unrelated texts together: names that merely stand near each other have no relation."""
    shared = any(name in second.text for names in first.names().values() for name in names)
    if shared or (first.complete, first.relations) != (second.complete, second.relations):
        return first
    entities = 1 + max((mention.entity for mention in first.mentions), default=0)
    facts = tuple(fact.renumbered(entities.__add__) for fact in second.facts)
    mentions = shifted(second.mentions, len(first.text) + 1, entities)
    return replace(
        first, text=f"{first.text} {second.text}", mentions=first.mentions + mentions, facts=first.facts + facts
    )


def in_capitals(example: Example) -> Example:
    """Return the example as a teleprinter would have sent it, unless that moves its mentions."""
    capitals = example.text.upper()
    return replace(example, text=capitals) if len(capitals) == len(example.text) else example


@cache
def _is_country(name: str) -> bool:
    return any(spelling.lower() in listed for listed in countries() for spelling in (name, name.replace(".", "")))
