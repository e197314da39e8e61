"""Acronyms, and the names that they stand for."""

import re
from collections.abc import Iterator

from .spelling import acronym, fold

_BRACKETS = re.compile(r"(?<!\S)(\S{1,80}?) ?[(（] ?[\"“]?([^()（）,;\"”]{2,120})")
_WORD = re.compile(r"[^\W_]+(?:['’]s)?")
_EDGES = re.compile(r"^[Tt]he |,? (Inc|Ltd|LLC|plc)\.?$| ['’]s\b")
_MINOR = ("of", "and", "the", "for", "on", "in", "de")
_LONGEST = 200


def initials(text: str) -> set[str]:
    """Return the acronyms of a name: of all its words, of the main ones, and of its capital letters."""
    parts = _WORD.findall(_EDGES.sub("", text))
    if len(parts) < 2:
        return set()
    every = "".join(part[0] for part in parts)
    main = "".join(part[0] for part in parts if part.lower() not in _MINOR)
    capitals = ("".join(filter(str.isupper, letters)) for letters in (every, "".join(parts)))
    return {fold(letters) for letters in (every, main, *capitals) if letters[1:] and letters not in parts}


def abbreviates(letters: str, text: str) -> bool:
    """Return whether an acronym that stands beside a name is made of it: its letters in order, or its initials."""
    text = fold(_EDGES.sub("", text))
    if letters in _WORD.findall(text):
        return False  # The UEFA Cup is not UEFA.
    rest = iter(text)
    in_order = text[:1] == letters[0] and all(letter in rest for letter in letters if letter.isalpha())
    starts = sorted(part[0] for part in _WORD.findall(text) if part not in _MINOR)
    return len(text) > len(letters) + 2 and (in_order or starts == sorted(letters) or letters in initials(text))


def definitions(sentence: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each acronym in "Name (ACRONYM)" or "ACRONYM (Name)", and the texts that may be its name, longest first."""
    for match in _BRACKETS.finditer(sentence):
        before, inside = match[1], match[2].strip()
        if acronym(inside):
            lead = sentence[max(0, match.end(1) - _LONGEST) : match.end(1)].strip('"”').split(" ")
            yield inside, [" ".join(lead[start:]).lstrip('"“') for start in range(len(lead))]
        elif acronym(before):
            yield before, [inside]
