"""What training minimises: the plain loss, or one of two that bear with the wrong labels of distant supervision."""

import torch
from torch import Tensor, nn
from torch.distributions import Bernoulli
from torch.nn.functional import binary_cross_entropy_with_logits

from .network import Network

Batch = dict[str, Tensor]
#: The length of a perturbation, against that of its sentence's word vectors.
_PERTURBATION = 0.02
#: The log likelihood that the selector pays for each sentence left out. Without it, half of them would go.
_PRICE = 1.0
#: Its logit for keeping a sentence at the start, and the pull back to that. A sure policy would never try otherwise.
_TRUST, _PULL = 3.0, 0.005


class Plain(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> Tensor:
        return self._loss(self.network.embeddings[batch["tokens"][..., 0]], batch)

    def _loss(self, vectors: Tensor, batch: Batch) -> Tensor:
        encodings = self.network.judge(self.network.encoder(vectors, batch["tokens"]), batch["types"])
        return _losses(self.network.pool(encodings, batch["members"]), batch["labels"]).mean()


class Adversarial(Plain):
    """Also learns each sentence with its word vectors moved the way that most raises the loss (Wu et al. 2017)."""

    def forward(self, batch: Batch) -> Tensor:
        ids = batch["tokens"][..., 0]
        vectors = (self.network.embeddings[ids] * (ids >= 0)[..., None]).requires_grad_()
        loss = self._loss(vectors, batch)
        [slope] = torch.autograd.grad(loss, vectors, retain_graph=True)
        lengths = vectors.detach().norm(dim=(1, 2), keepdim=True) / (slope.norm(dim=(1, 2), keepdim=True) + 1e-12)
        return (loss + self._loss(vectors.detach() + _PERTURBATION * lengths * slope, batch)) / 2


class Selector(Plain):
    """Learns from the sentences that a policy keeps, and rewards it by their likelihood (Feng et al. 2018).

    The policy sees a sentence's vector and its bag's relations. It is learnt by REINFORCE, and is not saved.
    """

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        width = network.encoder.width
        last = nn.Linear(width, network.classifier.out_features)
        nn.init.zeros_(last.weight)
        nn.init.constant_(last.bias, _TRUST)
        self.policy = nn.Sequential(nn.LayerNorm(width, elementwise_affine=False), last)

    def forward(self, batch: Batch) -> Tensor:
        tokens, members, labels = batch["tokens"], batch["members"], batch["labels"]
        sentences = self.network.encoder(self.network.embeddings[tokens[..., 0]], tokens)
        encodings = self.network.judge(sentences, batch["types"])
        # That a pair has no relation is seldom wrong, so its sentences all stay.
        is_doubted = (members >= 0) & labels.any(1, keepdim=True)
        shares = labels / labels.sum(1, keepdim=True).clamp(min=1)
        choice = Bernoulli(logits=(self.policy(sentences.detach()).float()[members] * shares[:, None]).sum(-1))
        keeps = choice.sample()
        chosen = members.masked_fill(is_doubted & (keeps == 0), -1)
        left = (chosen >= 0).any(1)
        loss = _losses(self.network.pool(encodings, chosen[left]), labels[left]).sum()

        alone = encodings.detach()[members][..., 1:].sum(-1)
        likelihood = -_losses(alone, labels[:, None].expand_as(alone))[is_doubted]
        # A sentence that is left out earns the mean likelihood, less the price. The baseline is the other choice.
        gain = (likelihood - likelihood.mean() + _PRICE) * (2 * keeps[is_doubted] - 1)
        policy_loss = _PULL * (choice.logits[is_doubted] - _TRUST).square() - gain * choice.log_prob(keeps)[is_doubted]
        return (loss + policy_loss.sum()) / len(labels)


def _losses(logits: Tensor, labels: Tensor) -> Tensor:
    """A pair may have several relations, so each is a decision of its own."""
    return binary_cross_entropy_with_logits(logits, labels, reduction="none").sum(-1)


OBJECTIVES: dict[str, type[Plain]] = {"none": Plain, "adversarial": Adversarial, "selector": Selector}
