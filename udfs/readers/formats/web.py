"""HTML and Markdown."""

import re
from collections.abc import Callable, Iterator
from html import unescape

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import map_encoding_to_html5
from selectolax.lexbor import LexborHTMLParser, LexborNode

from factmill.conf.settings import ReadSettings
from factmill.conf.text import to_text

from ..cleaning.prose import is_closed, is_prose, paragraphs, unwrapped, without_marks
from ..rows import Row
from ..streams import Stream

_NOT_PROSE = (
    "script, style, h1, h2, h3, h4, h5, h6, nav, button, figure, figcaption, math, svg, del, template, "
    "[role=navigation], [role=note], [role=doc-endnotes], [role=doc-bibliography], "
    "sup:has(a), .footnote-definition, .footnotes, "
    # MediaWiki's names, which many other sites use too.
    ".references, .reflist, .refbegin, .citation, .hatnote, .thumb, .gallery, .navbox, .infobox, .noprint, .toc, "
    ".printfooter, .catlinks, .mw-jump, .mw-jump-link, .IPA, #siteSub, #coordinates"
)
_TAG = re.compile(
    r"</(?:p|div|span|a|b|i|u|s|em|strong|li|h[1-6]|td|blockquote|pre|font|su[bp]|del|body|html|article|section)>"
    r"|<(?:br|p) ?/?>|<(?:img|p|br) [\w-]+=",
    re.I,
)
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")


def html_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a saved page."""
    yield Row(id=stream.name, text=html_text(stream.read()), outcome="html")


def html_text(data: bytes, charset: str | None = None) -> str:
    """Decode a page. One that is saved in UTF-8 is read so, whatever it declares."""
    declared = re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)", data[:4096], re.IGNORECASE)
    label = map_encoding_to_html5(charset or (declared[1].decode() if declared else ""))
    return to_text(data) if not label or label.startswith("utf") else to_text(data, label)


def clean_html(row: Row) -> Row:
    """Return a page's title and the prose of its main content."""
    tree = LexborHTMLParser(row.text or "")
    title = _title(tree)
    _remove(tree, f"{_NOT_PROSE}, pre:has(code), .highlight")
    _remove(tree, "table", _is_data)
    _remove(tree, "li:has(a), p:has(a), dd:has(a), td:has(a)", _is_links)
    marked = {*map(_text, tree.css("p"))}
    for main_content in (True, False):  # The guess at the main content leaves nothing of some pages.
        lines = unwrapped(_lines(tree, main_content))
        if kept := [line for line in lines if is_prose(line, 3 if line in marked else 8)]:
            break
        _remove(tree, "header, footer, aside")
    return row._replace(title=title, text=paragraphs(kept), outcome="text")


def clean_fragment(text: str) -> str:
    """Return the text that a field of a record shows, if it holds HTML or character references; else the field."""
    if "&" in text and not _TAG.search(text):
        text = _REFERENCE.sub(lambda found: unescape(found[0]), text)
    if "<" not in text or not _TAG.search(text):
        return text
    tree = LexborHTMLParser(text)
    _remove(tree, _NOT_PROSE)
    return without_marks(paragraphs(_lines(tree, main_content=False)))


def markdown_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a Markdown file without its front matter, headings, code and tables."""
    from pyromark import Options, html

    source = re.sub(r"\r\n?", "\n", to_text(stream.read()))
    options = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_WIKILINKS
    options |= Options.ENABLE_YAML_STYLE_METADATA_BLOCKS | Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
    tree = LexborHTMLParser(html(source, options=options | Options.ENABLE_TASKLISTS | Options.ENABLE_GFM))
    front = re.match(r"""(?:---|\+\+\+)\s*\n(?:(?!---|\+\+\+).*\n)*?title *[:=] *["']?(.*?)["']?\s*\n""", source)
    title = front[1] if front else _title(tree)
    _remove(tree, f"{_NOT_PROSE}, pre, table")
    yield Row(id=stream.name, title=title, text=paragraphs(_lines(tree, main_content=False)))


def _lines(tree: LexborHTMLParser, main_content: bool) -> list[str]:
    # Resiliparse has a tree of its own, but walking that from Python takes quadratic time.
    page = tree.html or ""
    text = extract_plain_text(page, main_content=main_content, list_bullets=False, alt_texts=False, comments=False)
    return [" ".join(line.split()) for line in text.replace("\xad", "").split("\n")]


def _text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _title(tree: LexborHTMLParser) -> str:
    """Return the headline. A page's own title usually adds the site's name to it, and a logo may be a heading."""
    named = next(map(_text, tree.css("title:not(svg *)")), "")
    headings = [*filter(None, map(_text, tree.css("h1")))]
    headline = max(filter(named.startswith, headings), key=len, default="")
    return headline or re.split(" [|·»] ", named)[0] or next(iter(headings), "")


def _remove(tree: LexborHTMLParser, selector: str, test: Callable[[LexborNode], bool] = bool) -> None:
    """Take out the matching elements that pass `test`, inner ones first."""
    for element in reversed(tree.css(f"body :is({selector})")):
        if test(element):
            element.decompose(recursive=False)


def _is_data(table: LexborNode) -> bool:
    """A table that has no heading cell and is mostly sentences is the layout of a page."""
    if table.css_first("th, caption"):
        return True
    cells = [*map(_text, table.css("td"))]
    sentences = sum(len(cell) for cell in cells if len(cell) > 200 or (is_closed(cell) and is_prose(cell, 8)))
    return sentences * 2 <= sum(map(len, cells))


def _is_links(item: LexborNode) -> bool:
    """Return whether an element is little more than its links, as a menu entry is."""
    text = _text(item)
    linked = sum(len(_text(link)) for link in item.css("a[href]"))
    return linked > len(text) * (0.95 if is_closed(text) else 0.7) and not item.css_first("p:not(:has(a))")
