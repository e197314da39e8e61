"""Which mentions of an entity are names of it."""

from functools import lru_cache

from .acronyms import abbreviates
from .lexicon import listed
from .name import Name, Shape, read_name
from .people import drops_middle_names
from .roles import Role
from .spelling import words


@lru_cache(1 << 14)
def read_alias(text: str, type: str, mention: str) -> Name | None:
    """Read a mention of the name `text`. "She", "the company" and "her father" are no names, and give None."""
    alias = read_name(mention, type or None, Role())
    mention = alias.text
    parts = words(mention)
    if alias.acronym or alias.shape == Shape.COUNTRY or parts == words(text):
        return alias
    generic = listed("generic_words")
    has_article = parts[:1] == ["the"]
    written = mention.split()[has_article:]
    if not parts or not written or parts[0] in generic or generic.issuperset(parts[has_article:]):
        return None
    if mention.upper() == mention.lower():  # A script without capitals shows a name only by its letters.
        return alias if mention in text else None
    if written[-1].islower() or (has_article and written[0].islower()):
        return None
    is_description = mention.startswith("the ") and len(written) == 1  # the Admiral
    return None if is_description and parts[-1] not in words(text) else alias


def is_short_form(alias: Name, name: Name) -> bool:
    """Return whether an alias is a short form that may stand for the name in other documents too."""
    if alias.acronym and alias.shape == Shape.FULL:
        return abbreviates(alias.acronym, name.text)
    if alias.person and name.person:
        return alias.shape == Shape.FULL and drops_middle_names(alias.person, name.person)
    return alias.key in (name.stem, name.lead)
