"""What the network's outputs mean."""

from typing import NamedTuple

import numpy as np

#: A token is outside every mention, or begins or continues a name, or an anaphor ("she", "the company").
OUTSIDE, BEGIN_NAME, IN_NAME, BEGIN_ANAPHOR, IN_ANAPHOR = range(5)
TAGS = 5


class Scores(NamedTuple):
    """Logits for the M mentions of one window."""

    #: M × types.
    types: np.ndarray
    #: M × M: the two mentions name one entity.
    links: np.ndarray
    #: M × M × relations: the relation holds between their entities, if only by a reader's guess.
    holds: np.ndarray
    #: M × M × relations: the text at these two mentions says so.
    stated: np.ndarray
    #: M × M × statuses.
    status: np.ndarray
