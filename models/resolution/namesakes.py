"""Which uses of one entity's names are different things, because their clues cannot all hold."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .blocks import components
from .clues import Basis, Clue, Hint, read_hint
from .name import ID_LENGTH, digest
from .regions import overlap

#: A namesake's id begins with so many characters of the id that all would have had together.
SHARED_ID = 12
#: A namesake in this many documents is well attested. With this many times those of all others, it is dominant.
_ATTESTED, _DOMINANT = 3, 3


class Use(NamedTuple):
    """All that one document says of the entity under one clue."""

    source: str
    document: str
    #: A written `Hint`.
    clue: str | None
    #: The countries and states that the document names.
    regions: frozenset[str]
    #: What the entity's facts there tie it to.
    ties: frozenset[str]

    @property
    def hint(self) -> Hint | None:
        return read_hint(self.clue) if self.clue else None


class Namesake(NamedTuple):
    id: str
    #: What says which one it is: "Missouri", "born 1950", or "in" and a document's id.
    which: str


@dataclass(eq=False)
class _Group:
    """The uses whose clues show them to be one thing."""

    clues: list[Clue]
    uses: list[Use] = field(default_factory=list)
    ties: set[str] = field(default_factory=set)
    documents: set[tuple[str, str]] = field(default_factory=set)

    def allows(self, hint: Hint) -> bool:
        return all(map(hint.allows, self.clues))

    def add(self, uses: Iterable[Use]) -> None:
        for use in uses:
            self.uses.append(use)
            self.ties |= use.ties
            self.documents.add(use[:2])

    def shared(self, use: Use) -> int:
        region = self.clues[0].region
        is_nearby = bool(region) and (region in use.regions or (len(region) == 2 and _in_country(use, region)))
        is_likeliest = bool(region and use.hint and overlap(region, use.hint.clue.region))
        return len(self.ties & use.ties) + is_nearby + is_likeliest


def _in_country(use: Use, country: str) -> bool:
    return any(overlap(country, region) for region in use.regions)


def is_contested(clues: Collection[str]) -> bool:
    """Return whether an entity with these written hints may be several."""
    hints = list(map(read_hint, clues))
    firm = {hint.clue for hint in hints if hint.basis > Basis.DOUBTFUL}
    return any(not hint.allows(clue) for hint in hints if hint.basis != Basis.DOUBTFUL for clue in firm)


def tell_apart(id: str, uses: Sequence[Use]) -> dict[Use, Namesake]:
    """Return the namesake that each use is of, or nothing if all are one thing after all."""
    founders, others = _founders(uses)
    if not (groups := _found_groups(founders)):
        return {}
    for hint, found in founders.items():
        fitting = [group for group in groups if group.allows(hint)]
        if len(fitting) == 1:
            fitting[0].add(found)
        else:
            others += found
    # Each choice rests on the founders alone, so that no use that is placed by its ties draws others after it.
    choices = {use: _choose(use, groups) for use in others}
    if len(groups) == 1 and all(choices.values()):
        return {}
    named = _name_groups(id, groups)
    found_for = {use: named[group] for group in groups for use in group.uses}
    found_for |= {use: named[group] for use, group in choices.items() if group}
    return found_for | _apart(id, [use for use, group in choices.items() if not group])


def _founders(uses: Sequence[Use]) -> tuple[dict[Hint, list[Use]], list[Use]]:
    """Return the uses whose hints are good enough to make a namesake, by those hints, and the other uses."""
    founders: dict[Hint, list[Use]] = defaultdict(list)
    others = []
    for use in uses:
        if use.hint and use.hint.basis > Basis.DOUBTFUL:
            founders[use.hint].append(use)
        else:
            others.append(use)
    counts = Counter(hint.clue for hint, found in founders.items() for _ in found)
    if max(counts.values(), default=0) >= _ATTESTED:
        for hint in [hint for hint in founders if hint.basis == Basis.LIKELY and counts[hint.clue] == 1]:
            others += founders.pop(hint)
    return founders, others


def _found_groups(founders: dict[Hint, list[Use]]) -> list[_Group]:
    """Return a group for each hint that those before it exclude: first what is stated, the fullest, the commonest."""
    groups: list[_Group] = []
    for hint in sorted(founders, key=lambda h: (h.is_guess, -len("".join(h.clue)), -len(founders[h]), h)):
        fitting = [group for group in groups if group.allows(hint)]
        if not fitting:
            groups.append(_Group([hint.clue]))
        elif len(fitting) == 1 and not hint.is_guess:
            fitting[0].clues.append(hint.clue)
    return groups


def _choose(use: Use, groups: list[_Group]) -> _Group | None:
    """Return the group that has the use's document, or else the one with which it shares most, or a dominant one."""
    beside = [group for group in groups if use[:2] in group.documents]
    if len(beside) == 1:
        return beside[0]
    if hint := use.hint:
        fitting = [group for group in groups if group.allows(hint) or (hint.is_guess and group.ties & use.ties)]
        groups = fitting if fitting or hint.is_guess else groups
    if len(groups) < 2:
        return next(iter(groups), None)
    shared = {group: group.shared(use) for group in groups}
    most = max(shared.values())
    likest = [group for group in groups if shared[group] == most]
    largest = max(likest, key=lambda group: len(group.uses))
    rest = sum(len(group.uses) for group in likest) - len(largest.uses)
    return largest if len(largest.uses) >= _DOMINANT * rest else None


def _name_groups(id: str, groups: list[_Group]) -> dict[_Group, Namesake]:
    def which(group: _Group, exact: bool) -> str:
        return group.clues[0].in_words(exact)

    counts = Counter(which(group, False) for group in groups)
    words = {group: which(group, counts[which(group, False)] > 1) for group in groups}
    return {group: Namesake(_namesake_id(id, text), text) for group, text in words.items()}


def _apart(id: str, uses: list[Use]) -> dict[Use, Namesake]:
    """Return a namesake for each use that joins no group: its document's, or the first of those that share a tie."""
    homes = {use: f"{use.document}\0{use.source}" for use in uses}
    first: dict[str, str] = {}
    leaders = components((home, first.setdefault(tie, home)) for use, home in homes.items() for tie in _links(use))
    homes = {use: leaders.get(home, home) for use, home in homes.items()}
    documents = {home: home.rpartition("\0")[0] for home in homes.values()}
    sources = Counter(documents.values())
    # The source is a path, which an id depends on only where two sources have the same document id.
    return {
        use: Namesake(
            _namesake_id(id, home if sources[documents[home]] > 1 else documents[home]), f"in {documents[home]}"
        )
        for use, home in homes.items()
    }


def _links(use: Use) -> list[str]:
    """Return what joins uses that no group takes: a tie, or the region that each most likely has."""
    likeliest = [use.hint.clue.region] if use.hint and use.hint.is_guess else []
    return [*use.ties, *likeliest]


def _namesake_id(id: str, which: str) -> str:
    return id[:SHARED_ID] + digest(id, which)[: ID_LENGTH - SHARED_ID]
