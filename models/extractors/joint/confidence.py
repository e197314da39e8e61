"""From the network's logits to one confidence that a user can put a threshold on."""

import math
from typing import NamedTuple

#: A guess stays below this, which is the default threshold, however likely it is.
GUESS_CEILING = 0.8
_GUESS_KNEE = 0.72
_LEAST_SURE = -4.0


class Signals(NamedTuple):
    holds: float
    stated: float
    #: The log probability that both mentions have the right boundaries and entities.
    mentions: float
    #: The part of that which comes from resolving anaphors, as a probability.
    resolved: float


class Calibration(NamedTuple):
    """A logistic regression for "the fact is right", and a shift of the logit for "the text says it"."""

    holds: float = 1.0
    stated: float = 0.0
    mentions: float = 0.0
    bias: float = 0.0
    stated_bias: float = 0.0

    def confidence(self, signals: Signals) -> float:
        holds, stated, mentions = features(signals)
        right = _sigmoid(self.bias + self.holds * holds + self.stated * stated + self.mentions * mentions)
        if right <= _GUESS_KNEE:
            return right
        stated = _sigmoid(signals.stated + self.stated_bias) * signals.resolved
        # Guesses keep their order, squeezed in under the ceiling.
        guess = _GUESS_KNEE + (right - _GUESS_KNEE) * (GUESS_CEILING - 0.01 - _GUESS_KNEE) / (1 - _GUESS_KNEE)
        return min(right, max(guess, stated))

    def least_holds(self, floor: float, most_stated: float) -> float:
        """Return a logit for "it holds" below which no fact reaches the confidence `floor`."""
        chance = max(floor - 1e-4, 1e-3)
        best = self.bias + max(self.stated, 0) * max(most_stated, 0) + min(self.mentions, 0) * _LEAST_SURE
        return (math.log(chance / (1 - chance)) - best) / max(self.holds, 0.1)


def features(signals: Signals) -> tuple[float, float, float]:
    return signals.holds, max(signals.stated, 0.0), max(signals.mentions, _LEAST_SURE)


def _sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * logit)
