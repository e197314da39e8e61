"""HTML and Markdown."""

import re
from collections.abc import Iterator
from html import unescape

from resiliparse.parse.encoding import map_encoding_to_html5
from selectolax.lexbor import LexborHTMLParser

from factmill.conf.settings import ReadSettings
from factmill.conf.text import to_text

from ..cleaning.content import all_prose, main_prose, running_size
from ..cleaning.layout import Layout
from ..cleaning.metadata import front_matter, page_date_and_url, page_title
from ..cleaning.prose import most_dropped
from ..rows import Row
from ..streams import Stream

_TAG = re.compile(
    r"</(?:p|div|span|a|b|i|u|s|em|strong|li|h[1-6]|td|blockquote|pre|font|su[bp]|del|body|html|article|section)>"
    r"|<(?:br|p) ?/?>|<(?:img|p|br) [\w-]+=",
    re.I,
)
_WHOLE_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.I)
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")
#: Pandoc's footnotes, which the parser lacks: one written in place, and a raised mark.
_INLINE_NOTE = re.compile(r"\^\[(?:[^\[\]]|\[[^\[\]]*\])*\]")
_RAISED = re.compile(r"\^(?<!\[\^)([\w,*†-]{1,12})\^")


def html_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a saved page."""
    yield Row(id=stream.name, text=html_text(stream.read()), outcome="html")


def html_text(data: bytes, charset: str | None = None) -> str:
    """Decode a page. One that is saved in UTF-8 is read so, whatever it declares."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)", data[:4096], re.IGNORECASE)
    label = map_encoding_to_html5(charset or (declared[1].decode() if declared else ""))
    return to_text(data) if not label or label.startswith("utf") else to_text(data, label)


def clean_html(row: Row) -> Row:
    """Return a page's title, date and URL, and the prose of its main content."""
    tree = LexborHTMLParser(row.text or "")
    date, url = page_date_and_url(tree)
    page = Layout(tree)
    kept = main_prose(page) or main_prose(page := Layout(tree, show_hidden=True))
    if row.reason and not kept:  # It was cut short before its text, and may still have some.
        return row._replace(text=None, outcome="rejected")
    return _with_text(row._replace(title=page_title(tree), date=date or row.date, url=row.url or url), kept, page)


def clean_fragment(text: str) -> str:
    """Return the text that a field of a record shows, if it holds HTML or character references; else the field."""
    if "&" in text and not _TAG.search(text):
        text = _REFERENCE.sub(lambda found: unescape(found[0]), text)
    if "<" not in text or not _TAG.search(text):
        return text
    # Blog software and forums store paragraphs as blank lines, and add their tags later.
    page = Layout(LexborHTMLParser(text), blank_lines_count="</p>" not in text)
    kept = main_prose(page) if _WHOLE_PAGE.match(text) else all_prose(page)
    return "\n\n".join(kept or filter(None, (line.text for line in page.lines)))


def markdown_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a Markdown file without its front matter, headings, code and tables."""
    from pyromark import Options, html

    source = re.sub(r"\r\n?", "\n", to_text(stream.read()))
    title, date, url = front_matter(source)
    options = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_WIKILINKS
    options |= Options.ENABLE_YAML_STYLE_METADATA_BLOCKS | Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
    source = _RAISED.sub(r"<sup>\1</sup>", _INLINE_NOTE.sub("", source))
    tree = LexborHTMLParser(html(source, options=options | Options.ENABLE_TASKLISTS | Options.ENABLE_GFM))
    page = Layout(tree)
    yield _with_text(Row(id=stream.name, title=title or page_title(tree), date=date, url=url), all_prose(page), page)


def _with_text(row: Row, kept: list[str], page: Layout) -> Row:
    size = sum(map(len, kept))
    may_be_most = size * 2 < sum(len(line.text) for line in page.lines)
    note = most_dropped(size, running_size(page)) if may_be_most else None
    return row._replace(text="\n\n".join(kept), outcome="text", reason=row.reason or note)
