"""From the network's logits to one confidence that a user can put a threshold on."""

import math
from collections.abc import Sequence
from operator import attrgetter, mul
from typing import NamedTuple

#: In a model that guesses, a guess stays below this, which is its threshold, however likely it is.
GUESS_CEILING = 0.8
_GUESS_KNEE = 0.72
_LEAST_SURE = -4.0
_WEIGHTS = ("holds", "stated", "unstated", "mentions", "status", "bias")


class Signals(NamedTuple):
    holds: float
    stated: float
    #: The log probability that both mentions have the right boundaries and entities.
    mentions: float
    #: The part of that which comes from resolving anaphors, as a probability.
    resolved: float
    #: The log probability of the status that is given.
    status: float = 0.0


class Calibration(NamedTuple):
    """A logistic regression for "the fact is right", and a shift of the logit for "the text says it"."""

    holds: float = 1.0
    stated: float = 0.0
    mentions: float = 0.0
    bias: float = 0.0
    stated_bias: float = 0.0
    status: float = 0.0
    #: The weight of `stated` where that is below 0.
    unstated: float = 0.0
    #: It learnt facts that their text does not state. Otherwise its confidence is the plain probability.
    guesses: bool = True

    @classmethod
    def fitted(cls, weights: Sequence[float]) -> "Calibration":
        """Return the one with these `weights`."""
        return cls(**dict(zip(_WEIGHTS, weights, strict=True)))  # type: ignore[arg-type]

    @property
    def weights(self) -> tuple[float, ...]:
        """One for each of `features`."""
        return attrgetter(*_WEIGHTS)(self)

    def confidence(self, signals: Signals) -> float:
        right = _sigmoid(sum(map(mul, self.weights, features(signals))))
        if right <= _GUESS_KNEE or not self.guesses:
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


def features(signals: Signals) -> tuple[float, ...]:
    stated, unstated = max(signals.stated, 0.0), min(signals.stated, 0.0)
    return signals.holds, stated, unstated, max(signals.mentions, _LEAST_SURE), signals.status, 1.0


def _sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * logit)
