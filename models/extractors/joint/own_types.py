"""The types that a user's schema adds, such as "drug".

An entity has one beside its built-in type, which the other relations, pronouns and qualifiers go on using.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from .reading import softmax

_Entity = TypeVar("_Entity", bound=Hashable)


def voted_types(votes: Iterable[tuple[_Entity, np.ndarray]], types: Sequence[str]) -> dict[_Entity, str]:
    """Return the type of each entity that more likely has one than not.

    A vote is an entity and one name's logits for `types`, against a logit of 0 for having none of them.
    """
    chances: dict[_Entity, np.ndarray] = {}
    for entity, logits in votes if types else ():
        chances[entity] = chances.get(entity, 0) + softmax(np.append(logits, 0.0))
    return {entity: types[int(each[:-1].argmax())] for entity, each in chances.items() if each[:-1].sum() > each[-1]}
