"""Fits new relations and types to a trained network as it stands, so that training need only adjust it a little."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from factmill.conf.schema import TYPES, own_types
from factmill.models.nn.fitting import minimise
from factmill.models.training.examples import Example

from .model import JointModel
from .targets import to_arrays

#: The pull of each weight towards where it starts.
_STIFFNESS = 0.5
#: Enough pairs of mentions to fit a layer to.
_MOST_PAIRS = 30_000


class _Samples(NamedTuple):
    vectors: Tensor
    labels: Tensor
    #: Which of the labels count.
    covered: Tensor


def probe(model: JointModel, examples: Sequence[Example], new: Sequence[str]) -> None:
    """Set the last layers' rows for the `new` relations, and for the schema's own types, by logistic regression."""
    read, count = [], 0
    for example in examples:
        if len(example.mentions) > 1 and count < _MOST_PAIRS:
            read.append(_read(model, example, new))
            count += len(read[-1][0].vectors)
    if not count:
        return
    pairs, mentions = zip(*read, strict=True)
    relator, rows = model.network.relator, [list(model.schema).index(id) for id in new]
    _fit(relator.holds, rows, pairs)
    relator.stated.weight.data[rows] = relator.holds.weight.data[rows]
    relator.stated.bias.data[rows] = relator.holds.bias.data[rows]
    _fit(relator.types, list(range(len(TYPES), relator.types.out_features)), mentions)


def _fit(layer: nn.Linear, rows: list[int], samples: Iterable[_Samples]) -> None:
    if not rows:
        return
    vectors, labels, covered = map(torch.cat, zip(*samples, strict=True))
    start = layer.weight.detach()[rows]
    weight, bias = start.clone().requires_grad_(), layer.bias.detach()[rows].requires_grad_()

    def loss() -> Tensor:
        total = binary_cross_entropy_with_logits(vectors @ weight.T + bias, labels, covered, reduction="sum")
        return total + _STIFFNESS * (weight - start).square().sum()

    minimise(loss, [weight, bias], steps=60)
    layer.weight.data[rows], layer.bias.data[rows] = weight.detach(), bias.detach()


@torch.no_grad()
def _read(model: JointModel, example: Example, new: Sequence[str]) -> tuple[_Samples, _Samples]:
    """Return the mention pairs that stand for their entities, with their relations, and the mentions, with types."""
    columns = {id: column for column, id in enumerate(new)}
    arrays = to_arrays(example, model.windower(), columns, own_types(model.schema))
    ids, shapes, spans, entities = (torch.from_numpy(arrays[name]) for name in ("ids", "shapes", "spans", "entities"))
    hidden, _ = model.network.eval().encode(ids[None], shapes[None])
    relator, typed = model.network.relator, []
    with relator.types.register_forward_pre_hook(lambda _, inputs: typed.append(inputs[0][0])):
        vectors = relator(hidden, ids[None], spans[None])[-1][0]
    types = torch.from_numpy(arrays["own_types"][:, :-1]).float()

    labels = torch.zeros(len(entities), len(entities), len(new))
    for head, tail, column, _, holds, _ in arrays["facts"].tolist():
        labels[(entities == head)[:, None] & (entities == tail), int(column)] = holds
    owners = (entities[:, None] * len(entities) + entities).flatten()
    gaps = (spans[:, None, 0] - spans[:, 0]).abs().flatten()
    closest = gaps == torch.zeros_like(gaps).scatter_reduce(0, owners, gaps, "amin", include_self=False)[owners]
    chosen = closest.view(labels.shape[:2]) & (entities[:, None] != entities)
    covered = torch.from_numpy(arrays["holds"]).float().expand(int(chosen.sum()), -1)
    return _Samples(vectors[chosen], labels[chosen], covered), _Samples(typed[0], types, torch.ones_like(types))
