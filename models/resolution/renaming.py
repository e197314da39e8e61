"""The other names that a sentence gives outright: "formerly", "known as" and "née"."""

import re
from collections.abc import Iterator

from .name import Name

_WORD = r"[A-ZÀ-Þ][\w&'’-]*(?:\.(?=[ ,)]|[A-Z]))?"
_OTHER_NAME = re.compile(
    r"(?:, | \(|,? (?:is|was|which was|who is) )"
    r"(?P<cue>n[ée]e|formerly(?: called)?|(?:formerly|previously|originally|also|better|commonly) known as)"
    rf" (?:the )?[\"“]?(?P<name>{_WORD}(?:,? (?:Inc|Ltd)\.?| (?:of |and |& )?{_WORD}){{0,5}})(?=[\"”,;)]|\.?$| \(| or )"
)
#: After these, a name ends a longer phrase, and the other name may be that of the whole.
_WITHIN = re.compile(r"(?:\b(?:of|in|at|for|and)(?: the)? |[A-Z]\w+,? )$")


def may_rename(sentence: str) -> bool:
    return "formerly " in sentence or "known as " in sentence or "née " in sentence or "nee " in sentence


def other_names(sentence: str, names: list[Name]) -> Iterator[tuple[Name, str]]:
    """Yield each of these names that the sentence gives another, with that other."""
    for found in _OTHER_NAME.finditer(sentence):
        before = sentence[: found.start()]
        for name in names:
            stands_alone = before.endswith(name.text) and not _WITHIN.search(before[: -len(name.text)])
            if stands_alone and (other := _completed(name, found["cue"], found["name"])):
                yield name, other


def _completed(name: Name, cue: str, other: str) -> str:
    if cue in ("née", "nee"):
        return "" if not name.person else other if " " in other else f"{name.text.rpartition(' ')[0]} {other}".strip()
    # What a person was formerly is a title.
    return "" if cue == "formerly" and name.kind not in ("Organization", "Place", "Building") else other
