"""Keeping "she" from a man's name, and "he" from a woman's, where the text has a better one."""

import numpy as np

from factmill.conf.schema import TYPES
from factmill.models.resolution.lexicon import PRONOUNS, people
from factmill.models.resolution.spelling import fold

from .entities import NO_LINK

_PERSON = TYPES.index("Person")


def agreeing_links(names: list[str], types: np.ndarray, anaphor: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Cut a pronoun's links to given names of the other sex, if one of its own sex comes before it."""
    persons = np.flatnonzero((types.argmax(-1) == _PERSON) & ~anaphor).tolist()
    sexes = {person: _sex(names[person]) for person in persons}
    links = links.copy()
    for pronoun in np.flatnonzero(anaphor).tolist():
        sex = PRONOUNS.get(names[pronoun].lower())
        if sex and any(sexes[person] == sex for person in persons if person < pronoun):
            others = [person for person in persons if sexes[person] not in (sex, None)]
            links[others, pronoun] = links[pronoun, others] = NO_LINK
    return links


def _sex(name: str) -> str | None:
    """Return the sex that a full name's first word is given to, if it is given to only one."""
    given, _, rest = fold(name).partition(" ")
    fitting = [sex for sex in ("male", "female") if rest and given in people(sex)]
    return fitting[0] if len(fitting) == 1 else None
