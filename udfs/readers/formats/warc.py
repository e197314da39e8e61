"""Web archives: the pages of WARC and ARC files, and the extracted text of WET files."""

import io
import re
from collections.abc import Iterator

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from factmill.conf.settings import ReadSettings
from factmill.conf.text import decode, to_text

from ..cleaning.bodies import decoded_body
from ..cleaning.metadata import first_date
from ..cleaning.prose import HOLE, is_prose, paragraphs, unwrapped, without_holes, without_marks
from ..rows import ReadError, Row, explain, too_large
from ..streams import Stream
from .web import html_text

_PAGES = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion | WarcRecordType.revisit
_HTML = ("text/html", "application/xhtml+xml")
#: What servers also call a page or a PDF.
_VAGUE = ("text/plain", "application/octet-stream", "binary/octet-stream")
_PAGE_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)
_NOT_PAGES = ("metadata:", "dns:", "filedesc:")
#: The URL, an address, the time and the type; four more fields in version 2; and the length.
_ARC_HEADER = re.compile(r"(\S.*?) \S+ (\d{8})\d* (\S+) (?:.* )?(\d+)\s*")


def warc_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a row for each captured page, with its URL as its id."""
    return (_arc_rows if stream.head.startswith(b"filedesc://") else _warc_rows)(stream)


def _warc_rows(stream: Stream) -> Iterator[Row]:
    records = ArchiveIterator(stream.raw, parse_http=False, stream_detect=False)
    for number, record in enumerate(records, 1):
        url = (record.headers.get("WARC-Target-URI") or "").strip("<>") or None
        row = Row(id=url, url=url, date=first_date([record.headers.get("WARC-Date")]), position=f"record {number}")
        if record.content_length > stream.limit:
            yield row._replace(outcome="rejected", reason=too_large(stream.limit))
            continue
        content = record.reader.read()
        if len(content) < record.content_length:
            raise EOFError
        yield from _capture(record, content, row, stream.limit)


def _arc_rows(stream: Stream) -> Iterator[Row]:
    file = io.BufferedReader(stream.raw)
    for number, line in enumerate(filter(bytes.strip, iter(lambda: file.readline(1 << 14), b"")), 1):
        if not (header := _ARC_HEADER.fullmatch(to_text(line))):
            raise ReadError("damaged: a record of an ARC file has no header") if line.endswith(b"\n") else EOFError
        url, day, kind, size = *header.group(1, 2, 3), int(header[4])
        row = Row(id=url, url=url, date=first_date([day]), position=f"record {number}")
        if size > stream.limit:
            while size and (block := file.read(min(size, 1 << 20))):
                size -= len(block)
            yield row._replace(outcome="rejected", reason=too_large(stream.limit))
            continue
        if len(content := file.read(size)) < size:
            raise EOFError
        record = WarcRecord()
        record.init_headers(WarcRecordType.response)
        record.headers["Content-Type"] = kind
        if content.startswith(b"HTTP/"):
            record.is_http = True
        yield from _capture(record, content, row, stream.limit)


def _capture(record: WarcRecord, content: bytes, row: Row, limit: int) -> Iterator[Row]:
    if record.record_type & _PAGES and not (row.id or "").startswith(_NOT_PAGES):
        record.set_bytes_content(content)  # Cut loose from the file, a page that fails to decode harms no other.
        try:
            row = _page(record, row, limit)
        except Exception as error:
            row = row._replace(outcome="rejected", reason=explain(error))
        yield row


def _page(record: WarcRecord, row: Row, limit: int) -> Row:
    """A page that may still be there is `rejected`, since `--prune` keeps those and removes the `skipped`."""
    if record.record_type == WarcRecordType.revisit:
        return row._replace(outcome="rejected", reason="a revisit, whose content is in an earlier capture")
    kind, charset, encodings, length = record.headers.get("Content-Type") or "", None, "", ""
    if record.is_http:
        record.parse_http(auto_decode="none")
        kind, charset, headers = record.http_content_type or "text/html", record.http_charset, record.http_headers
        status = headers.status_code or 0
        if status in (0, 206, 304, 408, 429) or status >= 500:
            return row._replace(outcome="rejected", reason=f"the server did not send the page (HTTP {status})")
        if status != 200:
            return row._replace(outcome="skipped", reason=f"not a page (HTTP {status})")
        encodings = f"{headers.get('Transfer-Encoding', '')} {headers.get('Content-Encoding', '')}".lower()
        length = headers.get("Content-Length") or ""
    kind = kind.partition(";")[0].strip().lower()
    not_a_page = row._replace(outcome="skipped", reason=f"not a page ({kind})")
    if kind not in (*_HTML, *_VAGUE, "application/pdf") or (row.id or "").endswith("/robots.txt"):
        return not_a_page
    data, is_whole = decoded_body(record.reader.read(), encodings, limit)
    if data.startswith(b"%PDF-"):
        kind = "application/pdf"
    elif _PAGE_START.match(data) and record.record_type != WarcRecordType.conversion:
        kind = "text/html"
    elif kind.endswith("octet-stream"):
        return not_a_page
    if kind == "application/pdf":
        from .pdf import pdf_document

        return pdf_document(data, row, limit)[0]
    if "gzip" in encodings and data and (b"<" not in data if kind in _HTML else decode(data[:1024]) is None):
        raise ReadError("damaged: the body is neither gzip nor a page")
    is_short = length.isdecimal() and len(data) < int(length) and not encodings.strip()
    if is_short or not is_whole or "WARC-Truncated" in record.headers or "WARC-Segment-Number" in record.headers:
        text = _cut_text(data, charset, kind in _HTML)
        row = row._replace(reason="the archive holds only its beginning")
    else:
        text = html_text(data, charset)
    if kind in _HTML:
        return row._replace(text=text, outcome="html")
    if record.record_type == WarcRecordType.conversion:
        return _extracted(row, text)
    whole, gap, last = text.rpartition("\n\n")
    return row._replace(text=whole + gap + without_holes(last))


def _cut_text(data: bytes, charset: str | None, is_html: bool) -> str:
    """Return the text of a body that may stop within a character or a tag, with a `HOLE` where it stops."""
    data = data.rstrip(bytes(range(128, 256)))
    return html_text(re.sub(rb"<[^<>]*\Z", b"", data) if is_html else data, charset) + HOLE


def _extracted(row: Row, text: str) -> Row:
    """Common Crawl puts the title first, and keeps every menu entry as a line."""
    lines = text.splitlines() or [""]
    title = "" if is_prose(lines[0], 20) and lines[0].endswith(".") else lines.pop(0).strip()
    whole = (without_holes(without_marks(line)) for line in unwrapped(lines, by_width=False))
    return row._replace(title=title.rstrip(HOLE), text=paragraphs(line for line in whole if is_prose(line, 12)))
