"""The training objective: the summed log loss of every label that a batch covers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from .network import WIDTH, Network
from .targets import Batch

_NEVER = -30.0


class Objective(nn.Module):
    def __init__(self, network: Network, loops: bool = False) -> None:
        """With `loops`, an entity may have a relation with itself."""
        super().__init__()
        self.network, self.loops = network, loops
        # Learns what sparse labels leave out, so that the network need not. It is dropped after training.
        self.omissions = nn.Linear(WIDTH, network.relator.relations)
        nn.init.zeros_(self.omissions.weight)

    def forward(self, batch: Batch) -> Tensor:
        hidden, tags = self.network.encode(batch["ids"], batch["shapes"])
        types, links, holds, stated, status, pairs = self.network.relator(hidden, batch["ids"], batch["spans"])
        holds = holds + self.omissions(pairs) * batch["sparse"][:, :, None, None]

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

        head, tail, relation, fact_status = batch["facts"][..., :4].long().unbind(-1)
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

        # A fact's status is read where it is best stated.
        theirs = owners[:, None] == fact_owners[..., None]
        places = stated.detach().mT[rows, relation].masked_fill(~theirs, 2 * _NEVER).argmax(-1)
        status_loss = cross_entropy(status.flatten(1, 2)[rows, places].float().mT, fact_status, reduction="none")
        weights = batch["facts"][..., 5] * (fact_owners > 0) * batch["stated"].any(-1, keepdim=True)

        mention_loss = _any_of(tags, batch["tags"]) + 0.5 * _any_of(types, batch["types"]) + 0.5 * link_loss
        return (mention_loss + relation_loss + (status_loss * weights).sum()) / batch["ids"].numel()


def _any_of(logits: Tensor, allowed: Tensor) -> Tensor:
    """The log loss of choosing any of the allowed classes."""
    logits = logits.float()
    return (logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)).sum()
