"""Countries and states, which exclude each other, and the towns and counties that lie in them.

A *region* is a code: "FR" for France, "US.TX" for Texas.
"""

import gzip
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from .lexicon import FOLDER
from .spelling import joined, words


class Region(NamedTuple):
    code: str
    name: str
    abbreviations: list[str]
    neighbours: list[str]


@cache
def regions() -> dict[str, Region]:
    """Return the regions by their codes."""
    rows = (line.split("|") for line in (FOLDER / "regions.txt").read_text("utf-8").splitlines()[1:])
    return {code: Region(code, name, _items(short), _items(beside)) for code, name, short, beside in rows}


def _items(cell: str) -> list[str]:
    return cell.split(",") if cell else []


@cache
def region_keys() -> dict[str, str]:
    """Return the regions by the keys of their names. Georgia is the country here, and both in `bearers`."""
    return {" ".join(joined(words(region.name))): code for code, region in reversed(regions().items())}


@cache
def _abbreviations() -> dict[str, Region]:
    return {short.removesuffix("."): region for region in regions().values() for short in region.abbreviations}


def abbreviated(text: str) -> Region | None:
    """Return the state that "Calif.", "W. Va" or "TX" stands for."""
    return _abbreviations().get(text.replace(" ", "").removesuffix(".")) if len(text) < 9 else None


def overlap(region: str, other: str) -> bool:
    """Return whether these are one region, or one lies in the other."""
    return region == other or region[:2] == other or region == other[:2]


@cache
def _places() -> dict[str, str]:
    lines = gzip.decompress((FOLDER / "places.txt.gz").read_bytes()).decode().splitlines()
    return dict(line.split("|") for line in lines)


@lru_cache(1 << 16)
def bearers(key: str) -> dict[str, int]:
    """Return the regions that have a place of this name, the largest first, each with its thousands of people."""
    found = (bearer.split(":") for bearer in _places().get(key, "").split())
    return {region: int(thousands) for region, thousands in found}


_WORD = r"[A-ZÀ-Þ][\w'’-]*\.?"
#: Capitalised words after a comma or a word such as "in", or before one such as "County".
_PLACE_NAME = re.compile(
    rf"(?:,|\b(?:in|of|near|from|to|at|and|(?:north|south|east|west)(?:ern)?|central)) ((?:{_WORD} ?){{1,3}})"
    rf"|\b((?:{_WORD} ){{1,2}}(?:County|Parish))\b"
)


def places_in(sentence: str) -> Iterator[str]:
    """Yield the texts in a sentence that may be the name of a place."""
    for after, county in _PLACE_NAME.findall(sentence):
        yield (after or county).strip()
