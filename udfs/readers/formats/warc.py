"""Web archives: the pages of WARC files, and the extracted text of WET files."""

from collections.abc import Iterator

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from factmill.conf.settings import ReadSettings
from factmill.conf.text import to_text

from ..cleaning.prose import is_prose, paragraphs
from ..rows import ReadError, Row, explain, too_large
from ..streams import Stream
from .web import html_text

_PAGES = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion
_HTML = ("text/html", "application/xhtml+xml")


def warc_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a row for each captured page, with its URL as its id."""
    records = ArchiveIterator(stream.raw, parse_http=False, stream_detect=False)
    for number, record in enumerate(records, 1):
        url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
        row = Row(id=url or None, position=f"record {number}")
        if record.content_length > stream.limit:
            yield row._replace(outcome="rejected", reason=too_large(stream.limit))
            continue
        content = record.reader.read()
        if len(content) < record.content_length:
            raise EOFError
        if record.record_type == WarcRecordType.revisit:
            yield row._replace(outcome="skipped", reason="a revisit with no content")
        elif record.record_type & _PAGES and not url.startswith(("metadata:", "dns:")):
            record.set_bytes_content(content)  # Cut loose from the file, a page that fails to decode harms no other.
            try:
                row = _page(record, row, stream)
            except Exception as error:
                row = row._replace(outcome="rejected", reason=explain(error))
            yield row


def _page(record: WarcRecord, row: Row, stream: Stream) -> Row:
    kind, charset = record.headers.get("Content-Type") or "", None
    if record.is_http:
        record.parse_http(auto_decode="all")
        kind, charset = record.http_content_type or "text/html", record.http_charset
        if (status := record.http_headers.status_code) != 200:
            return row._replace(outcome="skipped", reason=f"not a page (HTTP {status})")
    kind = kind.partition(";")[0].strip().lower()
    if kind not in (*_HTML, "text/plain", "application/pdf") or (row.id or "").endswith("/robots.txt"):
        return row._replace(outcome="skipped", reason=f"not a page ({kind})")
    data = record.reader.read(stream.limit + 1)
    if len(data) > stream.limit:
        raise ReadError(too_large(stream.limit))
    if kind == "application/pdf":
        from .office import pdf_document

        return pdf_document(data, row, stream.limit)[0]
    if kind in _HTML:
        return row._replace(text=html_text(data, charset), outcome="html")
    if record.record_type != WarcRecordType.conversion:
        return row._replace(text=to_text(data))
    # Common Crawl puts the title first, and keeps every menu entry as a line.
    lines = to_text(data).splitlines() or [""]
    title = "" if is_prose(lines[0], 20) and lines[0].endswith(".") else lines.pop(0).strip()
    return row._replace(title=title, text=paragraphs(line for line in lines if is_prose(line.strip(), 20)))
