"""What a document says of a name that can tell it from a namesake: where it lies, or a date that it has but once."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from .regions import overlap, regions

_LONGEST_LIFE = 120
#: The confidences of `Basis.LIKELY` and `Basis.SURE`.
_LIKELY, _SURE = 0.7, 0.9


class Basis(IntEnum):
    """What a clue rests on, the weakest first. The first two may choose among namesakes, and never make one."""

    #: It is the likeliest of the listed places of this name, without being likely.
    POSSIBLE = 0
    DOUBTFUL = 1
    #: The other places that the document names, or that one place of this name is far larger than the others.
    GUESSED = 2
    LIKELY = 3
    SURE = 4
    #: The words "Paris, Texas".
    WRITTEN = 5


def basis_of(confidence: float) -> Basis:
    return Basis.SURE if confidence >= _SURE else Basis.LIKELY if confidence >= _LIKELY else Basis.DOUBTFUL


class Clue(NamedTuple):
    region: str = ""
    #: As YYYY, YYYY-MM or YYYY-MM-DD.
    born: str = ""
    died: str = ""
    published: str = ""

    def excludes(self, other: "Clue") -> bool:
        """Return whether both cannot hold of one thing."""
        if self.region and other.region:
            return not overlap(self.region, other.region)
        if self.published and other.published:  # A work comes out on other days in other countries.
            return abs(_year(self.published) - _year(other.published)) > 2
        dates_differ = _differ(self.born, other.born) or _differ(self.died, other.died)
        return dates_differ or _is_no_life(self.born, other.died) or _is_no_life(other.born, self.died)

    def in_words(self, exact: bool = False) -> str:
        """Return "Missouri", "born 1950", "died 1890" or "of 1954"; if `exact`, with the whole dates."""
        if self.region:
            return regions()[self.region].name if self.region != "US.GA" else "Georgia, US"
        dates = [(word, date) for word, date in zip(("born", "died", "of"), self[1:], strict=True) if date]
        return ", ".join(f"{word} {date}" for word, date in dates) if exact else f"{dates[0][0]} {_year(dates[0][1])}"


class Hint(NamedTuple):
    """A clue as one document gives it."""

    clue: Clue
    basis: Basis
    #: For a guess, the listed places that it cannot be. It says nothing against one that the list lacks.
    ruled_out: tuple[str, ...] = ()

    @property
    def is_guess(self) -> bool:
        return self.basis in (Basis.POSSIBLE, Basis.GUESSED)

    def allows(self, clue: Clue) -> bool:
        if not self.is_guess:
            return not self.clue.excludes(clue)
        return overlap(self.clue.region, clue.region) or not any(overlap(clue.region, out) for out in self.ruled_out)

    def written(self) -> str:
        return "|".join((*self.clue, str(self.basis.value), " ".join(self.ruled_out)))


@lru_cache(1 << 14)
def read_hint(text: str) -> Hint:
    *parts, basis, ruled_out = text.split("|")
    return Hint(Clue(*parts), Basis(int(basis)), tuple(ruled_out.split()))


def _year(date: str) -> int:
    return int(date[:5] if date[0] == "-" else date[:4])


def _differ(date: str, other: str) -> bool:
    """Sources often disagree by a year or by some days about one person, so that alone tells no two apart."""
    if not (date and other):
        return False
    are_days = len(date) == len(other) == len("YYYY-MM-DD")
    other_month_and_day = are_days and date[5:7] != other[5:7] and date[8:] != other[8:]
    return abs(_year(date) - _year(other)) > 1 or other_month_and_day


def _is_no_life(born: str, died: str) -> bool:
    return bool(born and died) and not 0 <= _year(died) - _year(born) <= _LONGEST_LIFE
