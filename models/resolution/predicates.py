"""What the predicates and the literals of a seed base mean, for all that read one."""

import re

from .values import Value, date_value

#: What `predicate_word` takes from a predicate in lower case: its vocabulary and its punctuation. Java reads it too.
NOT_WORD = "^.*[/#:](?=.*[^/#])|[^a-z0-9]"
MAIN_LABELS = ("label", "preflabel", "name")
ALIASES = ("altlabel", "hiddenlabel", "alternatename", "alias", "aliases")
LABELS = (*MAIN_LABELS, *ALIASES)
#: These give a subject's class. The last two are Wikidata's, and are relations that a text may state as well.
CLASSES = ("type", "a", "p31", "instanceof")
NOT_RELATIONS = (*LABELS, *CLASSES[:2], "comment", "description", "sameas")
#: The languages whose labels an English text may use. The first is that of a label without a tag.
ENGLISH = ("", "en", "mul")

_ZONE = r"(?:Z|[-+]\d\d:\d\d)?"
_DATE = re.compile(rf"([-+]?\d{{4,}})(?:-(\d\d)(?:-(\d\d)(?:T\d\d:\d\d(?::[\d.]+)?)?)?)?{_ZONE}")
_MONTH_DAY = re.compile(rf"(--\d\d-\d\d){_ZONE}")


def predicate_word(predicate: str) -> str:
    """Return what skos:altLabel, its IRI and "alt label" have in common."""
    return re.sub(NOT_WORD, "", predicate.lower())


def read_xsd_date(text: str) -> Value | None:
    """Return the day, month or year of a date in XSD's form. Wikidata writes 00 for a part that it does not know."""
    if found := _MONTH_DAY.fullmatch(text):
        return Value("gMonthDay", found[1])
    if not (found := _DATE.fullmatch(text)):
        return None
    month, day = (int(part or 0) or None for part in found.groups()[1:])
    return date_value(int(found[1]), month, day if month else None)
