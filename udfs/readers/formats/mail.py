"""E-mail: one document a message, without what it quotes."""

import codecs
import email
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_tz

from factmill.conf.settings import ReadSettings
from factmill.conf.text import to_text

from ..dates import iso_date
from ..rows import ReadError, Row, explain, too_large
from ..streams import Stream

_SEPARATOR = re.compile(rb"From \S+ .*\d:\d\d.*\s*|From - ?\s*")
_HEADER_LINES = r"(?:\*?(?:From|Sent|Date|To|Cc|Bcc|Subject|Reply-To|Importance):.*\n+)"
_LATER_HEADERS = (
    "Sent|Date|To|Cc|Subject|Gesendet|Datum|An|Betreff|Envoyé|À|Objet|Enviado(?: el)?|Para|Asunto|Verzonden|Aan"
    "|Inviato|A|Oggetto|Skickat|Sendt|Till?"
)
#: Where the earlier messages begin, in programs that put no ">" before them.
_EARLIER = re.compile(
    r"^[ \t]*(?:-{2,} ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original) ?-{2,}"
    rf"|(?:_{{10,}}\n+)?\*?(?:From|Von|De|Van|Da|Från|Fra) ?:(?:.{{0,300}}\s+\*?(?:{_LATER_HEADERS}) ?:){{2}}"
    r"|(?:.{1,80}\n+)?(?:.{0,80}\d:\d\d.{0,6}\n+[ \t]*)To:.*\n(?:.+\n){0,20}?[ \t]*cc:)",  # Lotus Notes
    re.IGNORECASE | re.MULTILINE,
)
_FORWARDED = r"-{2,} ?(?:Forwarded (?:message|by)|Original Message).*|Begin forwarded message:|_{10,}"
_ATTRIBUTION = re.compile(
    r"^(?:On (?=.*(?:@|\d:\d\d)).{0,200}(?:\n.{0,200})?\bwrote:"
    r"|.{0,200}\b(?:wrote|writes|schrieb|a écrit)\b.{0,80}:(?=\s*\n>))"
    r"[ \t]*$",
    re.MULTILINE,
)
_QUOTED_HTML = "blockquote[type=cite], blockquote.gmail_quote, .gmail_attr, .yahoo_quoted, .moz-cite-prefix"
#: What stands for a link's address and for a picture in the plain form of a message that was written in HTML.
_LEFT_OF_HTML = re.compile(r"(?<=\S)<(?:https?://|mailto:)[^<>\s]*>| ?\[(?:cid:|image: )[^\[\]\n]*\]")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


def mail_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a saved message, with its path as its id."""
    data = stream.read()
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = to_text(data).encode()
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    yield from _rows(email.message_from_bytes(data.lstrip()), Row(id=stream.name))


def mbox_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield a mailbox's messages, each with its Message-ID as its id."""
    for number, data in enumerate(_messages(stream), 1):
        row = Row(position=f"message {number}")
        try:
            if data is None:
                raise ReadError(too_large(stream.limit))
            message = email.message_from_bytes(data)
            rows = [*_rows(message, row._replace(id=_header(message, "Message-ID").strip("<>") or None))]
        except Exception as error:
            rows = [row._replace(outcome="rejected", reason=explain(error))]
        yield from rows


def _messages(stream: Stream) -> Iterator[bytes | None]:
    """Yield each message, or None for one that is past the limit. `mailbox` reads only files that it can seek in."""
    has_mark = stream.head.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Latin-1 passes each byte through, so that the lines may end in any way.
    file = io.TextIOWrapper(io.BufferedReader(stream.utf8() if has_mark else stream.raw), "latin-1")
    held, size = bytearray(), 0
    while line := file.readline(1 << 20).encode("latin-1"):
        if _SEPARATOR.fullmatch(line[:200]):
            if held.strip() or size > stream.limit:
                yield bytes(held) if size <= stream.limit else None
            held, size = bytearray(), 0
        elif (size := size + len(line)) <= stream.limit:
            held += line[1:] if line.startswith(b">From ") else line
    if held.strip() or size > stream.limit:
        yield bytes(held) if size <= stream.limit else None


def _rows(message: Message, row: Row) -> Iterator[Row]:
    subject = _header(message, "Subject")
    is_forward = bool(re.match(r"(?:\[.*?\] *)?fwd?:", subject, re.IGNORECASE))
    attachments: list[str] = []
    texts = (_own_words(text, is_forward) for text in _bodies(message, attachments, is_forward))
    yield row._replace(title=subject, text="\n\n".join(filter(None, texts)), date=_date(_header(message, "Date")))
    if attachments:
        reason = f"only its attachments ({', '.join(attachments):.200}); save them as files"
        yield row._replace(outcome="skipped", reason=reason)


def _date(written: str) -> str | None:
    parts = parsedate_tz(written)
    return iso_date("{}-{}-{}".format(*parts) if parts else written)


def _header(message: Message, name: str) -> str:
    """Return a header's text. The library's newer interface would take five times as long over a message."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    text = " ".join(to_text(raw.encode(errors="surrogateescape")).split())
    if "=?" in text:
        with suppress(HeaderParseError):
            parts = decode_header(text)
            return "".join(part if isinstance(part, str) else _decoded(part, charset) for part, charset in parts)
    return text


def _decoded(data: bytes, charset: str | None) -> str:
    """Mail that calls itself ASCII or Latin-1 is often UTF-8 or Windows-1252."""
    if charset and charset not in ("us-ascii", "iso-8859-1", "windows-1252", "utf-8"):
        with suppress(LookupError, ValueError):
            return data.decode(charset)
    return to_text(data)


def _bodies(part: Message, attachments: list[str], is_forward: bool) -> Iterator[str]:
    """Yield the texts that a mail program shows, and add the names of the other parts to `attachments`."""
    kind = part.get_content_type()
    inner: list[Message] = part.get_payload() if part.is_multipart() else []  # type: ignore[assignment]
    if kind == "multipart/alternative" and inner:
        yield _best(inner, attachments, is_forward)
    elif inner and (kind.startswith("multipart/") or (kind == "message/rfc822" and is_forward)):
        for each in inner:
            yield from _bodies(each, attachments, is_forward)
    elif kind in ("text/plain", "text/html") and part.get_content_disposition() != "attachment":
        data: bytes = part.get_payload(decode=True)  # type: ignore[assignment]
        text = re.sub(r"\r\n?", "\n", _decoded(data, part.get_content_charset()))
        yield _from_html(text, is_forward) if kind == "text/html" else _LEFT_OF_HTML.sub("", _unflowed(text, part))
    elif kind not in _SIGNATURES and not kind.startswith("image/"):
        attachments.append(part.get_filename() or kind)


def _best(alternatives: list[Message], attachments: list[str], is_forward: bool) -> str:
    """Return the plain form, unless it only points to the other."""
    best = ""
    for each in alternatives:
        text = "\n\n".join(_bodies(each, attachments, is_forward))
        if len(text.strip()) > 2 * len(best.strip()):
            best = text
        if len(best) > 300:
            break
    return best


def _from_html(page: str, is_forward: bool) -> str:
    from selectolax.lexbor import LexborHTMLParser

    from ..cleaning.content import all_prose
    from ..cleaning.layout import Layout
    from .web import clean_fragment

    tree = LexborHTMLParser(page)
    for quote in () if is_forward else reversed(tree.css(_QUOTED_HTML)):
        quote.decompose(recursive=False)
    whole = "\n\n".join(all_prose(Layout(tree)))
    # A page's main content lacks the short lines that show where an earlier message begins.
    return whole if _EARLIER.search(whole) else clean_fragment(tree.html or "")


def _unflowed(text: str, part: Message) -> str:
    """Join the lines that the sender's program wrapped, which end in a space."""
    if str(part.get_param("format")).lower() != "flowed":
        return text
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    return re.sub(r"(?m)^(?!>|-- $)(.*) \n(?=[^>\n])", rf"\1{joint}", text)


def _own_words(text: str, is_forward: bool) -> str:
    """Return a text without its signature and the messages that it answers. What it forwards is new, and stays."""
    if is_forward:
        text = re.sub(r"(?m)^> ?", "", text)
        text = re.sub(rf"(?mi)^[ \t]*(?:{_FORWARDED})$|^{_HEADER_LINES}{{2,}}", "\n", text)
    elif earlier := _EARLIER.search(text):
        text = text[: earlier.start()]
    if (attribution := _ATTRIBUTION.search(text)) and not re.search(r"(?m)^ *>", text[attribution.end() :]):
        text = text[: attribution.start()] if text[: attribution.start()].strip() else text
    text = re.sub(r"(?m)^ {0,3}>.*", "", _ATTRIBUTION.sub("", text))
    text = re.sub(r"(?m)^-- \n(?:.+\n?){0,12}", "", text)
    return re.sub(r"\n\s*\n", "\n\n", text).strip()
