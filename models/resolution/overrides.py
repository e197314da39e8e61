"""A row of the overrides file."""

from collections.abc import Sequence
from typing import NamedTuple

#: The source and the document of what the user adds.
USER = "overrides"


class Override(NamedTuple):
    action: str
    name: str
    relation: str
    other: str
    #: The id of the only document that a `drop` or a `replace` is for.
    document: str = ""
    #: The relation that a `replace` gives.
    to: str = ""
    #: Where the row is in its file, such as "line 7". Format 1 does not remember that.
    position: str = ""


#: Rows as plain lists, so that a knowledge base can keep them as JSON.
Overrides = Sequence[Sequence[str]]


def parse_overrides(rows: Overrides) -> list[Override]:
    parsed = (Override(*row) for row in rows)
    return [row._replace(position=row.position or f"row {number}") for number, row in enumerate(parsed, 1)]
