"""Which columns hold a record's text, id, title, date and URL."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from factmill.conf.settings import ReadSettings

from .rows import ReadError

#: The first group with a match decides. Two matches in one group of text names are ambiguous.
_TEXT = (
    "text",
    "body content contents article fulltext maintext plaintext rawtext bodytext articletext articlebody "
    "pagecontent rawcontent documenttext story",
    "document doc passage paragraph sentence abstract",
    "contenttext contenttxt contenttxten contentt bodytxt bodytxten bodyt texttxt texttxten textt",
    "contenthtml bodyhtml htmlcontent htmlbody",
    "description summary message",
    "paragraphs",
    "sentences extract html selftext",
)
#: A text under another name may be a teaser or a reply's status, beside the real thing.
_SURE = frozenset(" ".join(_TEXT[:2]).split())
_ID = "id docid documentid articleid pageid uuid guid uid identifier url uri link"
_TITLE = "title headline subject heading"
_METADATA = {
    "date": "documentdate datepublished published publishedat publishedon publisheddate publishdate datepublish "
    "publicationdate webpublicationdate pubdate date datetime datetimeutc sent posted postedat postdate created "
    "createdat createdutc datecreated createddate timestamp",
    "url": "url uri link weburl sourceurl articleurl pageurl canonicalurl permalink",
}
#: Objects beside the text that may hold its date and URL.
ABOUT = ("metadata", "meta")
#: The usual names of an object that holds the text, for a table of which only the names are known.
_HOLDERS = frozenset({"source", "fields", "data", "attributes", "payload", "properties", "record", "item", "post"})


class Columns(NamedTuple):
    text: str
    id: str | None
    title: str | None


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Return a column's name without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def text_names(settings: ReadSettings) -> list[str]:
    """Return the names that the text column may have."""
    return [settings.text_column] if settings.text_column else " ".join(_TEXT).split()


def kept_names(settings: ReadSettings) -> list[str]:
    """Return the further columns that the user keeps."""
    return [*filter(None, map(str.strip, settings.keep_columns.split(",")))]


def is_sure(name: str) -> bool:
    """Return whether a column of this name holds a whole document's text."""
    return folded(name) in _SURE


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...], settings: ReadSettings) -> Columns:
    """Return the columns that the settings name, or else those with the usual names."""
    text = find_column(names, "text", settings.text_column)
    if text is None:
        raise missing(names, "text", settings.text_column)
    others = tuple(name for name in names if name != text)
    found = []
    for role, given in ("id", settings.id_column), ("title", settings.title_column):
        found.append(find_column(names if given else others, role, given))
        if given and not found[-1]:
            raise missing(names, role, given)
    return Columns(text, *found)


@lru_cache(maxsize=1024)
def find_column(names: tuple[str, ...], role: str, given: str = "") -> str | None:
    """Return the column with the name `given`, or else the one with the most usual name for the text, id or title."""
    usual = {"text": _TEXT, "id": _ID.split(), "title": _TITLE.split()}.get(role, ())
    for group in [[given]] if given else map(str.split, usual):
        wanted = set(map(folded, group))
        matches = [name for name in names if folded(name) in wanted]
        if len(matches) > 1 and len(group) == 1 and matches.count(group[0]) == 1:
            return group[0]
        if len(matches) > 1:
            raise ReadError(
                f"the {role} could be in {' or '.join(matches)}, among {listed(names)}; choose with --{role}-column"
            )
        if matches:
            return matches[0]
    return None


@lru_cache(maxsize=1024)
def other_column(names: tuple[str, ...], role: str, text: str) -> str | None:
    """Return the column with the most usual name for the id or the title, unless that is the `text` column."""
    return find_column(tuple(name for name in names if folded(name) != folded(text)), role)


@lru_cache(maxsize=1024)
def metadata_columns(names: tuple[str, ...], role: str) -> list[str]:
    """Return the columns with a usual name for the "date" or the "url", best first."""
    return [name for usual in _METADATA[role].split() for name in names if folded(name) == usual]


def needed_columns(names: list[str], settings: ReadSettings, nested: Collection[str] | None = None) -> list[str]:
    """Return the columns worth reading from a table. `nested` are those that hold objects, if that is known."""
    every = tuple(names)
    if nested is None:
        nested = [name for name in names if folded(name) in _HOLDERS]
    text = find_column(every, "text", settings.text_column)
    paths = [settings.text_column, settings.id_column, settings.title_column, settings.date_column, settings.url_column]
    paths += kept_names(settings)
    roots = {folded(root) for path in filter(None, paths) for root in (path, path.partition(".")[0])}
    holders = [] if text and (settings.text_column or is_sure(text)) else [*nested]
    if not holders and not any("." in path for path in paths[:3]) and text not in nested:
        find_columns(every, settings)  # Refuses the table before any of it is read.
    others = tuple(name for name in names if name != text)
    usual = [text, *(find_column(others, role, given) for role, given in zip(("id", "title"), paths[1:3], strict=True))]
    wanted = {*usual, *holders, *metadata_columns(every, "date"), *metadata_columns(every, "url")}
    if not (needed := [name for name in names if name in wanted or folded(name) in {*roots, *ABOUT}]):
        raise missing(names, "text", settings.text_column)
    return needed


def missing(names: Sequence[str], role: str, given: str) -> ReadError:
    """Return the error for a column that is not there."""
    if given:
        return ReadError(f"no column {given} among {listed(names)}; correct --{role}-column")
    return ReadError(f"no {role} column among {listed(names)}; name it with --{role}-column")


def listed(names: Sequence[str]) -> str:
    """Return the names of columns for a message."""
    shown = ", ".join(" ".join(name.split())[:40] for name in names[:50])
    return f"the columns {shown}{', ...' * (len(names) > 50)}" if names else "no columns"
