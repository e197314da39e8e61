"""The embedding models. Each turns a head and a relation into a vector, and scores every tail against that."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class DistMult(nn.Module):
    """A relation scales each dimension. The other models change one or two of these steps."""

    width = 512
    #: The weight of `size` in the loss, the spread of the first entity vectors, and Adagrad's rate for `parameters`.
    penalty, spread, rate = 0.01, 1e-3, 0.2

    def __init__(self, relations: int, facts: Tensor) -> None:
        super().__init__()
        self.relations = nn.Parameter(torch.randn(relations, self.width) * self.spread)

    def encode(self, entities: Tensor) -> Tensor:
        return entities

    def ask(self, heads: Tensor, relations: Tensor) -> Tensor:
        return heads * F.embedding(relations, self.relations)

    def score(self, questions: Tensor, tails: Tensor) -> Tensor:
        return questions @ tails.T

    def size(self, vectors: Tensor) -> Tensor:
        """Return each vector's cubed 3-norm, the N3 penalty of Lacroix et al. (2018)."""
        return (vectors.abs() * vectors * vectors).sum(1)


class ComplEx(DistMult):
    """A relation scales and turns each complex dimension."""

    def ask(self, heads: Tensor, relations: Tensor) -> Tensor:
        (a, b), (c, d) = heads.chunk(2, 1), F.embedding(relations, self.relations).chunk(2, 1)
        return torch.cat([a * c - b * d, a * d + b * c], 1)

    def size(self, vectors: Tensor) -> Tensor:
        real, imaginary = (vectors * vectors).chunk(2, 1)
        squares = real + imaginary + 1e-12
        return (squares * squares.sqrt()).sum(1)


class TransE(DistMult):
    """A relation is a step from head to tail."""

    width, penalty = 256, 0.002

    def ask(self, heads: Tensor, relations: Tensor) -> Tensor:
        return heads + F.embedding(relations, self.relations)

    def score(self, questions: Tensor, tails: Tensor) -> Tensor:
        return -torch.cdist(questions, tails, compute_mode="use_mm_for_euclid_dist")


class Rescal(DistMult):
    """A relation is a matrix."""

    width, penalty = 128, 0.05

    def __init__(self, relations: int, facts: Tensor) -> None:
        super().__init__(relations, facts)
        self.relations = nn.Parameter(torch.randn(relations, self.width**2) / self.width**0.5)

    def ask(self, heads: Tensor, relations: Tensor) -> Tensor:
        kinds, counts = relations.unique(return_counts=True)
        order = relations.argsort(stable=True)
        matrices = self.relations[kinds].view(-1, self.width, self.width)
        groups = heads[order].split(counts.tolist())
        return torch.cat([group @ matrix for group, matrix in zip(groups, matrices, strict=True)])[order.argsort()]


class ConvE(DistMult):
    """A convolution reads head and relation as one picture."""

    width, penalty, spread, rate = 128, 0.02, 0.1, 0.03

    def __init__(self, relations: int, facts: Tensor) -> None:
        super().__init__(relations, facts)
        self.layers = nn.Sequential(
            nn.Unflatten(1, (1, 16, 16)),
            nn.Dropout(0.2),
            nn.Conv2d(1, 16, 3),
            nn.ReLU(),
            nn.Dropout2d(0.2),
            nn.Flatten(),
            nn.Linear(16 * 14 * 14, self.width),
            nn.LayerNorm(self.width),
        )

    def ask(self, heads: Tensor, relations: Tensor) -> Tensor:
        return self.layers(torch.cat([heads, F.embedding(relations, self.relations)], 1))


class RGcn(DistMult):
    """DistMult on vectors that one graph convolution, with two basis matrices, has mixed with their neighbours'."""

    width, spread, rate = 128, 0.1, 0.05

    def __init__(self, relations: int, facts: Tensor) -> None:
        super().__init__(relations, facts)
        self.facts = facts
        self.shares = nn.Parameter(torch.randn(relations, 2))
        self.bases = nn.Linear(2 * self.width, self.width, bias=False)

    def encode(self, entities: Tensor) -> Tensor:
        # With most edges hidden in training, an answer can seldom be read off its own edge.
        heads, relations, tails = (self.facts[torch.rand(len(self.facts)) < 0.3] if self.training else self.facts).T
        shares = F.embedding(relations, self.shares) / heads.bincount()[heads, None]
        messages = (shares[:, :, None] * entities.index_select(0, tails)[:, None]).flatten(1)
        return (
            entities
            + self.bases(messages.new_zeros(len(entities), 2 * self.width).index_add(0, heads, messages)).tanh()
        )


SCORERS: dict[str, type[DistMult]] = {
    "complex": ComplEx,
    "distmult": DistMult,
    "transe": TransE,
    "rescal": Rescal,
    "conve": ConvE,
    "rgcn": RGcn,
}
