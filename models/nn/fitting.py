"""Fitting a few weights to all their data at once."""

from collections.abc import Callable

import torch
from torch import Tensor


def minimise(loss: Callable[[], Tensor], weights: list[Tensor], steps: int) -> None:
    """Move the weights, in place, to where the loss is least, in at most so many steps of L-BFGS."""
    optimizer = torch.optim.LBFGS(weights, max_iter=steps, line_search_fn="strong_wolfe")

    def with_slope() -> Tensor:
        optimizer.zero_grad()
        total = loss()
        total.backward()
        return total

    optimizer.step(with_slope)
