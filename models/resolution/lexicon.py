"""The word lists in `words/`, each read when it is first needed."""

import gzip
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from factmill.conf.schema import TYPES

from .spelling import joined, words

FOLDER = Path(__file__).with_name("words")
_WORDS: dict[str, Any] = tomllib.loads((FOLDER / "words.toml").read_text("utf-8"))
ABBREVIATIONS: dict[str, str] = _WORDS["abbreviations"]
NICKNAMES: dict[str, str] = _WORDS["nicknames"]
PRONOUNS = dict.fromkeys(("he", "him", "his"), "male") | dict.fromkeys(("she", "her"), "female")
_TYPES = {word.lower(): type for type in TYPES for word in (type, *_WORDS["types"][type].split())}


class Country(NamedTuple):
    name: str
    key: str


@cache
def listed(name: str) -> frozenset[str]:
    """Return a list of `words.toml`, folded."""
    return frozenset(words(_WORDS[name]))


@cache
def people(name: str) -> frozenset[str]:
    """Return the "surnames" or the "male", "female" or "common" given names, folded."""
    return frozenset(gzip.decompress((FOLDER / f"{name}.txt.gz").read_bytes()).decode().split())


def is_given_name(word: str) -> bool:
    return word in people("male") or word in people("female")


@cache
def standard_type(type: str) -> str | None:
    """Return which of the default types another tool's type is, if any."""
    return _TYPES.get("".join(words(type)))


@cache
def countries() -> tuple[dict[str, Country], dict[str, Country]]:
    """Return the countries by the keys of their names, and by those of their people."""

    def key(name: str) -> str:
        return " ".join(joined(words(name)))

    names: dict[str, Country] = {}
    demonyms: dict[str, Country] = {}
    for line in (FOLDER / "countries.txt").read_text("utf-8").splitlines()[1:]:
        name, others, called = line.split("|")
        country = Country(name, key(name))
        names |= {key(other): country for other in (name, *others.split(",")) if other}
        demonyms |= {key(word) + plural: country for word in called.split(",") if word for plural in ("", "s")}
    del demonyms["americas"]
    return names, demonyms
