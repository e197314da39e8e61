"""Rules for prose that every format shares: footnote marks, wrapped lines, and what is plainly not a sentence."""

import re
from collections.abc import Iterable
from itertools import groupby

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺"
_RAISE = str.maketrans("0123456789-−–+", _RAISED)
_LOWER = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_NOTE = r"(?:(?:note|nb|n|fn) ?)?(?:\d{1,3}[a-z]?|[a-z]|[ivx]{2,4}|[*∗†‡§¶]{1,3})"
_MARK = re.compile(rf"[\s,;]*(?:\[[^\[\]]*\][\s,]*)+|[\s,(]*{_NOTE}(?:\s*[,;–)(-]+\s*{_NOTE}| \d{{1,3}})*[\s,)]*", re.I)
_UNIT = re.compile(r"(?:^|[\s\d/(·])(?:[kcdmµμn]?m|ft|in|mi|yd|s|[b-z]|R)$")
_BASE = re.compile(r"(?:^|[^\w.,])(?:10|\d)$")
#: Marks that can be told in text that has lost its type sizes. "x[1]" and "[T]he" are not among them.
_WRITTEN_MARK = re.compile(
    r"\[(?:(?<=[^\s\[]{2}\[)|(?<=[^\s\[]{2} \[)(?=\d))"
    r"(?:(?:note |nb )?\d{1,3}(?: ?[,–-] ?\d{1,3})*|\^[\w-]+|(?<=\W\[)[a-z]|(?:citation|clarification) needed)\]"
    r"(?:\[(?:\d{1,3}|[a-z])\])*(?![^\W\d])"
    r"|[⁰¹²³⁴-⁹]+(?:[,˒⁻][⁰¹²³⁴-⁹]+)*(?!\w)"
)
_CLOSED = re.compile(r"""(?:[.!?:;…。！？।؟]["'”’»)\]]*|[^\W\d][.!?]["”’)]?(?:\d{1,3}(?:[,–]\d{1,3})*|[*†‡]+))$""")
_NOTICE = re.compile(r"(?:©|\(c\) ?\d{4}|copyright,? (?:©|\(c\)|\d{4})|all rights reserved)", re.I)
_NOTICE_WORDS = frozenset(["all", "rights", "reserved", "copyright", "and", "or", "by", "of", "its", "the"])
#: The end of a line that no sentence, heading or entry of a list ends with.
_BROKEN_OFF = re.compile(
    r"(?:[,&(–—]|\w-|(?:^| )(?:an?|the|of|in|on|at|to|by|for|from|with|and|or|as|is|was|were|are|has|had|that|his|her"
    r"|its|their|near|into|married|named|called|born|(?:Mrs?|Ms|Dr|Prof|St|[A-Z])\.))$"
)
_WIDEST_WRAP = 160


def raised_text(raised: str, before: str, after: str = "") -> str:
    """Return what stands in a sentence for superscript text, given the text on either side of it.

    A footnote mark gives nothing, an exponent or an isotope's mass gives raised digits, and the "th" of "4th" stays.
    """
    mark, before = raised.strip(), before[-8:]
    if re.fullmatch(r"[-−–+]?\d{1,3}", mark):
        is_power = _BASE.search(before) or (mark.lstrip("-−–") in ("1", "2", "3") and _UNIT.search(before))
        is_mass = not before[-1:].strip("( \n") and re.match(r"[A-Z][a-z]?\b", after)
        if is_power or is_mass or not mark[0].isdecimal():
            return mark.translate(_RAISE)
    if mark in ("d", "e") and before[-1:].isdecimal() and not before[-4:].isdecimal():
        return raised  # 2d, 3e
    if mark == "c" and before.endswith("M"):
        return raised
    return " " * raised[-1:].isspace() if _MARK.fullmatch(mark) else raised


def without_marks(text: str) -> str:
    """Return a text without the footnote marks that are written out in it, as in "Tartu[1]" and "1994³"."""
    parts: list[str] = []
    at = 0
    for mark in _WRITTEN_MARK.finditer(text):
        before = text[max(0, mark.start() - 8) : mark.start()]
        if mark[0][0] == "[" or not (before.endswith("⁻") or raised_text(mark[0].translate(_LOWER), before)):
            parts.append(text[at : mark.start()].rstrip(" "))
            at = mark.end()
    return "".join([*parts, text[at:]])


def is_closed(line: str) -> bool:
    """Return whether a line ends as a sentence does, with or without a footnote mark."""
    return bool(_CLOSED.search(line[-12:]) or _CLOSED.search(without_marks(line[-40:])[-6:]))


def is_notice(line: str) -> bool:
    """Return whether a line is a copyright notice and nothing else."""
    if not _NOTICE.match(line):
        return False
    return all(word in _NOTICE_WORDS for word in re.findall(r"(?<!\S)[a-z]{2,}(?![.-]?\w)", line))


def is_prose(line: str, fewest: int) -> bool:
    """Return whether a line may be prose: it holds a sentence, or `fewest` words that are not a row of labels.

    This is for text with no markup to say what a block is, and it keeps what it is in doubt about.
    """
    words = line.split()
    if is_notice(line):
        return False
    if is_closed(line):
        return len(words) > 2 or (len(line) > 10 and not line.isascii())
    if len(words) > 4 and re.search(r" [a-z]+ .*\w\w[.!?][\"”’]? ", line[:400]):
        return True
    return len(words) >= fewest and sum(word.islower() for word in words) * 8 >= len(words) and " | " not in line


def unwrapped(lines: Iterable[str]) -> list[str]:
    """Join each line that breaks off in the middle of a sentence to the next. None is joined across a blank line."""
    joined: list[list[str]] = []
    for has_text, group in groupby(map(str.strip, lines), bool):
        if has_text:
            run = list(group)
            width = max(map(len, run))
            for last, line in zip(["", *run], run, strict=False):
                if not last or not _runs_on(last, line, width):
                    joined.append([])
                elif not (last.endswith("-") and last[-2:-1].isalnum()):
                    joined[-1].append(" ")
                joined[-1].append(line)
    return [*map("".join, joined)]


def _runs_on(last: str, line: str, width: int) -> bool:
    if re.match(r"(?:[-*•·]|\d{1,2}[.)]|\(?[a-z]\)) ", line):
        return False
    if _BROKEN_OFF.search(last[-10:]):
        return True
    if is_closed(last):
        return line[0].islower() and last[-1] in ".;"
    is_full = width <= _WIDEST_WRAP and len(last) + len(line.partition(" ")[0]) >= 0.7 * width
    return line[0].islower() or (is_full and any(word.islower() for word in last.split()))


def paragraphs(lines: Iterable[str]) -> str:
    """Return one text of the lines that are not blank, with single spaces in them and an empty line between."""
    return "\n\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def most_dropped(kept: int, whole: int) -> str | None:
    """Return the note for a document that kept under half of its `whole` running text, both in characters."""
    is_most = kept * 2 < whole and whole - kept > 200
    return f"most of its text was dropped: kept {kept} of {whole} characters" if is_most else None
