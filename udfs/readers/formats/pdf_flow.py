"""From a PDF's lines to its paragraphs, each followed across columns and pages, past whatever interrupts it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from ..cleaning.hyphens import Hyphens
from ..cleaning.prose import is_closed, is_notice
from .pdf_lines import Line

_PAGE_NUMBER = re.compile(r"(?:page )?[-–—\[| ]*(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–—\]| ]*", re.I)
_NUMBERED_HEAD = re.compile(r"\d{1,4} .{0,80}|.{0,80} \d{1,4}")
_CAPTION = re.compile(
    r"(?i:fig(?:ure|\.)?|table|chart|exhibit|plate|photo|map|box|listing|illustration) ?[A-Z]?[\dIVX]+(?:[.-]\d+)*"
    r"(?: ?[:.|–—-] | (?=[A-Z])|$)|(?:Photo|Photograph|Image|Source|Credit)s?: "
)
_BULLET = re.compile(r"[•◦▪■●‣∙\ue000-\uf8ff] ?|[*–-] (?=[A-Z])")
_ITEM = re.compile(r"(?:\d{1,2}[.)]|\(\w{1,3}\)|[a-z]\)|\[\d+\]) ")
_NOTE = re.compile(r"(?:\d{1,3}[.)]? ?|[*∗†‡§]+ ?|\[\d+\] )(?=[A-Z“\"])")
_REFERENCES = re.compile(r"(?:[\dIVX]+\.? )?(?:references|bibliography|works cited|literature cited)", re.I)
#: No heading or sentence ends so.
_BROKEN_OFF = re.compile(
    r"(?:[,&(]|\w[-\xad]|\b(?:an?|the|of|in|on|at|to|by|for|from|with|and|or|as|is|was|were|are|has|had|that|his|her"
    r"|its|their|near|into|born|(?:Mrs?|Ms|Dr|Prof|St)\.))$"
)
#: How many paragraphs, table rows and labels may lie between two parts of a sentence.
_FARTHEST = 150


@dataclass(slots=True)
class _Paragraph:
    lines: list[Line]
    #: Its last line reaches the margin.
    is_full: bool
    #: "body", "aside" (a caption or a footnote), "table" (or formula), or "taken" once it is part of an earlier one.
    kind: str = "body"

    @property
    def size(self) -> float:
        return max(line.size for line in self.lines[:3])


def prose_of(pages: list[list[Line]]) -> Iterator[str]:
    """Yield the paragraphs of prose. A caption or a footnote comes after the paragraph that it stands in."""
    spacing = _usual_spacing(pages)
    pages = _without_margins(pages, spacing)
    found = [paragraph for lines in pages for paragraph in _page_paragraphs(lines, spacing)]
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[round(line.size, 1)] += len(line.text)
    usual_size = max(sizes, key=sizes.__getitem__, default=0)
    hyphens = Hyphens([line.text for lines in pages for line in lines])
    references = None
    for at, paragraph in enumerate(found):
        if paragraph.kind in ("table", "taken"):
            continue
        end = at
        while paragraph.kind == "body" and (end := _continuation(paragraph, found, end)):
            paragraph.lines += found[end].lines
            paragraph.is_full, found[end].kind = found[end].is_full, "taken"
        text = hyphens.join([line.text for line in paragraph.lines])
        if _REFERENCES.fullmatch(text):
            references = paragraph
        elif references and _ends_references(references, paragraph, text):
            references = None
        if not references and _is_prose(text, paragraph.size > 1.15 * usual_size):
            label = _BULLET.match(text) or (paragraph.kind == "aside" and (_CAPTION.match(text) or _NOTE.match(text)))
            yield text[label.end() :] if label else text


def _usual_spacing(pages: list[list[Line]]) -> float:
    """Return the distance between the lines of a paragraph, in type sizes."""
    pairs = (pair for lines in pages for pair in pairwise(lines) if pair[1].text[0].islower())
    steps = Counter(round((one.y - two.y) / one.size, 1) for one, two in pairs if _same_size(one.size, two.size))
    return max((step for step in sorted(steps) if 0.9 < step < 2.9), key=steps.__getitem__, default=1.2)


def _same_size(one: float, other: float) -> bool:
    return abs(one - other) < 0.06 * one


def _follows(above: Line, below: Line, spacing: float) -> bool:
    """Return whether two lines stand as those of one block do."""
    is_near = 0.5 < (above.y - below.y) / above.size < 1.22 * spacing
    overlap = below.left < above.right and above.left < below.right + 3 * below.size
    return is_near and overlap and (_same_size(above.size, below.size) or _only_changes_type(above, below))


def _only_changes_type(above: Line, below: Line) -> bool:
    """Return whether a sentence goes on in a line that is mostly of slightly other type, as code and capitals are."""
    is_aside = below.is_note or _NOTE.match(below.text) or _CAPTION.match(below.text) or _CAPTION.match(above.text)
    if is_aside or abs(above.size - below.size) > 0.17 * above.size:
        return False
    return below.text[0].islower() or not (is_closed(above.text) or _is_title(above.text))


def _without_margins(pages: list[list[Line]], spacing: float) -> list[list[Line]]:
    """Return all lines but page numbers, and the headers and footers that pages repeat."""

    def shape(line: Line) -> str:
        return re.sub(r"\d+", "0", line.text)

    by_height = (sorted(lines, key=lambda line: line.y) for lines in pages)
    edges = [lines[:3] + lines[3:][-3:] for lines in by_height]
    repeats = Counter(form for lines in edges for form in {(shape(line), round(line.y / 5)) for line in lines})

    def is_margin(line: Line, others: list[Line]) -> bool:
        number, count = _PAGE_NUMBER.fullmatch(line.text), repeats[shape(line), round(line.y / 5)]
        is_numbered_head = line.cells > 1 and _NUMBERED_HEAD.fullmatch(line.text)
        if not (number or is_numbered_head or count > 1):
            return False
        in_block = any(_follows(other, line, spacing) or _follows(line, other, spacing) for other in others)
        if number:
            return not (in_block and re.fullmatch(r"\d{4}|[ivx]+", line.text, re.I))  # Such as a year.
        if is_numbered_head and not in_block:
            return True
        if in_block:
            return count > max(1, len(pages) / 3) and not is_closed(line.text) and not _BROKEN_OFF.search(line.text)
        return count > (max(1, len(pages) / 3) if is_closed(line.text) else 1) and len(line.text) < 150

    kept = []
    for lines, edge in zip(pages, edges, strict=True):
        margins = {id(line) for line in edge if is_margin(line, lines)}
        kept.append([line for line in lines if id(line) not in margins])
    return kept


def _page_paragraphs(lines: list[Line], spacing: float) -> Iterator[_Paragraph]:
    blocks: list[list[Line]] = []
    for line in lines:
        if not blocks or not _follows(blocks[-1][-1], line, spacing):
            blocks.append([])
        blocks[-1].append(line)
    for at, block in enumerate(blocks):
        are_notes = at > 0 and _are_notes(block[0], blocks[at - 1][-1], block is blocks[-1])
        # A block of a line or two does not show how wide its column is.
        column = [line for line in lines if abs(line.left - block[0].left) < 2 * line.size] if len(block) < 2 else block
        for paragraph in _split(block, max(line.right for line in column), are_notes):
            first = paragraph.lines[0]
            if all(_is_row(line) or _is_formula(line.text) for line in paragraph.lines):
                paragraph.kind = "table"
            elif are_notes or first.is_note or _CAPTION.match(first.text):
                paragraph.kind = "aside"
            yield paragraph


def _are_notes(first: Line, above: Line, is_last: bool) -> bool:
    """Return whether a block that begins with this line holds footnotes. "1." may also begin a list."""
    is_apart = first.size < 0.94 * above.size or (is_last and above.y - first.y > 3 * first.size)
    return bool(_NOTE.match(first.text)) and (is_apart or (is_last and not _ITEM.match(first.text)))


def _split(block: list[Line], margin: float, are_notes: bool) -> Iterator[_Paragraph]:
    held = [block[0]]
    for following in block[1:]:
        if _ends_paragraph(held, following, margin) or (are_notes and _NOTE.match(following.text)):
            yield _Paragraph(held, is_full=False)
            held = []
        held.append(following)
    yield _Paragraph(held, _filled(held[-1], margin) > 0.75)


def _filled(line: Line, margin: float) -> float:
    return (line.right - line.left) / max(margin - line.left, 1)


def _ends_paragraph(held: list[Line], following: Line, margin: float) -> bool:
    line, is_first = held[-1], len(held) == 1
    if following.is_note or _BULLET.match(following.text):
        return True
    closed = is_closed(line.text)
    if _BROKEN_OFF.search(line.text[-8:]) and not (closed and _ITEM.match(following.text)):
        return False
    if _is_row(line) and (_is_row(following) or not following.text[0].islower()):
        return True
    next_word = len(following.text.partition(" ")[0]) + 1
    has_room = margin - line.right > next_word * 0.55 * line.size
    if _ITEM.match(following.text) and (has_room or closed):
        return True
    if following.text[0].islower():
        return False
    if closed:
        is_indented = following.left - line.left > 0.7 * line.size
        return has_room or is_indented or _is_row(following)
    if not is_first:  # Beside a picture, several lines are short.
        margin = max(line.right, held[-2].right)
    is_narrow = margin - line.left < 16 * line.size  # There, a short line says little unless it may be a heading.
    return has_room and _filled(line, margin) < 0.7 and (is_first or not is_narrow)


def _is_row(line: Line) -> bool:
    """Return whether a line is a row of a table or of a table of contents."""
    if line.cells == 1:
        return bool(re.search(r"(?:\. ?){5}", line.text)) or not re.search(r"[^\W\d]|[.,;)]$", line.text)
    words = line.text.split()
    return sum(word.islower() for word in words) * 3 < len(words) and not (line.cells == 2 and len(words) > 6)


def _is_formula(text: str) -> bool:
    return "=" in text and not re.search(r"(?<!\S)[A-Za-z]{2,} ", text.replace(" log ", " "))


def _continuation(paragraph: _Paragraph, found: list[_Paragraph], after: int) -> int:
    """Return the number of the paragraph in which this one's last sentence goes on, or 0."""
    last = paragraph.lines[-1]
    is_broken = bool(_BROKEN_OFF.search(last.text[-8:]))
    is_open = is_broken or not is_closed(last.text)
    candidates = [*islice(_like(paragraph, found, after), 3 if is_open else int(paragraph.is_full))]
    # Only a sentence's second part begins in lower case. What stands before that part is a caption with no label.
    for at in candidates:
        first, end = found[at].lines[0], found[at].lines[-1]
        if first.text[0].islower() and not _ITEM.match(first.text):
            is_overleaf = len(paragraph.lines) > 1 and first.page > last.page
            return at if is_broken or is_overleaf or (is_open and paragraph.is_full) or first.y > last.y else 0
        if len(found[at].lines) > 3 or not is_closed(end.text):
            break
    if not is_open or not candidates or _BULLET.match((first := found[candidates[0]].lines[0]).text):
        return 0
    between = found[after + 1 : candidates[0]]
    is_elsewhere = first.page > last.page or first.y > last.y or bool(between)
    is_running = paragraph.is_full and (len(paragraph.lines) > 1 or not _is_title(last.text))
    larger = (other for other in between if other.size > 1.06 * paragraph.size and other.kind == "body")
    has_heading = any(other.lines[0].text[0] not in '“‘"' for other in larger)  # A quotation in large type is none.
    return candidates[0] if is_broken or (is_running and is_elsewhere and not has_heading) else 0


def _like(paragraph: _Paragraph, found: list[_Paragraph], after: int) -> Iterator[int]:
    """Yield the numbers of the next paragraphs of running text in the same type."""
    size, page = paragraph.size, paragraph.lines[-1].page
    for at, other in enumerate(found[after + 1 : after + _FARTHEST], after + 1):
        if other.lines[0].page > page + 2:
            return
        if other.kind == "body" and _same_size(other.size, size) and not _is_label(other):
            yield at


def _is_title(text: str) -> bool:
    words = text.split()
    return len(words) < 6 or sum(word.islower() for word in words) * 3 < len(words)


def _is_label(paragraph: _Paragraph) -> bool:
    """Return whether this is a few words by themselves, such as a heading, a running head or a label in a figure."""
    text = paragraph.lines[0].text
    is_open = not is_closed(text) and not _BROKEN_OFF.search(text[-8:])
    return len(paragraph.lines) == 1 and is_open and (_is_title(text) or not (paragraph.is_full or text[0].islower()))


def _ends_references(heading: _Paragraph, paragraph: _Paragraph, text: str) -> bool:
    """The next heading ends them, as does a paragraph that is too long to be one."""
    is_heading = paragraph.size > 0.97 * heading.size and not is_closed(text) and len(paragraph.lines) < 3
    return is_heading or (len(text) > 400 and not re.search(r"\b(?:19|20)\d\d\b", text))


def _is_prose(text: str, is_large: bool) -> bool:
    """Headings, labels, formulas and notices are not. What is in doubt is."""
    if len(text) > 300:
        return True
    words = re.findall(r"(?<![\w@/.])[^\W\d_]{2,}(?![\w@/])", text)
    if is_notice(text) or len("".join(words)) * 4 < len(text):
        return False
    if is_closed(text):
        return len(words) > 1 or not text.isascii()
    return len(words) >= (10 if is_large else 4) and any(map(str.islower, text.split()))
