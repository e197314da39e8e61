"""The status and the qualifiers of the facts that pass in one window."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from factmill.conf.schema import QUALIFIER_TYPES, TYPES, Relation

from .labels import Scores
from .reading import Candidate, sigmoid, softmax

_VALUE_TYPES = np.array([TYPES.index(type) for type in QUALIFIER_TYPES.values()])
#: The probabilities from which a value and `former` are given. A wrong `former` hides a fact that holds.
_LIKELY, _LIKELY_FORMER = 0.4, 0.55


class Detail(NamedTuple):
    #: An index into `STATUSES`, and its probability.
    status: int
    certainty: float
    former: bool = False
    #: Each other qualifier's key, with the mention that is its value.
    values: tuple[tuple[str, int], ...] = ()


def read_details(
    scores: Scores, facts: Sequence[Candidate], relations: Sequence[Relation], usable: np.ndarray
) -> list[Detail]:
    """Return each fact's details. `usable` says which mentions may be a qualifier's value."""
    if not facts:
        return []
    heads, kinds, tails = np.array([fact[:3] for fact in facts]).T
    by_pair = scores.status[heads, tails]
    if scores.detail is None:
        return [Detail(status, 1.0) for status in by_pair.argmax(-1).tolist()]

    fits = (scores.types.argmax(-1)[:, None] == _VALUE_TYPES) & usable[:, None]
    # The first mention is always among them, so that there is one.
    thirds = np.union1d(np.flatnonzero(fits.any(-1)), [0])
    details = scores.detail(heads, kinds, tails, thirds)
    statuses = softmax(by_pair + details.status)
    odds = np.exp(details.values.clip(max=30)) * fits[thirds]
    chances = odds / (1 + odds.sum(1, keepdims=True))
    best, is_likely = thirds[chances.argmax(1)].tolist(), (chances.max(1) > _LIKELY).tolist()
    is_former = (sigmoid(details.former) > _LIKELY_FORMER).tolist()

    read = []
    for row, status in enumerate(statuses.argmax(-1).tolist()):
        allowed = relations[facts[row].relation].qualifiers
        found = zip(QUALIFIER_TYPES, best[row], is_likely[row], strict=True)
        values = tuple((key, mention) for key, mention, likely in found if likely and key in allowed)
        read.append(Detail(status, statuses.item(row, status), is_former[row] and "former" in allowed, values))
    return read
