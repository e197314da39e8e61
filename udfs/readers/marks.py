"""Marks in a text that are not its words: markup in a field, Treebank's brackets, footnote marks, line-end hyphens."""

import ast
import json
import re
from contextlib import suppress

from .cleaning.hyphens import Hyphens
from .cleaning.prose import without_marks
from .fields import as_text
from .rows import Row

#: How a list of paragraphs begins that JSON or pandas wrote into a cell.
_LISTS = ('["', "['")
_BRACKETS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_TREEBANK = re.compile(r"-(L[RSC]B|l[rsc]b)- ?| ?-(R[RSC]B|r[rsc]b)-")
_MARK = re.compile("[⁰¹²³⁴-⁹†‡]")
_MARKED_WORD = re.compile(r"[^\s\[\]/]{3}[⁰¹²³⁴-⁹†‡][^\s\[\]]*")
_DIVIDED_WORD = re.compile(r"(?<![\w-])([\w-]*[^\W\d_]-)\r?\n[ \t]*(\w[\w-]* ?)")
#: Struck-out text in Markdown, and a caption in WordPress.
_UNSAID = re.compile(r"(?<!\S)~~[^\s~][^~\n]{0,500}(?<=\S)~~(?!~) ?|\[caption[ \]].{0,2000}?\[/caption\]")
_INLINE_TAG = re.compile(r"<br ?/?>|</(?:a|b|i|u|s|em|strong|span|font|su[bp]|del)>", re.IGNORECASE)
_BLOCK_TAG = re.compile(r"<(?:p|div|li|td|pre|body)[\s>]", re.IGNORECASE)


def may_have_markup(text: str) -> bool:
    """Return whether a field is worth giving to `clean_field`."""
    has_html = ("<" in text and ">" in text) or ("&" in text and ";" in text)
    return has_html or "~~" in text or text.startswith(_LISTS)


def clean_field(row: Row) -> Row:
    """Return a record's text and title as a browser would show them."""
    from .formats.web import clean_fragment

    text = _UNSAID.sub("", _unlisted(row.text or ""))
    if _INLINE_TAG.search(text) and not _BLOCK_TAG.search(text):  # Plain text with a few tags keeps its lines.
        text = re.sub(r"(?<=[^\s>]) *\r?\n(?=[^\r\n])(?![^<>]{0,200}>)", "<br>", text)
    return row._replace(title=clean_fragment(row.title), text=clean_fragment(text), outcome="text")


def _unlisted(text: str) -> str:
    for parse in (json.loads, ast.literal_eval) if text.startswith(_LISTS) and text.endswith(("']", '"]')) else ():
        with suppress(ValueError, SyntaxError, TypeError):
            return as_text(parse(text)) or text
    return text


def as_written(text: str) -> str:
    """Return a text with real brackets for Treebank's, no footnote marks, and no word divided between two lines."""
    if "B-" in text or "-lrb-" in text:
        text = _TREEBANK.sub(lambda found: _BRACKETS[(found[1] or found[2]).upper()], text)
    if "-\n" in text or "-\r\n" in text:
        hyphens = Hyphens(text.splitlines())
        text = _DIVIDED_WORD.sub(lambda word: hyphens.join([word[1], word[2]]), text)
    if text.isascii() or not _MARK.search(text):
        return text
    return _MARKED_WORD.sub(lambda word: without_marks(word[0]), text)
