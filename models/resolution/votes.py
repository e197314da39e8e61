"""When one name with two types is one entity that was mistyped, and when it is two."""

from dataclasses import dataclass, field

from .name import Shape
from .notes import Mark
from .roles import BITS

#: Types that one thing is given by turns: Harvard University is an organization, a building and a place.
_AKIN = ({"Organization", "Building", "Place"}, {"Work", "Product"}, {"Organization", "Event"})
#: Which kind wins a tied vote.
PRECEDENCE = ("Person", "Place", "Organization", "Building", "Event", "Work", "Product")
_ONE_WORD = {Mark.WORD, Mark.ACRONYM, Mark.MONONYM, Shape.SINGLE, Shape.PARTIAL}


@dataclass(slots=True)
class Tally:
    """The uses of one key with one kind."""

    votes: int = 0
    barred: int = 0
    marks: set[str] = field(default_factory=set)
    #: Whether these are the uses in likely records. If it has any such, the others are not counted.
    likely: bool = False

    def add(self, votes: int, barred: int, mark: str, likely: bool) -> None:
        if likely and not self.likely:
            self.votes, self.barred, self.marks, self.likely = 0, 0, set(), True
        if likely == self.likely:
            self.votes += votes
            self.barred |= barred
            self.marks.add(mark)


def akin(kind: str, other: str) -> bool:
    if "Other" in (kind, other):
        return "Person" not in (kind, other)
    return kind == other or any(kind in kinds and other in kinds for kinds in _AKIN)


def vote(tallies: dict[str, Tally], passive: str | None = None) -> dict[str, str]:
    """Return the kind that each kind of one key is taken to be. The kind `passive` takes in no other."""
    winners: dict[str, str] = {}
    for kind in strongest_first(tallies):
        majors = (major for major, winner in winners.items() if major == winner != passive)
        winners[kind] = next((major for major in majors if _absorbs(major, kind, tallies)), kind)
    return winners


def strongest_first(tallies: dict[str, Tally]) -> list[str]:
    return sorted(
        tallies, key=lambda kind: (not kind, not tallies[kind].likely, -tallies[kind].votes, _precedence(kind))
    )


def _precedence(kind: str) -> tuple[int, bool, str]:
    return PRECEDENCE.index(kind) if kind in PRECEDENCE else len(PRECEDENCE), not kind, kind


def _absorbs(major: str, minor: str, tallies: dict[str, Tally]) -> bool:
    tally = tallies[minor]
    is_outranked = tally.likely and not tallies[major].likely
    ratio = 0 if is_outranked else tallies[major].votes / tally.votes
    if Shape.COUNTRY in tally.marks:
        return False
    is_barred = tally.barred & BITS.get(major, 0)
    if tally.marks.isdisjoint(_ONE_WORD):
        return not minor or akin(major, minor) or (ratio >= 2 and not is_barred)
    if is_barred:
        return False
    return not minor or ratio >= (3 if "Person" in (major, minor) else 2)
