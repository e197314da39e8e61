"""Which format a file is in: by its first bytes, then by its name, then by its first lines."""

import re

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


def find_format(stream: Stream) -> str:
    """Return the name of a stream's format; "text" if nothing says otherwise."""
    for magic, name in _MAGIC.items():
        if stream.head.startswith(magic):
            return name
    if stream.head.startswith(b"PK\3\4") and (stream.suffix in (".docx", ".docm") or b"word/" in stream.head):
        return "word"
    _refuse_binary(stream)
    if found := _opening(_OWN_ROOTS, stream) or _SUFFIXES.get(stream.suffix) or _opening(_OPENINGS, stream):
        return found
    if stream.suffix == ".xml" or stream.head_text.lstrip().startswith("<?xml"):
        raise ReadError("XML that is not a MediaWiki dump; convert it to JSON Lines")
    if stream.head.startswith(b"{\\rtf"):
        raise ReadError("RTF is not read; save it as .docx or as text")
    if stream.suffix in (".pdf", ".docx", ".parquet") and stream.head:
        raise ReadError(f"not a {stream.suffix} file, despite its name")
    return "text"


def _opening(patterns: dict[str, str], stream: Stream) -> str | None:
    return next((name for name, opening in patterns.items() if re.match(opening, stream.head_text, re.I | re.S)), None)


def _refuse_binary(stream: Stream) -> None:
    if stream.suffix in (".xlsx", ".xls", ".ods"):
        raise ReadError("a spreadsheet is not read; save it as CSV")
    if stream.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise ReadError("an old or encrypted Office file; save it as .docx, without a password")
    if stream.head.startswith(b"PK\3\4") or stream.head[257:262] == b"ustar":
        raise ReadError("an archive of files; unpack it")
    # A damaged line does not make a table binary, so this goes by the share of control characters.
    start = stream.head_text[:4096]
    is_json = re.match(_OPENINGS["json"], start)
    if not is_json and len(re.findall(r"[\x00-\x08\x0e-\x19\ufffd]", start)) > max(1, len(start) / 25):
        raise ReadError("binary data, or UTF-16 without a byte-order mark; if it is text, save it as UTF-8")
