"""Whether a hyphen at a line's end belongs to the word, as in "Rolls-Royce", or only breaks it."""

import re
from functools import cached_property

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_FIRST_PARTS = frozenset(
    "self well half vice non anti quasi cross full high low long short twenty thirty forty fifty sixty seventy "
    "eighty ninety".split()
)
_SECOND_PARTS = frozenset(
    "based born owned led run backed funded controlled related known year old century largest winning speaking "
    "founder founders founded owner author authored wrote chair chairman wife husband president elect".split()
)
#: These also begin or end many a word that has no hyphen.
_AFFIXES = frozenset(
    "in on to be for with out over under an as at or of the there where some any every can not able age man how ever "
    "up per are ate ion ions work time ship less one her his its our off".split()
)


class Hyphens:
    """Joins a document's lines, by how the document spells the same words elsewhere."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    @cached_property
    def _words(self) -> frozenset[str]:
        """The document's words in lower case, but for those that a line's end divides."""
        whole = re.sub(r"(?<!\S)\S*[-\xad]\n\S*", " ", "\n".join(self._lines))
        words = {word for token in set(whole.lower().split()) for word in _WORD.findall(token)}
        return frozenset(words.union(*(word.split("-") for word in words if "-" in word)))

    def join(self, lines: list[str]) -> str:
        parts = [lines[0]]
        for line in lines[1:]:
            last = parts[-1]
            if last[-1] == "\xad" or (last[-1] in "-‐" and self._only_breaks(last[:-1], line)):
                parts[-1] = last[:-1]
            elif not (last[-1] in "-‐–—/" and last[-2:-1].strip()) or re.match(r"(?:and|or) ", line):
                parts.append(" ")
            parts.append(line)
        return "".join(parts).replace("\xad", "")

    def _only_breaks(self, before: str, after: str) -> bool:
        left, right = re.search(r"[\w-]*[^\W\d_]$", before[-40:]), _WORD.match(after)
        if not left or not right or right[0] in ("and", "or"):
            return False
        start, end = left[0].lower(), right[0].lower()
        first, second = start.rpartition("-")[2], end.partition("-")[0]
        if f"{start}-{end}" in self._words:
            return False
        if first + second in self._words or first in ("mc", "mac"):
            return True
        if right[0][0].isupper():
            return left[0].isupper() and right[0].isupper() and not {first, second} <= self._words
        has_usual_start = first in _FIRST_PARTS and len(second) > 3
        has_usual_end = second in _SECOND_PARTS and (len(second) > 3 or first in self._words)
        if has_usual_start or has_usual_end:
            return False
        are_words = {first, second} <= self._words and min(len(first), len(second)) > 2
        is_compound = "-" in start + end and (first in _AFFIXES or second in _AFFIXES or second == "upon")
        return not (is_compound or (are_words and not _AFFIXES & {first, second}))
