"""A user's overrides about names, as the rules consult them."""

from collections.abc import Sequence

from .name import USUAL, Name, Shape, digest, plain_key


class Pins:
    def __init__(self, overrides: Sequence[Sequence[str]] = ()) -> None:
        """Take rows of (action, name, relation, other)."""
        different = [(name, other) for action, name, _, other in overrides if action == "different"]
        #: Spellings that are to be kept apart although they have one key.
        self._exact: set[str] = set()
        for name, other in different:
            if name != other and (key := plain_key(name)) == plain_key(other):
                self._exact |= {text for text in (name, other) if text.casefold() != key} or {name}
        self._targets: dict[str, str] = {}
        for name, other in ((name, other) for action, name, _, other in overrides if action == "same"):
            self._targets[self._target(name)] = self._target(other)
        self._targets = {key: self._root(key) for key in [*self._targets, *self._targets.values()]}
        self._apart = {self._key(text) for pair in different for text in pair}
        #: The blocks that are one entity, whatever their types and documents.
        self.whole = {digest(key) for key in self._targets.values()}
        #: The blocks that join no other.
        self.apart = {digest(self._root(key)) for key in self._apart}
        #: The blocks whose types stay apart.
        self.unvoted = {digest(self._key(name)) for name, other in different if name == other}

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
        name.pinned = bool(target) or key in self._apart
        return name
