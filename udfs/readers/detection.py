"""Which format a file is in: by its first bytes, then by its name, then by its first lines."""

import re
from zipfile import BadZipFile, ZipFile

from .rows import ReadError
from .streams import Stream

_MAGIC = {b"PAR1": "parquet", b"%PDF-": "pdf", b"WARC/": "warc", b"filedesc://": "warc"}
_SUFFIXES = {
    suffix: name
    for name, suffixes in {
        "json": ".json .jsonl .ndjson .jsonlines",
        "delimited": ".csv .tsv .tab .psv",
        "markdown": ".md .markdown .mdx",
        "html": ".html .htm .xhtml",
        "mail": ".eml",
        "mbox": ".mbox .mbx",
        "code": ".css .js .mjs .svg .py .sh .java .yaml .yml .toml .ini .sql .ipynb .ttl .nt .nq",
    }.items()
    for suffix in suffixes.split()
}
_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->)*+"
_OWN_ROOTS = {"mediawiki": _PROLOGUE + r"<mediawiki[\s>]", "wikiextractor": r'\s*<doc id="[^\n]*title="'}
_OPENINGS = {
    "html": _PROLOGUE + r"<(!doctype\s+html|html|head|body|meta|title|div|p|article|h1)[\s>]",
    "json": r'\s*(\[\s*)?\{\s*"',
}
_MAIL = re.compile(r"\s*(?P<separator>From .*\n)?(?P<headers>(?:[\w-]+:.*\n(?:[ \t].*\n)*)+)")


def find_format(stream: Stream) -> str:
    """Return the name of a stream's format; "text" if nothing says otherwise."""
    if stream.piece:
        return stream.piece.format
    for magic, name in _MAGIC.items():
        if stream.head.startswith(magic):
            return name
    if stream.head.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip_format(stream)
    if stream.head[257:263] in (b"ustar\0", b"ustar "):
        return "tar"
    _refuse_binary(stream)
    if stream.suffix not in (".md", ".csv", ".tsv") and (found := _mail_format(stream)):
        return found
    if found := _opening(_OWN_ROOTS, stream) or _SUFFIXES.get(stream.suffix) or _opening(_OPENINGS, stream):
        return found
    if stream.suffix == ".xml" or stream.head_text.lstrip().startswith("<?xml"):
        raise ReadError("XML that is not a MediaWiki dump; convert it to JSON Lines")
    if stream.head.startswith(b"{\\rtf"):
        raise ReadError("RTF is not read; save it as .docx or as text")
    if stream.suffix in (".pdf", ".docx", ".xlsx", ".parquet", ".zip") and stream.head:
        raise ReadError(f"not a {stream.suffix} file, despite its name")
    return "text"


def _opening(patterns: dict[str, str], stream: Stream) -> str | None:
    return next((name for name, opening in patterns.items() if re.match(opening, stream.head_text, re.I | re.S)), None)


def _zip_format(stream: Stream) -> str:
    """Office files are zip archives too, which only their parts tell apart."""
    try:
        with ZipFile(stream.on_disk()) as archive:
            names = set(archive.namelist())
    except BadZipFile as error:
        raise ReadError("a damaged or truncated zip or Office file; copy or download it again") from error
    if any(re.fullmatch(r"word/document\d*\.xml", name) for name in names):
        return "word"
    if "xl/workbook.xml" in names:
        return "sheets"
    if names & {"[Content_Types].xml", "mimetype"}:
        raise ReadError("this kind of Office file or e-book is not read; save it as .docx, .xlsx or PDF")
    return "zip"


def _mail_format(stream: Stream) -> str | None:
    """Mail often has no extension. A memo has such headers too, but none that only a program writes."""
    found = _MAIL.match(re.sub(r"\r\n?", "\n", stream.head_text[:32768]))
    names = set(re.findall(r"(?m)^([\w-]+):", found["headers"].lower())) if found else set()
    if found and found["separator"] and len(names) > 1:
        return "mail" if stream.suffix == ".eml" else "mbox"
    is_mail = "from" in names and names & {"message-id", "mime-version", "received", "return-path", "content-type"}
    return "mail" if is_mail else None


def _refuse_binary(stream: Stream) -> None:
    if stream.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise ReadError("an old or encrypted Office file; save it as .docx, .xlsx or .eml, without a password")
    if stream.head.startswith((b"7z\xbc\xaf", b"Rar!\x1a")):
        raise ReadError("a 7z or RAR archive; unpack it, or pack it as zip or tar")
    # A damaged line does not make a table binary, so this goes by the share of control characters.
    start = stream.head_text[:4096]
    is_json = re.match(_OPENINGS["json"], start)
    if not is_json and len(re.findall(r"[\x00-\x08\x0e-\x19\ufffd]", start)) > max(1, len(start) / 25):
        raise ReadError("binary data, or UTF-16 without a byte-order mark; if it is text, save it as UTF-8")
