"""The clues that one document gives about its names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import combinations

from .clues import Basis, Clue, Hint, basis_of
from .containers import Containers, Placed
from .firms import CITY
from .lexicon import listed
from .name import Name, Shape, place_named
from .records import Record
from .regions import bearers, places_in
from .setting import Setting

#: The relations that give clues, as `Relations.key` has them, by what they say of their head.
_MEANINGS = {
    "in": re.compile(r"P131|P17|((is )?(located|situated|lies) )?in( country| state)?|located|country|state"),
    "has": re.compile(r"P150|P36|capital|contains"),
    "serves": re.compile(r"P1001|jurisdiction"),
    "born": re.compile(r"P569|(was )?born( on| in)?|birth ?(date|day|year)|(date|year) of birth"),
    "died": re.compile(r"P570|died( on| in)?|death ?(date|year)|(date|year) of death"),
    "published": re.compile(r"P577|(publication|release) (date|year)"),
    "is": re.compile(r"P31"),
}
#: The kinds of thing that each date tells apart.
_DATED = {"born": ("Person", ""), "died": ("Person", ""), "published": ("Work",)}
_YEARS = ("date", "gYearMonth", "gYear")
#: The chance from which a name is taken for one of its listed bearers: for a local one, and for a city anywhere.
_TAKEN, _BY_SIZE = 0.7, 0.8
#: A bearer is ruled out if it has less than this share of the best one's chance.
_POSSIBLE = 0.3


@cache
def meaning(relation: str) -> str:
    """Return which kind of clue a relation gives, or ""."""
    return next((name for name, pattern in _MEANINGS.items() if pattern.fullmatch(relation)), "")


def places_named(sentence: str) -> list[Name]:
    """Return the listed places that a sentence seems to name."""
    names = map(place_named, places_in(sentence))
    return [name for name in names if bearers(name.key) and name.key not in listed("no_places")]


class Context:
    """`clue` gives what a document says of a record's end, and `regions` the countries and states that it names."""

    def __init__(self, records: Sequence[Record], roots: Mapping[Name, Name]) -> None:
        """`roots` has the fullest name for each of the records' names."""
        self._records, self._roots = records, roots
        self._places = {root for root in roots.values() if _may_be_listed(root) and bearers(root.key)}
        self.regions = " ".join(sorted({name.region for name in roots if name.region})) or None
        self._hints: dict[Name, Hint] = {}
        #: For a name that this document gives to two places, the clue beside each container and in each sentence.
        self._by_sentence: dict[tuple[Name, str | Name | None], str] = {}
        self._telling: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            if (kind := meaning(record.relation)) and record.status == "asserted":
                self._telling[kind].append(record)
        if self._telling or self._places:
            self._add_dates()
            self._add_places()
        self._clues = {name: hint.written() for name, hint in self._hints.items() if not name.whole}
        self.has_clues = bool(self._clues or self._by_sentence)

    def clue(self, name: Name, other: Name, sentence: str | None) -> str | None:
        """Return the written `Hint` for a name in a record with this other end and this sentence."""
        root = self._roots[name]
        found = self._by_sentence and (self._by_sentence.get((root, other)) or self._by_sentence.get((root, sentence)))
        return found or self._clues.get(root)

    def all_clues(self) -> set[tuple[Name, str]]:
        return {*self._clues.items(), *((name, clue) for (name, _), clue in self._by_sentence.items())}

    def _add_dates(self) -> None:
        dates: dict[Name, list[Hint]] = defaultdict(list)
        for field, kinds in _DATED.items():
            for record in self._telling[field]:
                name, date = self._roots[record.head], record.tail.value
                if name.kind in kinds and date and date.datatype in _YEARS:
                    dates[name].append(Hint(Clue(**{field: date.lexical}), basis_of(record.confidence)))
        for name, found in dates.items():
            strongest = max(hint.basis for hint in found)
            if not _conflict(clues := [hint.clue for hint in found if hint.basis == strongest]):
                fullest = (max(texts, key=_fullest) for texts in zip(*clues, strict=True))
                self._hints[name] = Hint(Clue(*fullest), strongest)

    def _add_places(self) -> None:
        containers = Containers(self._telling, self._roots, self._region_of)
        for name, found in containers.find(self._places, self._sentences).items():
            if found and not name.whole:
                self._add_stated(name, found)
        for name in self._places:
            if name not in self._hints or self._hints[name].basis == Basis.DOUBTFUL:
                self._add_guess(name)

    def _region_of(self, name: Name) -> str:
        if name.region and not name.country and name.key in listed("two_regions"):
            return next((region for region, chance in self._chances(name).items() if chance >= _TAKEN), "")
        return name.region

    def _add_stated(self, name: Name, found: list[Placed]) -> None:
        strongest = max(each.basis for each in found)
        best = [each for each in found if each.basis == strongest]
        if not _conflict(Clue(each.region) for each in best):
            self._hints[name] = Hint(Clue(max((each.region for each in best), key=_fullest)), strongest)
            return
        # Two places of one name. But one that lies across a border is named once in its sentence.
        sentences: dict[str, set[str]] = defaultdict(set)
        for _, region, outer, sentence in sorted(best, key=lambda each: each.region):
            if strongest == Basis.WRITTEN or (strongest == Basis.SURE and sentence.count(name.text) != 1):
                self._by_sentence[name, outer or sentence] = clue = Hint(Clue(region), strongest).written()
                sentences[sentence].add(clue)
        self._by_sentence |= {(name, text): min(clues) for text, clues in sentences.items() if text and len(clues) == 1}

    def _add_guess(self, name: Name) -> None:
        chances = self._chances(name)
        best = max(chances, key=chances.__getitem__)
        ruled_out = tuple(sorted(region for region, chance in chances.items() if chance < _POSSIBLE * chances[best]))
        is_local = chances[best] >= _TAKEN and self._setting.is_in(best)
        is_city = chances[best] >= _BY_SIZE and bearers(name.key).get(best, 0) >= CITY
        if is_local or name not in self._hints:
            self._hints[name] = Hint(Clue(best), Basis.GUESSED if is_local or is_city else Basis.POSSIBLE, ruled_out)

    def _chances(self, name: Name) -> dict[str, float]:
        """Return the chance of each region that has a listed place of this name."""
        is_plain = name.country or (name.region and len(bearers(name.key)) == 1)
        return {name.region: 1.0} if is_plain else self._setting.chances(name.key)

    @cached_property
    def _sentences(self) -> set[str]:
        return {record.sentence for record in self._records if record.sentence}

    @cached_property
    def _setting(self) -> Setting:
        people = {word for name in self._roots if name.kind == "Person" for word in (name.key, *name.key.split())}
        named = {name.key for sentence in self._sentences for name in places_named(sentence)} - people
        return Setting({name.key for name in self._roots if name in self._places or name.region}, named)


def _may_be_listed(name: Name) -> bool:
    return name.kind == "Place" and name.shape != Shape.LOCAL


def _conflict(clues: Iterable[Clue]) -> bool:
    return any(one.excludes(other) for one, other in combinations(set(clues), 2))


def _fullest(text: str) -> tuple[int, str]:
    return len(text), text
