"""Where sentences begin and end."""

import re

from ..records import Span
from ..resolution.lexicon import people

_GAP = re.compile(r"""(?:(?P<stop>[.!?…])["”’')\]]*(?:\[\d{1,3}\])*(?=\s)|(?=[\r\n]))(?P<space>\s+)""")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"""["“‘'(\[]?(\w*)""")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
_BLANK_LINE = re.compile(r"\n\s*\n|\r\s*\r")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ABBREVIATIONS = _words(
    "Mr Mrs Ms Dr Prof Rev Fr Hon St Ste Mt Ft Jr Sr Gen Col Lt Maj Capt Sgt Cmdr Adm Brig Gov Sen Rep Pres Inc Ltd Co "
    "Corp Bros No Nos Vol Op Ave Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec vs ca fl lit approx est pp al no feat"
)
_OPENERS = _words("The He She It They We His Her Its Their This That These There In On At After But However When As")
_RARER_OPENERS = _words("An Although According Both By During For If Last Meanwhile Many Most Our Since Some While Yet")
OPENERS = _OPENERS | _RARER_OPENERS
#: These end the name of a place or a firm, so a person's name after one begins a sentence.
_NAME_ENDINGS = _words("U.S U.S.A U.K U.N E.U D.C L.A N.Y Inc Ltd Co Corp")
_TITLES = _words("Mr Mrs Ms Dr")
_UNFINISHED = _words("a an and as at by for from in is of on or the to was were with")
#: A line of this many characters that stops in mid-sentence was wrapped by an editor; others are headings or items.
_WRAPPED = range(45, 121)


def split_sentences(text: str, by_names: bool = False) -> list[Span]:
    """Return the spans of the text's sentences, which together hold all of it but the white space between them.

    With `by_names`, the word after an abbreviation is looked at more closely. A model reads as it was trained to.
    """
    spans = []
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    for gap in _GAP.finditer(text, start, end):
        if _ends_sentence(text, gap, by_names):
            spans.append((start, start + len(text[start : gap.start("space")].rstrip())))
            start = gap.end()
    return [*spans, (start, end)] if start < end else spans


def _ends_sentence(text: str, gap: re.Match[str], by_names: bool) -> bool:
    if len(gap["space"]) > 1 and _BLANK_LINE.search(gap["space"]):
        return True
    after = _NEXT_WORD.match(text, gap.end(), gap.end() + 12)
    following = after[1] if after else ""
    if following[:1].islower():
        return False
    line = text[max(gap.start() - _WRAPPED.stop, 0) : gap.start()]
    before = _LAST_WORD.search(line.rstrip()[-12:])
    word = before[0] if before else ""
    if gap["stop"]:
        shortened = gap["stop"] == "." and (word in _ABBREVIATIONS or _INITIALS.fullmatch(word))
        if by_names and gap["stop"] == "." and word == "1" and len(following) > 1 and following.isupper():
            return False  # An ordinal, as in a German club's name.
        return not shortened or following in _OPENERS or (by_names and _opens_after(word, following))
    line = line.rpartition("\n")[2]
    return not (len(line) in _WRAPPED or word in _UNFINISHED or line.rstrip().endswith(","))


def _opens_after(abbreviation: str, word: str) -> bool:
    is_person = word in _TITLES or word.lower() in people("common")
    return word in _RARER_OPENERS or (abbreviation in _NAME_ENDINGS and is_person)
