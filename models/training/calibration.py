"""The logistic regression behind a model's confidences."""

from collections.abc import Sequence
from math import log

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ..nn.fitting import minimise

#: Added to the logit of a model trained on a user's data, so that even odds meet the default threshold of 0.8.
LIFT = log(4)
#: With fewer right or wrong facts than this, a fit would be noise.
_LEAST_FACTS = 30


def fit_weights(rows: Sequence[Sequence[float]], prior: Sequence[float]) -> list[float]:
    """Return a weight per feature, near `prior`. A row is a fact's features, and then 1 if the fact is right."""
    right = sum(row[-1] for row in rows)
    if min(right, len(rows) - right) < _LEAST_FACTS:
        return list(prior)
    table, start = torch.tensor(rows), torch.tensor(prior)
    weights = start.clone().requires_grad_()

    def loss() -> torch.Tensor:
        total = binary_cross_entropy_with_logits(table[:, :-1] @ weights, table[:, -1], reduction="sum")
        return total + (weights - start).square().sum()

    minimise(loss, [weights], steps=100)
    return [round(weight, 3) for weight in weights.tolist()]
