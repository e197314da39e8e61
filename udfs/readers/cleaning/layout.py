"""The text that a browser would show for a tree of HTML, as paragraphs and the boxes around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser, LexborNode

from .elements import ABSENT_TAGS, BLOCKS, Kind, class_styles, kind_of
from .prose import HOLE, is_closed, raised_text, unwrapped, without_holes, without_marks

_BREAK = "\0"  # The parser lets none through.
#: What a template's script would have filled in, and a static site's directives.
_SLOT = re.compile(r"\{\{[^{}]*\}\}")
_DIRECTIVE = re.compile(r"\{%[^{}]*%\}|\{\{[<%][^{}]*\}\}")
_ADDRESS = re.compile(r"https?://|www\.")
#: Elements whose text may be a footnote's mark, and what the class or style of any other says if it may.
_MARK_TAGS = ("a", "button", "small")
_MARK_HINT = re.compile(r"note|cit|ref|fn|pagebreak|vertical-align", re.I)
_PLAIN_WORD = re.compile(r"(?<![\w'’])(?!by|more|and|here)[a-z]{2,}")


@dataclass(slots=True, eq=False)
class Box:
    """A block element, which holds the lines from `start` up to `end`."""

    tag: str
    kind: Kind
    parent: "Box | None"
    first_class: str
    start: int
    end: int = 0
    #: Whether it is a table with heading cells, and so of data and not for layout.
    has_headings: bool = False
    #: Its line before a caption or an advertisement, which the text after that may go on from.
    interrupted: "Line | None" = None


@dataclass(slots=True)
class Line:
    """A paragraph, heading, cell or entry, with single spaces. It is blank if it was joined to the one before."""

    text: str
    box: Box
    #: Whether it is little more than links, as a menu's entry is.
    is_link: bool


class Layout:
    """The `lines` of a page in order, and the `boxes` that hold any, inner ones first."""

    def __init__(self, tree: LexborHTMLParser, *, show_hidden: bool = False, blank_lines_count: bool = False) -> None:
        self.lines: list[Line] = []
        self.boxes: list[Box] = []
        self._sheet = class_styles(tree)
        self._show_hidden = show_hidden
        self._blank_lines_count = blank_lines_count
        self._box = Box("body", Kind.PLAIN, None, "", 0)
        #: The pieces of the line so far, and those of them that lie in no link.
        self._parts: list[str] = []
        self._unlinked: list[str] = []
        self._open_links = self._open_pres = 0
        if tree.body:
            self._walk(tree.body)
        self._close()
        self._join_siblings()

    def _walk(self, root: LexborNode) -> None:
        # Pages with unclosed tags nest deeper than Python recurses.
        opened: list[tuple[Iterator[LexborNode], str]] = [(root.iter(include_text=True), "")]
        while opened:
            for node in opened[-1][0]:
                tag = node.tag or ""
                if tag == "-text":
                    self._add(node.text_content or "")
                elif tag not in ABSENT_TAGS and (entered := self._enter(node, tag)):
                    opened.append((node.iter(include_text=True), entered))
                    break
            else:
                entered = opened.pop()[1]
                if entered == "block":
                    self._close()
                elif entered == "link":
                    self._open_links -= 1

    def _add(self, text: str) -> None:
        if self._parts or (text and not text.isspace()):
            if self._open_pres:
                text = text.replace("\n", _BREAK)
            elif self._blank_lines_count:
                text = re.sub(r"\n\s*\n", _BREAK * 2, text)
            self._parts.append(text)
            if not self._open_links:
                self._unlinked.append(text)

    def _enter(self, node: LexborNode, tag: str) -> str | None:
        """Return how an element's children are read: as a "block", a "link" or "inline", or else not at all."""
        if tag == "br":
            self._add(_BREAK)
            return None
        if not self._parts and node.first_child is None:
            return None
        attributes = node.attributes
        kind = kind_of(tag, attributes, self._sheet)
        if kind is not Kind.PLAIN and self._passes_over(node, tag, kind):
            return None
        if tag == "noscript" and self._parts and not (node.css_first("p, div") or "script" in node.text().lower()):
            return "inline"  # Usually a picture in the middle of a sentence.
        if tag in BLOCKS:
            self._open(node, tag, kind, attributes.get("class") or "")
            return "block"
        if self._parts and _may_be_mark(tag, attributes) and self._is_mark(node):
            return None
        if tag == "a" and "href" in attributes:
            self._open_links += 1
            return "link"
        return None if tag == "button" and not self._is_in_sentence(node) else "inline"

    def _passes_over(self, node: LexborNode, tag: str, kind: Kind) -> bool:
        """Return whether an element's children go unread, after adding what stands in their place."""
        if kind is Kind.HIDDEN:  # One that holds the article only waits for a script.
            return not (self._show_hidden or node.css_first("h1, main, [itemprop=articleBody]"))
        if tag in BLOCKS:
            self._interrupt(kind)
            return kind is Kind.ABSENT or (kind is Kind.FURNITURE and _is_menu(node))
        if kind is Kind.RAISED:
            self._add("" if tag == "sup" and node.css_first("a[href]") else self._raised(node))
            return True
        if kind is Kind.REMARK:
            is_by_picture = node.css_first("img") is not None or (node.prev is not None and node.prev.tag == "img")
            return (is_by_picture or not self._is_in_sentence(node)) and len(node.text()) < 400
        return kind is Kind.ABSENT

    def _raised(self, node: LexborNode) -> str:
        following = node.next
        after = following.text_content or "" if following and following.is_text_node else ""
        return raised_text(node.text(), "".join(self._parts[-3:]), after)

    def _is_mark(self, node: LexborNode) -> bool:
        """The number of a footnote follows its word at once, unlike that in "see table 2"."""
        is_glued = bool(re.match(r"""[\w.,;:!?)\]"”’]""", self._parts[-1][-1:]))
        text = node.text()
        is_letter = text.isalpha() and "#" not in (node.attributes.get("href") or "")  # As the plural's "s" is.
        return (is_glued or text.startswith("[")) and len(text) < 12 and not (is_letter or raised_text(text, "word"))

    def _is_in_sentence(self, node: LexborNode) -> bool:
        following = node.next
        return bool(self._parts and following and following.is_text_node and following.text().strip())

    def _interrupt(self, kind: Kind) -> None:
        """End the line, since a block of this kind begins."""
        count = len(self.lines)
        self._end_line()
        if kind not in (Kind.ABSENT, Kind.FURNITURE, Kind.REMARK):
            self._box.interrupted = None
        elif len(self.lines) > count:
            self._box.interrupted = self.lines[-1]

    def _open(self, node: LexborNode, tag: str, kind: Kind, classes: str) -> None:
        if tag == "figure" and _is_picture(node):
            kind = Kind.REMARK
        self._interrupt(kind)
        if tag == "pre":
            self._open_pres += 1
            names = f"{classes} {self._box.first_class}"
            if node.css_first("code") or re.search("highlight|code|lang|brush|prettyprint", names, re.I):
                kind = Kind.CODE
        elif tag == "th" and self._box.parent:
            self._box.parent.has_headings = True
        self._box = Box(tag, kind, self._box, classes.partition(" ")[0], len(self.lines))

    def _close(self) -> None:
        self._end_line()
        box = self._box
        box.end = len(self.lines)
        self._open_pres -= box.tag == "pre"
        if box.end > box.start:
            self.boxes.append(box)
        self._box = box.parent or box

    def _end_line(self) -> None:
        if not self._parts:
            return
        text, unlinked = "".join(self._parts), "".join(self._unlinked)
        self._parts, self._unlinked = [], []
        is_link = len(unlinked) < len(text) and _is_link(text, unlinked)
        for line in unwrapped(map(_spaced, text.split(_BREAK))) if _BREAK in text else [_spaced(text)]:
            if not (line := _shown(line)):
                continue
            before, self._box.interrupted = self._box.interrupted, None
            if before and len(joined := unwrapped([before.text, line], by_width=False)) == 1:
                before.text = joined[0]
            else:
                self.lines.append(Line(line, self._box, is_link))

    def _join_siblings(self) -> None:
        """Join wrapped lines that each have an element of their own, as those of mail and of converted PDFs do."""
        for key, group in groupby(self.lines, _siblings):
            run = list(group)
            if key and not all(is_closed(line.text) for line in run[:-1]):
                texts = [line.text for line in run]
                joined = unwrapped(texts, by_width=False)
                if run[0].box.tag == "div" or len(joined) < len(run) - 1:
                    joined = unwrapped(texts)
                for line, text in zip(run, joined + [""] * len(run), strict=False):
                    line.text = text


def _may_be_mark(tag: str, attributes: dict[str, str | None]) -> bool:
    return tag in _MARK_TAGS or bool(_MARK_HINT.search(f"{attributes.get('class')} {attributes.get('style')}"))


def _is_menu(furniture: LexborNode) -> bool:
    """Most of a page's elements are in menus, so it pays to tell them without walking them."""
    size = len(furniture.text(strip=True))
    if size < 16:
        return True
    inner = furniture.css("a, p, h1, br, pre")
    return len(inner) > 2 and size < 40 * len(inner) and all(node.tag == "a" for node in inner)


def _is_picture(figure: LexborNode) -> bool:
    is_quotation = figure.css_first("blockquote, q") or figure.text(strip=True).startswith(("“", '"', "‘"))
    return figure.css_first("img, video, picture") is not None and not is_quotation


def _siblings(line: Line) -> tuple[Box | None, str, str] | None:
    box = line.box
    is_alone = box.end - box.start == 1 and box.tag in ("div", "p") and not line.is_link
    return (box.parent, box.tag, box.first_class) if is_alone and len(line.text) < 200 else None


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _shown(line: str) -> str:
    if not line.isascii():
        line = line.replace("\xad", "").replace("\u200b", "").replace("\ufeff", "").replace("\ufffc", "")
    if "{" in line:
        line = _spaced(_SLOT.sub(HOLE, _DIRECTIVE.sub("", line)))
    return "" if line.startswith("Lorem ipsum dolor") else without_holes(without_marks(line)).strip()


def _is_link(text: str, unlinked: str) -> bool:
    """Links that have a verb between them are a sentence, and those after a label such as "Read more:" are not."""
    if not (rest := _spaced(unlinked.replace(_BREAK, " "))):
        return True
    if len(rest) * 2 > len(_spaced(text)) or _ADDRESS.search(text):
        return False
    return not _PLAIN_WORD.search(rest) or (len(rest) < 30 and rest.endswith(":"))
