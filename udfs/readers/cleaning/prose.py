"""Rules for prose that every format shares: footnote marks, wrapped lines, and what is plainly not a sentence."""

import re
from collections.abc import Iterable
from itertools import groupby

from ..rows import Row

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺"
_RAISE = str.maketrans("0123456789-−–+", _RAISED)
_LOWER = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_NOTE = r"(?:(?:note|nb|n|fn) ?)?(?:\d{1,3}[a-z]?|[a-z]|[ivx]{2,4}|[*∗†‡§¶]{1,3})"
_MARK = re.compile(rf"[\s,;]*(?:\[[^\[\]]*\][\s,]*)+|[\s,(]*{_NOTE}(?:\s*[,;–)(-]+\s*{_NOTE}| \d{{1,3}})*[\s,)]*", re.I)
_UNIT = re.compile(r"(?:^|[\s\d/(·])(?:[kcdmµμn]?m|ft|in|mi|yd|s|[b-z]|R)$")
_BASE = re.compile(r"(?:^|[^\w.,])(?:10|\d)$")
#: Marks that can be told in text that has lost its type sizes. "x[1]" and "[T]he" are not among them.
_WRITTEN_MARK = re.compile(
    r"(?=[\[⁰¹²³⁴-⁹†‡])(?:(?<=\w\w)[†‡]+(?!\w)|\[(?:(?<=[^\s\[]{2}\[)|(?<=[^\s\[]{2} \[)(?=\d))"
    r"(?:(?:note |nb )?\d{1,3}(?: ?[,–-] ?\d{1,3})*|\^[\w-]+|(?<=\W\[)[a-z]|(?:citation|clarification) needed)\]"
    r"(?:\[(?:\d{1,3}|[a-z])\])*(?![^\W\d])"
    r"|(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]{1,3}(?:[,˒⁻][⁰¹²³⁴-⁹]{1,3}){0,20}(?!\w))"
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
_SENTENCE_END = re.compile(r"[.!?](?!\w)|[^\W\d][.!?]\d")
#: Stands where words of a sentence could not be read, until `without_holes` takes the sentence out.
HOLE = "\ufdd0"
#: What stands before, between or after whole sentences, on a line of its own or as a mark on a word is no part of one.
#: What stands as a word does, with a space on either side, may be a sentence's first.
_UNNEEDED_HOLE = re.compile(
    rf"""(^|(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?]["”’)]?)(?![ {HOLE}]*(?<!\S){HOLE} +[A-Z])"""
    rf"""[\s{HOLE}]*{HOLE}(?=\s*(?:[A-Z"“]|$))"""
    rf"""|(?<=[^\W\d]{{2}}|\w[,.;)"]){HOLE}+(?=[\s,.;:)]|$)|(?<=\n){HOLE}[\s{HOLE}]*$"""
)
_AFTER_SENTENCE = re.compile(rf"([^\W\d]{{4}}[.!?]){HOLE}$")
_ASIDE = re.compile(rf" {{0,3}}\(([^(){HOLE}]*+{HOLE}[^()]*+)\)")
_BETWEEN_SENTENCES = re.compile(
    r"""(?:(?<=[.!?])|(?<=[.!?]["”’)]))(?<!\b[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|Jr|Sr|Lt|No|Co|vs|ca)\.)"""
    r"(?<!\b(?:Mrs|Gen|Col|Rev|Sen|Gov|Inc|Ltd)\.)(?<!\b(?:Prof|Capt)\.)\s+(?![a-z\s])"
)


def raised_text(raised: str, before: str, after: str = "") -> str:
    """Return what stands in a sentence for superscript text, given the text on either side of it.

    A footnote mark gives nothing, an exponent or an isotope's mass gives raised digits, and the "th" of "4th" stays.
    """
    mark, before = raised.strip(), before[-8:]
    if re.fullmatch(r"[-−–+]?\d{1,3}", mark):
        is_power = (mark != "1" and _BASE.search(before)) or (mark in ("2", "3") and _UNIT.search(before))
        is_mass = not before[-1:].strip("( \n") and re.match(r"[A-Z][a-z]?\b", after)
        if is_power or is_mass or not mark[0].isdecimal():
            return mark.translate(_RAISE)
    if mark in ("d", "e") and before[-1:].isdecimal() and not before[-4:].isdecimal():
        return raised  # 2d, 3e
    if mark == "c" and before.endswith("M"):
        return raised
    return " " * raised[-1:].isspace() if mark in ("TM", "SM") or _MARK.fullmatch(mark) else raised


def without_marks(text: str) -> str:
    """Return a text without the footnote marks that are written out in it, as in "Tartu[1]" and "1994³"."""
    if text.isascii() and "[" not in text:
        return text
    parts: list[str] = []
    at = 0
    for mark in _WRITTEN_MARK.finditer(text):
        before = text[max(0, mark.start() - 8) : mark.start()]
        if mark[0][0] in "[†‡" or not (before.endswith("⁻") or raised_text(mark[0].translate(_LOWER), before)):
            parts.append(text[at : mark.start()].rstrip(" "))
            at = mark.end()
    return "".join([*parts, text[at:]])


def is_closed(line: str) -> bool:
    """Return whether a line ends as a sentence does, with or without a footnote mark."""
    return line.endswith(".") or (not line[-1:].isalpha() and bool(_CLOSED.search(without_marks(line[-40:])[-12:])))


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


def unwrapped(lines: Iterable[str], by_width: bool = True) -> list[str]:
    """Join each line that breaks off in the middle of a sentence to the next. None is joined across a blank line.

    With `by_width`, a line also breaks off if it is nearly as long as the longest, and its sentence ends further on.
    """
    joined: list[list[str]] = []
    for has_text, group in groupby(map(str.strip, lines), bool):
        if has_text:
            run = list(group)
            width = max(map(len, run))
            last_end = max((at for at, line in enumerate(run) if _SENTENCE_END.search(line)), default=-1)
            for at, (last, line) in enumerate(zip(["", *run], run, strict=False)):
                is_wrapped = by_width and width <= _WIDEST_WRAP and at <= last_end
                # A line that has a sentence's end within it, or that continues another, is no heading or entry.
                is_running = bool(last) and (len(joined[-1]) > 1 or _SENTENCE_END.search(last) is not None)
                if not last or not _runs_on(last, line, (0 if is_running else width) if is_wrapped else None):
                    joined.append([])
                elif not (last.endswith("-") and last[-2:-1].isalnum()):
                    joined[-1].append(" ")
                joined[-1].append(line)
    return [*map("".join, joined)]


def _runs_on(last: str, line: str, width: int | None) -> bool:
    if re.match(r"(?:[-*•·]|\d{1,2}[.)]|\(?[a-z]\)) ", line):
        return False
    if _BROKEN_OFF.search(last[-10:]) and not last.lower().endswith(("log in", "sign in")):
        return True
    if is_closed(last):
        return line[0].islower() and last[-1] in ".;"
    is_full = width is not None and len(last) + len(line.partition(" ")[0]) >= 0.7 * width
    return line[0].islower() or (is_full and any(word.islower() for word in last.split()))


def without_holes(paragraph: str) -> str:
    """Return a paragraph without the sentences that have a `HOLE`. Of one in brackets, only the brackets go."""
    if HOLE not in paragraph:
        return paragraph
    paragraph = _ASIDE.sub(_whole_parts, _AFTER_SENTENCE.sub(rf"\1 {HOLE}", paragraph))
    return " ".join(sentence for sentence in _BETWEEN_SENTENCES.split(paragraph) if HOLE not in sentence)


def _whole_parts(aside: re.Match[str]) -> str:
    whole = ";".join(part for part in aside[1].split(";") if HOLE not in part).strip()
    return f" ({whole})" if whole else ""


def paragraphs(lines: Iterable[str]) -> str:
    """Return one text of the lines that are not blank, with single spaces in them and an empty line between."""
    return "\n\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def with_whole_sentences(row: Row, blocks: list[str]) -> Row:
    """Return a row whose text is the paragraphs without the sentences that have a `HOLE`, noted if those were most."""
    blocks = [
        _UNNEEDED_HOLE.sub(lambda gap: f"{gap[1]} " if gap[1] else "", block) if HOLE in block else block
        for block in blocks
    ]
    text = paragraphs(map(without_holes, blocks))
    note = most_dropped(len(text), sum(len(block.strip()) for block in blocks))
    return row._replace(text=text, outcome="text", reason=note)


def most_dropped(kept: int, whole: int) -> str | None:
    """Return the note for a document that kept under half of its `whole` running text, both in characters."""
    is_most = kept * 2 < whole and whole - kept > 200
    return f"most of its text was dropped: kept {kept} of {whole} characters" if is_most else None
