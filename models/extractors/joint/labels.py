"""What the network's outputs mean."""

from collections.abc import Callable
from typing import Any, NamedTuple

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
    #: Reads the details of some of these facts. A format 1 model has none to give.
    detail: "Detailer | None" = None
    #: M × the schema's own types. The network gives them as further columns of `types`.
    own_types: np.ndarray = np.zeros((0, 0))


#: The relator's outputs, in order.
RELATOR_OUTPUTS = ("types", "links", "holds", "stated", "status", "pairs")


class Details(NamedTuple):
    """Logits for F facts, and for the C mentions that may qualify them."""

    #: F × statuses, to be added to those of the fact's pair of mentions.
    status: np.ndarray
    #: F.
    former: np.ndarray
    #: F × C × `QUALIFIER_TYPES`: this mention is the value, against a logit of 0 for there being none.
    values: np.ndarray


#: Takes each fact's head mention, relation and tail mention, and then the mentions that may qualify them.
Detailer = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], Details]
DETAILER_INPUTS = ("forward", "backward", "relations", "from_head", "from_tail")


def detailer_inputs(pairs: Any, heads: Any, relations: Any, tails: Any, thirds: Any) -> tuple:
    """Pick `DETAILER_INPUTS` out of one window's pair vectors, as arrays or as tensors."""
    from_head, from_tail = pairs[heads[:, None], thirds], pairs[tails[:, None], thirds]
    return pairs[heads, tails], pairs[tails, heads], relations, from_head, from_tail
