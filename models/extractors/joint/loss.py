"""The training objective: the summed log loss of every label that a batch covers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from factmill.conf.schema import QUALIFIER_TYPES, TYPES

from .network import Network
from .targets import Batch

_NEVER = -30.0
_NEGLIGIBLE = 0.05
_VALUE_TYPES = [TYPES.index(type) for type in QUALIFIER_TYPES.values()]


class Objective(nn.Module):
    def __init__(self, network: Network, loops: bool = False) -> None:
        """With `loops`, an entity may have a relation with itself."""
        super().__init__()
        self.network, self.loops = network, loops

    def forward(self, batch: Batch) -> Tensor:
        hidden, tags = self.network.encode(batch["ids"], batch["shapes"])
        types, links, holds, stated, status, pairs = self.network.relator(hidden, batch["ids"], batch["spans"])

        entities, sentences = batch["entities"], batch["spans"][..., 2]
        size, count = entities.shape
        real = (entities[:, :, None] >= 0) & (entities[:, None] >= 0)
        same = entities[:, :, None] == entities[:, None]
        link_loss = binary_cross_entropy_with_logits(links.float(), same.float(), reduction="none")
        link_loss = (link_loss * real * batch["links"][:, :, None]).triu(1).sum()

        # Each mention pair's entity pair. Number 0 collects those to ignore.
        slots, paired = 1 + count * count, real & (~same | self.loops)
        owners = ((1 + entities[:, :, None] * count + entities[:, None]) * paired).flatten(1)
        gaps = (sentences[:, :, None] - sentences[:, None]).abs().flatten(1)
        least = gaps.new_zeros(size, slots).scatter_reduce(1, owners, gaps, "amin", include_self=False)
        nearest = gaps == least.gather(1, owners)
        stated = stated.flatten(1, 2).float().masked_fill(~nearest[..., None], _NEVER)

        head, tail, relation = batch["facts"][..., :3].long().unbind(-1)
        rows = torch.arange(size, device=owners.device)[:, None].expand_as(head)
        fact_owners = (1 + head * count + tail) * ((head != tail) | (self.loops & (batch["facts"][..., 4] > 0)))
        relation_loss = torch.zeros((), device=owners.device)
        for column, name, logits in ((4, "holds", holds.flatten(1, 2).float()), (5, "stated", stated)):
            best = logits.new_full((size, slots, logits.shape[-1]), _NEVER).scatter_reduce(
                1, owners[..., None].expand_as(logits), logits, "amax"
            )
            targets = torch.zeros_like(best).index_put((rows, fact_owners, relation), batch["facts"][..., column])
            losses = binary_cross_entropy_with_logits(best, targets, reduction="none")
            relation_loss = relation_loss + (losses[:, 1:].sum(1) * batch[name]).sum()

        # A fact's details are read where it is best stated, and at the next best place as far as that states it too.
        theirs = owners[:, None] == fact_owners[..., None]
        by_place = stated.detach().mT[rows, relation].masked_fill(~theirs, 2 * _NEVER)
        best_logits, places = by_place.topk(min(2, count * count))
        shares = best_logits.sigmoid().index_fill(-1, places.new_zeros(1), 1.0)
        is_labelled = (fact_owners > 0) * batch["stated"].any(-1, keepdim=True)
        weights = (batch["facts"][..., 5] * is_labelled)[..., None] * shares
        detail_loss = self._detail_loss(batch, pairs, status, places, weights)

        own_types = pad(types[..., len(TYPES) :], (0, 1))
        type_loss = _any_of(types[..., : len(TYPES)], batch["types"]) + _any_of(own_types, batch["own_types"])
        mention_loss = _any_of(tags, batch["tags"]).sum() + 0.5 * (type_loss.sum() + link_loss)
        return (mention_loss + relation_loss + detail_loss) / batch["ids"].numel()

    def _detail_loss(self, batch: Batch, pairs: Tensor, status: Tensor, places: Tensor, weights: Tensor) -> Tensor:
        """The loss of statuses and qualifiers. Each fact has `places`, as flat indices of pairs, with `weights`."""
        row, fact, rank = (weights > _NEGLIGIBLE).nonzero().unbind(-1)
        count, weights = pairs.shape[1], weights[row, fact, rank]
        head, tail = places[row, fact, rank] // count, places[row, fact, rank] % count
        relation, true_status = batch["facts"][row, fact, 2:4].long().unbind(-1)
        inputs = pairs[row, head, tail], pairs[row, tail, head], relation, pairs[row, head], pairs[row, tail]
        added, former, values = self.network.detailer(*inputs)
        status_loss = cross_entropy((status[row, head, tail] + added).float(), true_status, reduction="none")

        qualifiers, entities = batch["qualifiers"][row, fact], batch["entities"][row][..., None]
        is_qualified, is_former, true_values = qualifiers[:, 0], qualifiers[:, 1], qualifiers[:, None, 2:]
        former_loss = binary_cross_entropy_with_logits(former.float(), is_former.float(), reduction="none")
        # A value is chosen among the mentions of its type and a first choice, of logit 0, that stands for none.
        fits = batch["types"][row][..., _VALUE_TYPES] & (entities >= 0)
        is_value = fits & (entities == true_values)
        choices = pad(values.float().masked_fill(~fits, _NEVER), (0, 0, 1, 0))
        right = torch.cat([~is_value.any(1, keepdim=True), is_value], 1)
        value_loss = _any_of(choices.mT, right.mT).sum(-1)
        return (weights * (status_loss + is_qualified * (former_loss + value_loss))).sum()


def _any_of(logits: Tensor, allowed: Tensor) -> Tensor:
    """The log loss of choosing any of the allowed classes."""
    logits = logits.float()
    return logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)
