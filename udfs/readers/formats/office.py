"""PDF and Word files."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from factmill.conf.settings import ReadSettings

from ..cleaning.prose import is_closed, is_prose, paragraphs
from ..rows import ReadError, Row, too_large
from ..streams import Stream

_FILE_NAME = re.compile(r"untitled|word document|.*\.(docx?|pdf|tex|dvi|indd|odt)", re.IGNORECASE)
_WORD_HEADING = re.compile(r"title|subtitle|heading|toc|caption|bibliography|code|sourcecode", re.IGNORECASE)
_WORD_MARKS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def pdf_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a PDF's text, and a row for each scanned page in it."""
    document, scanned = pdf_document(stream.read(), Row(id=stream.name), stream.limit)
    yield document
    yield from (Row(position=f"page {page}", outcome="skipped", reason="a page with no text layer") for page in scanned)


def pdf_document(data: bytes, row: Row, limit: int) -> tuple[Row, list[int]]:
    """Return `row` with a PDF's title and prose, and the numbers of the pages that are only pictures."""
    import pypdfium2 as pdfium

    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise ReadError("a PDF with a password; save it without one" if locked else "a damaged PDF") from error
    pages, scanned, size = [], [], 0
    with pdf:
        title = pdf.get_metadata_value("Title").strip()
        for number, page in enumerate(pdf, 1):
            text = page.get_textpage().get_text_range()
            if (size := size + len(text)) > limit:
                raise ReadError(too_large(limit))
            # PDFium marks a hyphen at a line's end, and has already joined the two lines.
            pages.append([*filter(None, map(str.strip, re.sub("[\x02\ufffe\xad]", "", text).splitlines()))])
            if not pages[-1] and any(page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            page.close()
    if not any(pages):
        raise ReadError("a scanned PDF, with no text layer; run OCR on it first")
    kept = [paragraph for paragraph in _reflowed(_without_margins(pages)) if is_prose(paragraph, 5)]
    return row._replace(title="" if _FILE_NAME.fullmatch(title) else title, text=paragraphs(kept)), scanned


def _without_margins(pages: list[list[str]]) -> list[str]:
    """Return all lines but page numbers, and the headers and footers that most pages repeat."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    edges = Counter(form for lines in pages for form in {*map(shape, lines[:2] + lines[-2:])})

    def is_margin(line: str) -> bool:
        repeated = edges[shape(line)] > max(1, len(pages) / 3) and not is_closed(line)
        return repeated or bool(re.fullmatch(r"(page )?[-– ]*\d{1,4}( ?(of|/) ?\d+)?[-– ]*", line, re.IGNORECASE))

    return [line for lines in pages for at, line in enumerate(lines) if 1 < at < len(lines) - 2 or not is_margin(line)]


def _reflowed(lines: list[str]) -> Iterator[str]:
    """Join lines into paragraphs, which end at a line that stops well short of the usual width."""
    widths = sorted(map(len, lines)) or [0]
    full = 0.75 * widths[len(widths) * 3 // 4]
    held: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        held.append(line)
        if not following or (len(line) < full and not following[0].islower()):
            yield " ".join(held)
            held = []


def word_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a .docx file's paragraphs, with tracked changes accepted and without its tables and headings."""
    from lxml import etree

    with ZipFile(io.BytesIO(stream.read())) as archive:

        def part(pattern: str) -> Any:
            found = next((entry for entry in archive.infolist() if re.fullmatch(pattern, entry.filename)), None)
            if found and found.file_size > stream.limit:
                raise ReadError(too_large(stream.limit))
            return found and etree.fromstring(archive.read(found), etree.XMLParser(resolve_entities=False))

        body, properties = part(r"word/document\d*\.xml"), part(r"docProps/core\.xml")
    if body is None:
        raise ReadError("an archive that is not a Word document; unpack it")
    etree.strip_elements(body, *(f"{{*}}{tag}" for tag in ("tbl", "del", "moveFrom", "drawing", "pict", "tabs")))
    titles, lines = [], []
    for paragraph in body.iter("{*}p"):
        runs = paragraph.iter("{*}t", *(f"{{*}}{mark}" for mark in _WORD_MARKS))
        text = "".join(run.text or _WORD_MARKS.get(run.tag.rpartition("}")[2], "") for run in runs)
        style = "".join(value for node in paragraph.iterfind("{*}pPr/{*}pStyle") for value in node.values())
        if not _WORD_HEADING.match(style):
            lines.append(text)
        elif style.lower() in ("title", "heading1") and not any(lines):
            titles.append(text.strip())
    titles.append("" if properties is None else properties.findtext("{*}title", "").strip())
    title = next(filter(None, titles), "")
    yield Row(id=stream.name, title="" if _FILE_NAME.fullmatch(title) else title, text=paragraphs(lines))
