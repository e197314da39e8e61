"""Which lines of a page are its own prose, and which are the furniture around it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from .elements import HEADINGS, Kind
from .layout import Box, Layout, Line
from .prose import is_closed, is_notice, is_prose

_AROUND = (Kind.FURNITURE, Kind.REMARK, Kind.CODE)
#: How much a sentence counts towards being the article, for each box of furniture that it is in.
_DISCOUNT = 0.2
#: The characters of prose from which a part of a page may be the whole article, and up to which it may be a teaser.
_ARTICLE_SIZE = 500
_POINTER = re.compile(r"[^:]{0,30}:|(?:read|see|related|more|also|watch|click)\b", re.I)
_NEEDS_SCRIPT = re.compile(r"javascript|browser", re.I)


def main_prose(page: Layout) -> list[str]:
    """Return the paragraphs of a page's article, or of all that is not furniture where no part stands out."""
    if not page.lines:
        return []
    sizes = [_running_size(line) for line in page.lines]
    around_headline = set(_ancestors(next((line.box for line in page.lines if _is_headline(line)), None)))
    around_core = list(_ancestors(_core(page, sizes, around_headline)))
    is_out = _covered(page, _others(page, sizes, around_core) - around_headline)
    sizes = [0 if out else size for size, out in zip(sizes, is_out, strict=True)]
    main = _main_box(sizes, around_core)
    sentences = [at for at in range(main.start, main.end) if sizes[at]]
    body = range(sentences[0], sentences[-1]) if sentences else range(0)
    lines = page.lines
    return _once(
        lines[at].text for at in range(main.start, main.end) if not is_out[at] and _is_text(lines[at], at in body)
    )


def all_prose(page: Layout) -> list[str]:
    """Return the paragraphs and lists of a text that has no furniture, without headings, code, tables and captions."""
    is_out = _covered(page, [box for box in page.boxes if box.kind is Kind.CODE or box.kind is Kind.REMARK])
    kept = (line for line, out in zip(page.lines, is_out, strict=True) if not out)
    return [line.text for line in kept if line.text and not _is_label(line)]


def running_size(page: Layout) -> int:
    """Return the characters of a page's sentences, outside of its menus, sidebars and teasers."""
    sizes = [_running_size(line) for line in page.lines]
    furniture = [box for box in page.boxes if box.kind is Kind.FURNITURE and box.tag not in ("aside", "form")]
    is_out = _covered(page, [*furniture, *_teasers(page, sizes)])
    return sum({line.text: size for line, size, out in zip(page.lines, sizes, is_out, strict=True) if not out}.values())


def _running_size(line: Line) -> int:
    is_running = not line.is_link and line.box.tag not in HEADINGS and (len(line.text) > 150 or is_closed(line.text))
    return len(line.text) if is_running and len(line.text) > 15 else 0


def _ancestors(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _core(page: Layout, sizes: list[int], around_headline: set[Box]) -> Box:
    """Return the box whose own paragraphs hold the most running text."""
    weights: dict[Box | None, float] = {None: 1.0}
    for box in reversed(page.boxes):
        is_around = box.kind in _AROUND and (box not in around_headline or box.tag == "header")
        weights[box] = weights[box.parent] * (0 if box.kind is Kind.CODE else _DISCOUNT if is_around else 1)
    scores: dict[Box, float] = {page.boxes[-1]: 0}
    for line, size in zip(page.lines, sizes, strict=True):
        if size:
            box = line.box
            while box.parent and box.kind not in _AROUND and (box.end - box.start == 1 or box.tag in ("p", "ul", "ol")):
                box = box.parent
            scores[box] = scores.get(box, 0) + size * weights[line.box]
    return max(scores, key=scores.__getitem__)


def _is_headline(line: Line) -> bool:
    return line.box.tag == "h1" and not line.is_link


def _others(page: Layout, sizes: list[int], around_core: list[Box]) -> set[Box]:
    """Return the furniture and the teasers. What holds the core is neither, and nor are the items of an article."""
    core = around_core[0]
    article = next((box for box in around_core if box.kind is Kind.ARTICLE and box.tag != "main"), core)

    def is_part(box: Box) -> bool:
        return article.start <= box.start and box.end <= article.end and article.parent is not None

    def is_misnamed(box: Box) -> bool:
        is_named = box.kind is Kind.FURNITURE and box.tag in ("div", "section")
        return is_named and is_part(box) and sum(sizes[box.start : box.end]) > 2 * _ARTICLE_SIZE

    found = {box for box in page.boxes if box.kind in _AROUND and not is_misnamed(box)}
    if sum(sizes[core.start : core.end]) > _ARTICLE_SIZE:
        found.update(box for box in _teasers(page, sizes) if article is core or not is_part(box))
    return found.difference(around_core)


def _teasers(page: Layout, sizes: list[int]) -> list[Box]:
    """Return the boxes that are a link to another page with a sentence or two about it, in a row of their like."""
    before = [0, *accumulate(sizes)]
    found = [
        box
        for box in page.boxes
        if 1 < box.end - box.start < 9
        and before[box.end] - before[box.start] < _ARTICLE_SIZE
        and any(line.is_link and line.text.count(" ") > 2 for line in page.lines[box.start : box.end - 1][:3])
    ]
    alike = Counter((box.tag, box.first_class) for box in found)
    return [box for box in found if alike[box.tag, box.first_class] > 1]


def _covered(page: Layout, boxes: Iterable[Box]) -> list[bool]:
    steps = [0] * (len(page.lines) + 1)
    for box in boxes:
        steps[box.start] += 1
        steps[box.end] -= 1
    return [depth > 0 for depth in accumulate(steps[:-1])]


def _main_box(sizes: list[int], around_core: list[Box]) -> Box:
    """Return the smallest box around the core that has nearly all the running text that is left."""
    before = [0, *accumulate(sizes)]
    for box in around_core:
        size = before[box.end] - before[box.start]
        if size > _ARTICLE_SIZE and size >= before[-1] * (0.6 if box.kind is Kind.ARTICLE else 0.9):
            return box
    return around_core[-1]


def _is_label(line: Line) -> bool:
    """Return whether a line is a heading or a table's cell, and not a paragraph that was set as one."""
    tag, text = line.box.tag, line.text
    if tag in HEADINGS or tag == "th":
        return not (len(text) > 80 and is_closed(text))
    if tag != "td" or len(text) > 200:
        return False
    is_data = any(box.has_headings for box in islice(_ancestors(line.box), 3))
    return text.count(" ") < (7 if is_data else 2) or not (is_closed(text) or (not is_data and is_prose(text, 6)))


def _is_text(line: Line, is_between_sentences: bool) -> bool:
    text, box = line.text, line.box
    if is_between_sentences and box.tag in HEADINGS:
        # A longer subheading may state something.
        return text.count(" ") >= 3 and not (line.is_link and box.parent and box.parent.tag == "li")
    is_menu = line.is_link and (not is_between_sentences or box.tag == "li" or _POINTER.match(text))
    if is_menu or _is_label(line) or is_notice(text):
        return False
    if len(text) < 300 and _NEEDS_SCRIPT.search(text) and any(one.tag == "noscript" for one in _ancestors(box)):
        return False
    if box.tag in ("p", "li", "blockquote", "pre", "dd"):
        return text.count(" ") > 1 or (is_between_sentences and bool(text))
    return is_prose(text, 4)


def _once(texts: Iterable[str]) -> list[str]:
    """Leave out the copies of a paragraph that pages hold for small screens and for browsers without scripts."""
    return list({text if len(text) > 120 else at: text for at, text in enumerate(texts)}.values())
