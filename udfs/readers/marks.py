"""Marks in a text that are not its words: markup in a field, Treebank's brackets and raised footnote marks."""

import re

from .cleaning.prose import without_marks
from .rows import Row

_BRACKETS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_TREEBANK = re.compile(r"-(L[RSC]B|l[rsc]b)- ?| ?-(R[RSC]B|r[rsc]b)-")
_RAISED_MARK = re.compile(r"[⁰¹²³⁴-⁹](?<=[^\s/]{3}.)")


def may_have_markup(text: str) -> bool:
    """Return whether a field is worth giving to `clean_field`."""
    return ("<" in text and ">" in text) or ("&" in text and ";" in text)


def clean_field(row: Row) -> Row:
    """Return a record's text and title as a browser would show them."""
    from .formats.web import clean_fragment

    return row._replace(title=clean_fragment(row.title), text=clean_fragment(row.text or ""), outcome="text")


def as_written(text: str) -> str:
    """Return a text with real brackets for Treebank's, and without raised footnote marks. Most texts have neither."""
    if "B-" in text or "-lrb-" in text:
        text = _TREEBANK.sub(lambda found: _BRACKETS[(found[1] or found[2]).upper()], text)
    return without_marks(text) if not text.isascii() and _RAISED_MARK.search(text) else text
