"""Wikipedia as people download it: MediaWiki's XML dumps, and WikiExtractor's `<doc>` files."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from factmill.conf.settings import ReadSettings

from ..cleaning.prose import HOLE, with_whole_sentences, without_marks
from ..rows import ReadError, Row, too_large
from ..streams import Stream

_DOC = re.compile(r'\s*<doc id="([^"]*)"(.*?) title="(.*)">\s*')
#: Markup that WikiExtractor leaves behind.
_LEFTOVERS = re.compile(
    r"<ref\b[^<>]*(?<!/)>[^<>]*</ref>|\[\[(?:[^\[\]|\n]*\|)?|\]\]|__[A-Z]+__|\(\s*[,;]?\s*\)"
    r"|</?(?:ref|poem|dl|dfn|span|div|nowiki|onlyinclude|score|includeonly|noinclude|section|templatestyles|a)\b[^<>]*>"
)
#: Where it left a template or a formula, or took one out: "is formula_1", "at a height of .", " was born in".
_LOST = re.compile(
    r"\{\{[^{}\n]*\}\}|formula_\d+| (?:(?<=[.!?] ) |(?<=\n ))(?=[a-z])"
    r"| (?:of|at|in|to|by|from|about|around|approximately|over|than|is|was|the|and) (?=[,.;](?:\s|$)| [a-z])"
)
_MARKUP_LINE = re.compile(r"^\s*[|!]|\{\{|\}\}|thumb\|")


def mediawiki_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield each page's newest revision as wikitext, with the page's id."""
    parser: Any = XMLPullParser(["start", "end"])
    text, opened, number = stream.utf8(), [], 0
    stream.begin_record()
    try:
        while block := text.read(1 << 16):
            parser.feed(block)
            for event, element in parser.read_events():
                if event == "start":
                    opened.append(element)
                    continue
                opened.pop()
                if element.tag.endswith("revision"):
                    stream.begin_record()
                    for older in opened[-1].findall("{*}revision"):
                        if older is element:
                            break
                        opened[-1].remove(older)
                elif len(opened) == 1:
                    opened[0].remove(element)
                    if element.tag.endswith("page"):
                        yield _page(element, number := number + 1)
    except ParseError as error:
        raise ReadError(f"not valid XML: {error}") from error
    if opened:
        raise EOFError


def _page(page: Element, number: int) -> Row:
    text = page.findtext("{*}revision/{*}text") or ""
    row = Row(id=page.findtext("{*}id"), title=page.findtext("{*}title", ""), position=f"page {number}")
    if page.findtext("{*}ns", "0").strip() != "0" or page.findtext("{*}revision/{*}model", "wikitext") != "wikitext":
        return row._replace(outcome="skipped", reason="not an article")
    if page.find("{*}redirect") is not None or text[:20].lstrip().lower().startswith("#redirect"):
        return row._replace(outcome="skipped", reason="a redirect")
    return row._replace(text=text, outcome="wikitext")


def wikiextractor_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield each `<doc>`, without the line that repeats its title."""
    row, size = None, 0
    lines: list[str] = []
    for number, line in enumerate(stream.lines(), 1):
        if line and line.startswith("<doc ") and (opening := _DOC.fullmatch(line)):
            if row:
                yield row._replace(outcome="rejected", reason="no </doc> before the next <doc>")
            url = re.search(r' url="([^"]+)"', opening[2])
            row = Row(id=opening[1], title=unescape(opening[3]), position=f"line {number}")
            row, size, lines = row._replace(url=url[1].replace("&amp;", "&") if url else None), 0, []
        elif row is None:
            if line is None or line.strip():
                yield Row(position=f"line {number}", outcome="rejected", reason="text outside <doc> and </doc>")
        elif line and line.rstrip() == "</doc>":
            yield _article(row, lines)
            row = None
        elif line is None or (size := size + len(line)) > stream.limit:
            row, lines = row._replace(outcome="rejected", reason=too_large(stream.limit)), []
        else:
            lines.append(line)
    if row:
        raise EOFError


def _article(row: Row, lines: list[str]) -> Row:
    if row.reason:
        return row
    text = _LEFTOVERS.sub("", re.sub("</?(?i:br) ?/?>", " ", unescape("".join(lines))))
    first, _, rest = text.lstrip().partition("\n")
    text = _LOST.sub(f" {HOLE} ", without_marks(f"\n{rest if first.strip() == row.title else text}"))
    lines = [line for line in text.split("\n") if len(line) > 200 or not _MARKUP_LINE.search(line)]
    return with_whole_sentences(row, lines)
