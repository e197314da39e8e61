"""A user's overrides about names, as the rules consult them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations

from .name import USUAL, Name, Shape, digest, plain_key
from .overrides import Override


class Pins:
    def __init__(self, overrides: Sequence[Override] = ()) -> None:
        different = [(row.name, row.other) for row in overrides if row.action == "different"]
        self.has_differences = bool(different)
        #: Spellings that are to be kept apart although they have one key.
        self._exact: set[str] = set()
        for name, other in different:
            if name != other and (key := plain_key(name)) == plain_key(other):
                self._exact |= {text for text in (name, other) if text.casefold() != key} or {name}
        self._targets: dict[str, str] = {}
        for name, other in ((row.name, row.other) for row in overrides if row.action == "same"):
            self._targets[self._target(name)] = self._target(other)
        self._targets = {key: self._root(key) for key in [*self._targets, *self._targets.values()]}
        self._apart = {self._key(text) for pair in different for text in pair}
        #: The blocks that are one entity, whatever their types and documents.
        self.whole = {digest(key) for key in self._targets.values()}
        #: The blocks that join no other.
        self.apart = {digest(self._root(key)) for key in self._apart}
        #: The blocks whose types stay apart.
        self.unvoted = {digest(self._key(name)) for name, other in different if name == other}
        #: The words of each two names that differ, both ways round, by one word of the first.
        self._differing: dict[str, list[tuple[set[str], set[str]]]] = defaultdict(list)
        for pair in different:
            for one, two in permutations(set(plain_key(text).split()) for text in pair):
                self._differing[min(one, default="")].append((one, two))

    def separates(self, name: str, mention: str | None) -> bool:
        """Return whether the overrides say that a mention is not of the name that its record gives it."""
        if not self.has_differences or not mention or mention == name:
            return False
        said, named = (set(plain_key(text).split()) for text in (mention, name))
        pairs = (pair for word in said for pair in self._differing.get(word, ()))
        return any(one <= said and other <= named and not other <= said for one, other in pairs)

    def _key(self, text: str) -> str:
        return f"\0\0{text}" if text in self._exact else plain_key(text)

    def _root(self, key: str) -> str:
        while (target := self._targets.get(key, key)) != key:
            key = target
        return key

    def _target(self, text: str) -> str:
        return self._root(self._key(text))

    def same(self, name: str, other: str) -> bool:
        """Return whether the overrides make these two names one."""
        return self._key(name) in self._targets and self._target(name) == self._target(other)

    def apply(self, name: Name) -> Name:
        """Give `name` the key that the overrides want for it, and return it."""
        if not self._targets and not self._apart:
            return name
        key = self._key(name.text)
        if key in self._targets or key in self._apart:
            if name.country or name.text in self._exact:
                name.key, name.shape, name.country, name.value = key, Shape.FULL, "", None
        else:
            key = name.key
        if target := self._targets.get(key):
            name.key, name.shape = target, Shape.FULL
            name.rank += 2 * USUAL * (key == target)
            name.value = name.value if key == target else None
        name.whole, name.pinned = bool(target), bool(target) or key in self._apart
        return name
