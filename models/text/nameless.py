"""The sentences that can hold no fact about a name, so that a model need not read them."""

import re
from itertools import pairwise

from ..records import Span
from .sentences import OPENERS

#: A capitalised word, and then no capital. Text that is all in lower case therefore never matches.
_PLAIN = re.compile(r"""["“‘'(]?(?P<first>[A-Z][a-z]*)\b(?P<rest>\D*)""")
_PERSONAL = re.compile(r"\b(?:he|him|his|she|her|me|my)\b")
_PRONOUN_SUBJECTS = frozenset("He His She Her It Its They Their I My We Our".split())
_CAPITALISED_INSIDE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


def needless_sentences(text: str, sentences: list[Span]) -> list[bool]:
    """Say of each sentence whether it has no name, number or pronoun, and does not follow one that has.

    The next sentence of a paragraph is always read, since it may say "The bid failed."
    """
    words, names = set(text.split()), set(_CAPITALISED_INSIDE.findall(text))

    def is_nameless(start: int, end: int) -> bool:
        plain = _PLAIN.fullmatch(text, start, end)
        if not plain or plain["first"] in _PRONOUN_SUBJECTS:
            return False
        first, rest = plain["first"], plain["rest"]
        opens_with_word = first in OPENERS or (first.lower() in words and first not in names)
        return opens_with_word and rest == rest.lower() and not _PERSONAL.search(rest)

    nameless = [is_nameless(*span) for span in sentences]
    opens_paragraph = [text[start - 1] in "\r\n" for start, _ in sentences]
    return [
        this and (before or opens)
        for (before, this), opens in zip(pairwise([False, *nameless]), opens_paragraph, strict=True)
    ]
