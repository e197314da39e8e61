"""An evidence record, as the rules for names read it."""

from typing import NamedTuple

from .name import Name

#: A record below this confidence is doubtful, and its names may be badly cut: they give way to those of the others.
LIKELY = 0.5


class Record(NamedTuple):
    head: Name
    tail: Name
    #: As `Relations.key` gives it.
    relation: str
    head_mention: str | None
    tail_mention: str | None
    sentence: str | None
    confidence: float
    status: str = "asserted"
