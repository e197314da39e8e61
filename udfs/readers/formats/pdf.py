"""PDF files."""

import re
from collections.abc import Iterator

from factmill.conf.settings import ReadSettings

from ..cleaning.prose import most_dropped, paragraphs, without_marks
from ..rows import ReadError, Row, stated_title, too_large
from ..streams import Stream
from .pdf_drawing import has_picture
from .pdf_flow import prose_of
from .pdf_lines import page_lines

_UNKNOWN = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff]")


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
        title = pdf.get_metadata_value("Title")
        for number, page in enumerate(pdf, 1):
            pages.append(page_lines(page, number))
            if (size := size + sum(len(line.text) for line in pages[-1])) > limit:
                raise ReadError(too_large(limit))
            if not pages[-1] and has_picture(page):
                scanned.append(number)
            page.close()
    if not any(pages):
        raise ReadError("a scanned PDF, with no text layer; run OCR on it first")
    if sum(len(_UNKNOWN.findall(line.text)) for lines in pages for line in lines) * 4 > size:
        raise ReadError("a PDF whose fonts do not say which letters they draw; run OCR on it first")
    text = paragraphs(without_marks(_UNKNOWN.sub("", paragraph)) for paragraph in prose_of(pages))
    return row._replace(title=stated_title(title), text=text, reason=most_dropped(len(text), size)), scanned
