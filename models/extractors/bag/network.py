"""The bag classifier: one of three sentence encoders, one of two poolings, and entity types."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from factmill.conf.schema import BASIC_TYPES
from factmill.conf.settings import ClassifierSettings

from .tokens import HEAD, OPEN_HEAD, OPEN_TAIL, REACH, TAIL

#: Attention logits stay within this, so that Spark can sum their exponentials exactly.
ATTENTION_LIMIT = 10.0
_WORD, _POSITION, _TYPE = 128, 16, 32
_FILTERS, _HIDDEN = 230, 128


class Words(nn.Module):
    """Each word's vector, joined with embeddings of its distances from the head and the tail."""

    width = _WORD + 2 * _POSITION

    def __init__(self, size: int) -> None:
        super().__init__()
        self.words = nn.Sequential(nn.LayerNorm(size), nn.Dropout(0.2), nn.Linear(size, _WORD), nn.Dropout(0.2))
        self.positions = nn.ModuleList(nn.Embedding(2 * REACH + 1, _POSITION) for _ in range(2))

    def forward(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        positions = [table(tokens[..., 2 + end] + REACH) for end, table in enumerate(self.positions)]
        return torch.cat([self.words(vectors), *positions], -1) * (tokens[..., :1] >= 0)


class Pcnn(nn.Module):
    """A convolution, with its maxima before, between and after the two mentions."""

    width = 3 * _FILTERS

    def __init__(self, size: int) -> None:
        super().__init__()
        self.words = Words(size)
        self.convolution = nn.Conv1d(Words.width, _FILTERS, 3, padding=1)

    def forward(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        features = self.convolution(self.words(vectors, tokens).mT).mT
        pieces = torch.where(tokens[..., 0] < 0, 3, (tokens[..., 2:] > 0).sum(-1))
        maxima = features.new_full((len(tokens), 4, _FILTERS), -1e4)
        return (
            maxima.scatter_reduce(1, pieces[..., None].expand_as(features), features, "amax")[:, :3].flatten(1).relu()
        )


class BiLstm(nn.Module):
    """An LSTM in each direction, with attention over their states."""

    width = 2 * _HIDDEN

    def __init__(self, size: int) -> None:
        super().__init__()
        self.words = Words(size)
        self.onward, self.back = (nn.LSTM(Words.width, _HIDDEN, batch_first=True) for _ in range(2))
        self.attention = nn.Sequential(nn.Linear(self.width, 64), nn.Tanh(), nn.Linear(64, 1))

    def forward(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        words, real = self.words(vectors, tokens), tokens[..., :1] >= 0
        # Turning each sentence round within its own length keeps padding last, and is faster than packing.
        turned = (
            real.sum(1, keepdim=True) - 1 - torch.arange(real.shape[1], device=real.device)[:, None]
        ) % real.shape[1]
        with torch.autocast(words.device.type, enabled=False):
            onward, back = self.onward(words)[0], self.back(words.take_along_dim(turned, 1))[0]
        states = torch.cat([onward, back.take_along_dim(turned, 1)], -1)
        return (self.attention(states).masked_fill(~real, -1e4).softmax(1) * states).sum(1)


class Transformer(nn.Module):
    """A pretrained encoder that reads markers round the mentions. It gives the opening markers and the mentions.

    The markers say which mention comes first, not which is the head, so one reading serves a pair and its reverse.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        from transformers import AutoConfig, AutoModel

        super().__init__()
        config = config | {"vocab_size": 8}
        self.body = AutoModel.from_config(
            AutoConfig.for_model(**config), dtype=torch.float32, attn_implementation="eager"
        )
        self.body.set_input_embeddings(None)
        self.body.pooler = None
        self.roles = nn.Parameter(
            0.03 * torch.randn(7, self.body.config.hidden_size) * (torch.arange(7) > TAIL)[:, None]
        )
        self.width = 4 * self.body.config.hidden_size

    def forward(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        ids, roles = tokens[..., 0], tokens[..., 1].clamp(min=0)
        picks = torch.stack([roles == role for role in (OPEN_HEAD, OPEN_TAIL, HEAD, TAIL)], 1).float()
        tail_first = picks[:, 1].argmax(-1, keepdim=True) < picks[:, 0].argmax(-1, keepdim=True)
        # Each of the tail's roles follows the head's.
        roles = torch.where(tail_first & (roles > 0), roles + 2 * (roles % 2) - 1, roles)
        distinct, copies = torch.cat([ids, roles], 1).unique(dim=0, return_inverse=True)
        rows = copies.new_zeros(len(distinct)).scatter(0, copies, torch.arange(len(ids), device=ids.device))
        vectors = vectors[rows] * (roles[rows] <= TAIL)[..., None] + nn.functional.embedding(roles[rows], self.roles)
        hidden = self.body(inputs_embeds=vectors, attention_mask=ids[rows] >= 0).last_hidden_state
        return (picks / picks.sum(-1, keepdim=True).clamp(min=1) @ hidden[copies]).flatten(1)


class Network(nn.Module):
    """The classifier is linear, so it is applied to each sentence, and its results are pooled."""

    embeddings: Tensor

    def __init__(self, design: ClassifierSettings, embeddings: Tensor, config: dict[str, Any], relations: int) -> None:
        super().__init__()
        self.design = design
        self.register_buffer("embeddings", embeddings.float(), persistent=False)
        if design.encoder == "transformer":
            self.encoder: Any = Transformer(config)
        else:
            self.encoder = (Pcnn if design.encoder == "pcnn" else BiLstm)(embeddings.shape[1])
        self.dropout = nn.Dropout(0.1 if design.encoder == "transformer" else 0.3)
        self.classifier = nn.Linear(self.encoder.width, relations)
        self.focus = nn.Parameter(torch.ones(self.encoder.width))
        self.types = nn.Embedding(len(BASIC_TYPES), _TYPE)
        self.by_types = nn.Linear(2 * _TYPE, relations, bias=False)
        nn.init.constant_(self.classifier.bias, -torch.tensor(relations + 1.0).log().item())
        nn.init.zeros_(self.by_types.weight)

    def encode(self, tokens: Tensor, types: Tensor) -> Tensor:
        """Return sentences × relations × 3: the attention logit, the sentence's logit, and what the types add."""
        sentences = self.dropout(self.encoder(self.embeddings[tokens[..., 0]], tokens))
        logits = attention = self.classifier(sentences).float()
        if self.design.pooling == "attention":
            attention = ((sentences * self.focus) @ self.classifier.weight.T).float()
            attention = ATTENTION_LIMIT * (attention / ATTENTION_LIMIT).tanh()
        added = self.by_types(self.types(types).flatten(1)).float() * self.design.types
        return torch.stack([attention, logits, added], -1)

    def pool(self, encodings: Tensor, members: Tensor) -> Tensor:
        """Return bags × relations of logits. `members` holds each bag's sentences, padded with -1."""
        real = (members >= 0)[..., None]
        attention, logits, added = encodings[members].unbind(-1)
        attention = attention.masked_fill(~real, -1e4)
        pooled = attention.amax(1) if self.design.pooling == "best" else (attention.softmax(1) * logits).sum(1)
        return pooled + (added * real).sum(1) / real.sum(1)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        """Return the loss. A pair may have several relations, so each is a decision of its own."""
        logits = self.pool(self.encode(batch["tokens"], batch["types"]), batch["members"])
        return binary_cross_entropy_with_logits(logits, batch["labels"], reduction="sum") / len(logits)
