"""The bag classifier: a sentence encoder, one of two poolings, and entity types."""

from typing import Any

import torch
from torch import Tensor, nn

from factmill.conf.schema import BASIC_TYPES
from factmill.conf.settings import ClassifierSettings

from .encoders import FROM_VECTORS, Transformer

#: Attention logits stay within this, so that Spark can sum their exponentials exactly.
ATTENTION_LIMIT = 10.0
_TYPE = 32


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
            self.encoder = FROM_VECTORS[design.encoder](embeddings.shape[1])
        self.dropout = nn.Dropout(0.1 if design.encoder == "transformer" else 0.3)
        self.classifier = nn.Linear(self.encoder.width, relations)
        self.focus = nn.Parameter(torch.ones(self.encoder.width))
        self.types = nn.Embedding(len(BASIC_TYPES), _TYPE)
        self.by_types = nn.Linear(2 * _TYPE, relations, bias=False)
        nn.init.constant_(self.classifier.bias, -torch.tensor(relations + 1.0).log().item())
        nn.init.zeros_(self.by_types.weight)

    def encode(self, tokens: Tensor, types: Tensor) -> Tensor:
        """Return sentences × relations × 3: the attention logit, the sentence's logit, and what the types add."""
        return self.judge(self.encoder(self.embeddings[tokens[..., 0]], tokens), types)

    def judge(self, sentences: Tensor, types: Tensor) -> Tensor:
        """Return `encode` of sentences, from the encoder's vectors."""
        sentences = self.dropout(sentences)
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
