"""From files to rows, in two steps: `split` goes through a file once, and `finish` cleans a row on any core."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pkgutil import resolve_name

from factmill.conf.errors import UsageError
from factmill.conf.settings import ReadSettings
from factmill.conf.text import to_text

from .cleaning.language import foreign_language
from .detection import find_format
from .formats.records import delimited_rows, delta_rows, is_table
from .inputs import InputFile, is_url, list_local
from .rows import MB, ReadError, Row, explain, too_large
from .streams import Stream, local_blocks

# These are named, not imported, so that a run loads only the libraries of the formats that it meets.
_READERS = {
    "json": "formats.records:json_rows",
    "delimited": "formats.records:delimited_rows",
    "parquet": "formats.records:parquet_rows",
    "html": "formats.web:html_rows",
    "markdown": "formats.web:markdown_rows",
    "warc": "formats.warc:warc_rows",
    "mediawiki": "formats.wiki:mediawiki_rows",
    "wikiextractor": "formats.wiki:wikiextractor_rows",
    "pdf": "formats.office:pdf_rows",
    "word": "formats.office:word_rows",
}
_CLEANERS = {"html": "formats.web:clean_html", "wikitext": "cleaning.wikitext:clean_wikitext"}


def read_inputs(inputs: Sequence[str], settings: ReadSettings) -> Iterator[Row]:
    """Return the rows of local files, folders and globs, and of standard input for "-", without Spark."""
    files = []
    for typed in map(str, inputs):
        if is_url(typed):
            raise UsageError("A URL can only be read with Spark. Use `factmill extract`, or copy the file here.")
        files += [InputFile("-", "-", "-")] if typed == "-" else list_local(typed)[1]
    return (finish(row, settings) for file in dict.fromkeys(files) for row in split(file, settings))


def split(file: InputFile, settings: ReadSettings, blocks: Iterator[bytes] | None = None) -> Iterator[Row]:
    """Yield the unfinished rows of a local file, or of one whose bytes are `blocks`. No input makes this raise."""
    position = None
    try:
        for row in _rows(file, settings, blocks):
            position = row.position
            yield located(row, file)
    except Exception as error:  # Each library has its own, and none of them may cost another file.
        yield located(Row(position=position and f"after {position}", outcome="unreadable", reason=explain(error)), file)


def located(row: Row, file: InputFile) -> Row:
    """Return a row with its source and file, and with text that Arrow can hold."""
    return Row(*map(_valid, (file.source, *row[1:4], file.path, *row[5:])))  # type: ignore[arg-type]


def finish(row: Row, settings: ReadSettings) -> Row:
    """Return a row from `split` as a document of English prose with an id, or with the reason why it is not one."""
    if row.outcome in _CLEANERS:
        try:
            row = _function(_CLEANERS[row.outcome])(row)
        except Exception as error:
            return _refused(row, explain(error))
    if row.outcome != "text":
        return row
    text, limit = row.text or "", settings.max_document_mb * MB
    if len(text) > limit // 4 and len(text.encode()) > limit:
        return _refused(row, too_large(limit, "max_document_mb"))
    if not text or text.isspace():
        return row._replace(text=None, outcome="skipped", reason="no text")
    name = row.id or hashlib.blake2b(f"{row.title}\0{text}".encode(), digest_size=12).hexdigest()
    if settings.english_only and (language := foreign_language(text)):
        return row._replace(id=name, text=None, outcome="skipped", reason=f"not English ({language})")
    return row._replace(id=name, outcome="document")


def _rows(file: InputFile, settings: ReadSettings, blocks: Iterator[bytes] | None) -> Iterable[Row]:
    if file.delta:
        return delta_rows(file.path, settings)
    path = None if blocks else file.path
    stream = Stream(file.name, blocks or local_blocks(file.path), settings.max_record_mb * MB, path)
    kind = find_format(stream)
    # An empty dump is a failed export, unlike an emptied note or one of the empty parts that Spark writes.
    is_note = stream.suffix == ".txt" or kind in ("markdown", "html", "code")
    if not stream.head and not is_note and not file.name.rpartition("/")[2].startswith("part-"):
        raise ReadError("the file is empty")
    if kind in _READERS:
        return _function(_READERS[kind])(stream, settings)
    if kind == "code":
        return [Row(id=file.name, outcome="skipped", reason=f"not prose (a {stream.suffix} file)")]
    if is_table(stream, settings):
        return delimited_rows(stream, settings)
    return [Row(id=file.name, text=to_text(stream.read(settings.max_document_mb * MB, "max_document_mb")))]


def _function(name: str) -> Callable:
    return resolve_name(f"{__package__}.{name}")


def _refused(row: Row, reason: str) -> Row:
    """A row without a position is a whole file, which then counts as unreadable."""
    return row._replace(text=None, outcome="rejected" if row.position else "unreadable", reason=reason)


def _valid(text: str | None) -> str | None:
    """Replace each lone surrogate, which JSON and file names allow, by one character, so that spans stay put."""
    if text is None or text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text
