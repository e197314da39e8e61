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
from .formats.archives import Allowance, members
from .formats.records import delimited_rows, delta_rows, is_table
from .inputs import InputFile, is_url, list_local
from .marks import as_written
from .rows import MB, ReadError, Row, explain, too_large
from .streams import Stream, open_stream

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
    "pdf": "formats.pdf:pdf_rows",
    "word": "formats.word:word_rows",
    "sheets": "formats.sheets:sheet_rows",
    "mail": "formats.mail:mail_rows",
    "mbox": "formats.mail:mbox_rows",
}
_CLEANERS = {
    "field": "marks:clean_field",
    "html": "formats.web:clean_html",
    "wikitext": "cleaning.wikitext:clean_wikitext",
}


def read_inputs(inputs: Sequence[str], settings: ReadSettings) -> Iterator[Row]:
    """Return the rows of local files, folders and globs, and of standard input for "-", without Spark."""
    files = []
    for typed in map(str, inputs):
        if is_url(typed):
            raise UsageError("A URL can only be read with Spark. Use `factmill extract`, or copy the file here.")
        files += [InputFile("-", "-", "-")] if typed == "-" else list_local(typed)[1]
    return finish((row for file in dict.fromkeys(files) for row in split(file, settings)), settings)


def split(file: InputFile, settings: ReadSettings, blocks: Iterator[bytes] | None = None) -> Iterator[Row]:
    """Yield the unfinished rows of a local file, or of one whose bytes are `blocks`. No input makes this raise."""
    return (located(row, file) for row in _guarded(_file_rows(file, settings, blocks)))


def located(row: Row, file: InputFile) -> Row:
    """Return a row with its source and file, and with text that Arrow can hold."""
    return Row(*map(_valid, (file.source, *row[1:4], file.path, file.place(row.position), *row[6:])))  # type: ignore[arg-type]


def finish(rows: Iterable[Row], settings: ReadSettings) -> Iterator[Row]:
    """Yield each row from `split` as a document of English prose with an id, or with the reason why it is not one.

    What a reader says it left out of a document, in `reason`, becomes a further row that is counted and listed.
    """
    for row in rows:
        done = _finished(row, settings)
        if done.outcome == "document" and done.reason:
            yield done._replace(reason=None)
            yield Row(done.source, done.id, "", None, done.file, done.position, "skipped", done.reason)
        else:
            yield done


def _finished(row: Row, settings: ReadSettings) -> Row:
    if row.outcome != "text" and row.outcome not in _CLEANERS:
        return row
    # The id is made before cleaning, so that better cleaning makes no new document.
    name = row.id or hashlib.blake2b(f"{row.title}\0{row.text}".encode(), digest_size=12).hexdigest()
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
    if settings.english_only and (language := foreign_language(text)):
        return row._replace(id=name, text=None, outcome="skipped", reason=f"not English ({language})")
    return row._replace(id=name, text=as_written(text), outcome="document")


def _guarded(rows: Iterator[Row]) -> Iterator[Row]:
    """Yield a file's rows, and in place of a failure one that says from where the file is unreadable."""
    position = None
    try:
        for row in rows:
            position = row.position
            yield row
    except Exception as error:  # Each library has its own, and none of them may cost another file.
        yield Row(position=position and f"after {position}", outcome="unreadable", reason=explain(error))


def _file_rows(file: InputFile, settings: ReadSettings, blocks: Iterator[bytes] | None) -> Iterator[Row]:
    if file.delta:
        yield from delta_rows(file.path, settings)
        return
    stream = open_stream(file, blocks, settings.max_record_mb * MB)
    yield from _rows(stream, settings, Allowance(settings.max_archive_mb), 0)


def _archive_rows(
    archive: Stream, kind: str, settings: ReadSettings, allowance: Allowance, depth: int
) -> Iterator[Row]:
    """Yield the rows of an archive's files, as if it were a folder. Each position begins with the file's name."""

    def member_rows(name: str, blocks: Iterator[bytes] | None) -> Iterator[Row]:
        if blocks is None:
            yield Row(outcome="skipped", reason="a link or a device, not a file")
        else:
            yield from _rows(Stream(f"{archive.name}/{name}", blocks, archive.limit), settings, allowance, depth + 1)

    for name, blocks in members(archive, kind, allowance, depth):
        for row in _guarded(member_rows(name, blocks)):
            yield row._replace(position=f"{name}, {row.position}" if row.position else name)
        if allowance.is_spent:  # An archive inside this one has said so.
            return


def _rows(stream: Stream, settings: ReadSettings, allowance: Allowance, depth: int) -> Iterable[Row]:
    kind = find_format(stream)
    if kind in ("zip", "tar"):
        return _archive_rows(stream, kind, settings, allowance, depth)
    # An empty dump is a failed export, unlike an emptied note or one of the empty parts that Spark writes.
    is_note = stream.suffix == ".txt" or kind in ("markdown", "html", "code")
    if not stream.head and not is_note and not stream.name.rpartition("/")[2].startswith("part-"):
        raise ReadError("the file is empty")
    if kind in _READERS:
        return _function(_READERS[kind])(stream, settings)
    if kind == "code":
        return [Row(id=stream.name, outcome="skipped", reason=f"not prose (a {stream.suffix} file)")]
    if is_table(stream, settings):
        return delimited_rows(stream, settings)
    return [Row(id=stream.name, text=to_text(stream.read(settings.max_document_mb * MB, "max_document_mb")))]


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
