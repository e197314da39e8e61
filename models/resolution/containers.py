"""The country or state that a document says a place lies in."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from .clues import Basis, basis_of
from .firms import CITY, is_office
from .lexicon import listed
from .name import Name, place_named
from .records import LIKELY, Record
from .regions import bearers, overlap, regions

#: What follows a place's name in "Paris, Texas" or "Paris, Tex.".
_AFTER_COMMA = re.compile(r", ?((?:[A-Z][\w]*\.? ?){1,3})")


class Placed(NamedTuple):
    basis: Basis
    region: str
    #: The name of the container, if a record gives it, and the sentence.
    outer: Name | None
    sentence: str


class Containers:
    def __init__(
        self, telling: Mapping[str, Sequence[Record]], roots: Mapping[Name, Name], region_of: Callable[[Name], str]
    ) -> None:
        """`telling` has the records by their relations' `context.meaning`."""
        self._roots, self._region_of = roots, region_of
        self._outers: dict[Name, list[tuple[Name, Record]]] = defaultdict(list)
        described = (each for each in telling.get("is", ()) if _sprawls(each.tail))
        sprawling = {roots[record.head] for record in described}
        for kind in ("in", "has", "serves"):
            for record in telling.get(kind, ()):
                inner, outer = (record.tail, record.head) if kind == "has" else (record.head, record.tail)
                inner = roots[inner]
                is_body = inner.kind in ("Organization", "") and is_office(inner.key)
                is_fit = is_body if kind == "serves" else inner.kind in ("Place", "Building", "")
                if is_fit and inner not in sprawling and (bearers(inner.key) or not _sprawls(inner)):
                    self._outers[inner].append((outer, record))

    def find(self, places: Collection[Name], sentences: Collection[str]) -> dict[Name, list[Placed]]:
        """Return all that is said of each name. `places` are the listed ones, for which a sentence alone will do."""
        found = {name: list(self._by_records(name)) for name in self._outers}
        for name in places:
            written = ((region_after(name, sentence), sentence) for sentence in sentences if name.text in sentence)
            borne = (each for each in written if each[0] and _is_borne(name, each[0]) and not name.region)
            found.setdefault(name, []).extend(Placed(Basis.WRITTEN, region, None, text) for region, text in borne)
        return found

    def _by_records(self, name: Name) -> Iterator[Placed]:
        for outer, record in self._outers[name]:
            # One step further too: a town in a county in a state.
            further = () if outer.region else self._outers.get(self._roots[outer], ())
            for container, last in [(outer, record), *further]:
                region, confidence = self._region_of(container), min(record.confidence, last.confidence)
                if region and _may_lie_in(name, region):
                    is_written = confidence >= LIKELY and region_after(name, record.sentence or "") == region
                    basis = Basis.WRITTEN if is_written else basis_of(confidence)
                    yield Placed(basis, region, container, record.sentence or "")


def region_after(name: Name, sentence: str) -> str:
    """Return the region that a sentence puts after a name and a comma, if it puts just one."""
    ends = re.finditer(rf"(?<![\w-]){re.escape(name.text)}(?=,)", sentence) if f"{name.text}," in sentence else ()
    following = (_AFTER_COMMA.match(sentence, end.end()) for end in ends)
    found = {_region_in(name, after[1].split()) for after in following if after} - {""}
    return found.pop() if len(found) == 1 else ""


def _region_in(name: Name, words: list[str]) -> str:
    """Return the region that these words begin with."""
    starts = (place_named(" ".join(words[:size])) for size in range(len(words), 0, -1))
    outer = next((start for start in starts if start.region), None)
    if outer and outer.key in listed("two_regions") and not outer.country:
        return next((region for region in bearers(outer.key) if region in bearers(name.key)), "")
    return outer.region if outer else ""


def _is_borne(name: Name, region: str) -> bool:
    return any(overlap(region, listed_in) for listed_in in bearers(name.key))


def _may_lie_in(name: Name, region: str) -> bool:
    """Return whether to believe it. No state lies in another, and a city's country changes as borders move."""
    cities = (city for city, size in bearers(name.key).items() if size >= CITY)
    is_next_door = any(region in regions()[city[:2]].neighbours for city in cities)
    return _is_borne(name, region) or not (name.region or is_next_door)


def _sprawls(name: Name) -> bool:
    """Return whether it names a river, a range or a road, which may lie in many regions."""
    return not listed("sprawling").isdisjoint(name.key.replace("\0", " ").split())
