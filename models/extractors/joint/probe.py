"""Fits new relations to a trained network as it stands, so that training need only adjust it a little."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from factmill.models.training.examples import Example

from .model import JointModel
from .targets import to_arrays

#: The pull of each weight towards where it starts.
_STIFFNESS = 0.5
#: Enough pairs of mentions to fit a layer to.
_MOST_PAIRS = 30_000


def probe(model: JointModel, examples: Sequence[Example], new: Sequence[str]) -> None:
    """Set the last layers' rows for the `new` relations by logistic regression on the vectors of mention pairs."""
    parts, count = [], 0
    for example in examples:
        if len(example.mentions) > 1 and count < _MOST_PAIRS:
            parts.append(_pairs(model, example, new))
            count += len(parts[-1][0])
    if not (count and new):
        return
    vectors, labels, covered = map(torch.cat, zip(*parts, strict=True))
    relator, rows = model.network.relator, [list(model.schema).index(id) for id in new]
    start = relator.holds.weight.detach()[rows]
    weight, bias = start.clone().requires_grad_(), relator.holds.bias.detach()[rows].requires_grad_()
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = binary_cross_entropy_with_logits(vectors @ weight.T + bias, labels, covered, reduction="sum")
        total = total + _STIFFNESS * (weight - start).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    for layer in (relator.holds, relator.stated):
        layer.weight.data[rows], layer.bias.data[rows] = weight.detach(), bias.detach()


@torch.no_grad()
def _pairs(model: JointModel, example: Example, new: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
    """Return the vectors of the mention pairs that stand for their entities, their labels, and which labels count."""
    arrays = to_arrays(example, model.windower(), {id: column for column, id in enumerate(new)})
    ids, shapes, spans, entities = (torch.from_numpy(arrays[name]) for name in ("ids", "shapes", "spans", "entities"))
    hidden, _ = model.network.eval().encode(ids[None], shapes[None])
    vectors = model.network.relator(hidden, ids[None], spans[None])[-1][0]
    labels = torch.zeros(len(entities), len(entities), len(new))
    for head, tail, column, _, holds, _ in arrays["facts"].tolist():
        labels[(entities == head)[:, None] & (entities == tail), int(column)] = holds
    owners = (entities[:, None] * len(entities) + entities).flatten()
    gaps = (spans[:, None, 0] - spans[:, 0]).abs().flatten()
    closest = gaps == torch.zeros_like(gaps).scatter_reduce(0, owners, gaps, "amin", include_self=False)[owners]
    chosen = closest.view(labels.shape[:2]) & (entities[:, None] != entities)
    return vectors[chosen], labels[chosen], torch.from_numpy(arrays["holds"]).float().expand(int(chosen.sum()), -1)
