"""Which columns hold a record's text, id and title."""

import re
from collections.abc import Sequence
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
    "description summary message",
)
_ID = "id docid documentid articleid pageid uuid guid uid identifier url uri link"
_TITLE = "title headline subject heading"


class Columns(NamedTuple):
    text: str
    id: str | None
    title: str | None


def folded(name: str) -> str:
    """Return a column's name without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def text_names(settings: ReadSettings) -> list[str]:
    """Return the names that the text column may have."""
    return [settings.text_column] if settings.text_column else " ".join(_TEXT).split()


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...], settings: ReadSettings) -> Columns:
    """Return the columns that the settings name, or else those with the usual names."""
    text = _find(names, "text", settings.text_column, _TEXT)
    if text is None:
        raise ReadError(f"no text column among {_listed(names)}; name it with --text-column")
    others = [name for name in names if name != text]
    return Columns(
        text,
        _find(names if settings.id_column else others, "id", settings.id_column, _ID.split()),
        _find(names if settings.title_column else others, "title", settings.title_column, _TITLE.split()),
    )


def _find(names: Sequence[str], role: str, given: str, usual: Sequence[str]) -> str | None:
    for group in [[given]] if given else map(str.split, usual):
        wanted = set(map(folded, group))
        matches = [name for name in names if folded(name) in wanted]
        if len(matches) > 1 and len(group) == 1 and matches.count(group[0]) == 1:
            return group[0]
        if len(matches) > 1:
            raise ReadError(
                f"the {role} could be in {' or '.join(matches)}, among {_listed(names)}; choose with --{role}-column"
            )
        if matches:
            return matches[0]
    if given:
        raise ReadError(f"no column {given} among {_listed(names)}; correct --{role}-column")
    return None


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(" ".join(name.split())[:40] for name in names[:50])
    return f"the columns {shown}{', ...' * (len(names) > 50)}" if names else "no columns"
