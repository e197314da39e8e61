"""The sentence encoders. Each takes word vectors and `Reader`'s tokens, and gives one vector of its `width`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from .branches import GOVERNOR, LINK, LINKS
from .tokens import HEAD, OPEN_HEAD, OPEN_TAIL, REACH, TAIL

_WORD, _POSITION = 128, 16
_FILTERS, _HIDDEN = 230, 128


class Words(nn.Module):
    """Each word's vector, joined with embeddings of its distances from the head and the tail.

    A `parsed` word also has one of its link to its governor.
    """

    width = _WORD + 2 * _POSITION

    def __init__(self, size: int, parsed: bool = False) -> None:
        super().__init__()
        self.words = nn.Sequential(nn.LayerNorm(size), nn.Dropout(0.2), nn.Linear(size, _WORD), nn.Dropout(0.2))
        self.positions = nn.ModuleList(nn.Embedding(2 * REACH + 1, _POSITION) for _ in range(2))
        self.links = nn.Embedding.from_pretrained(0.2 * torch.randn(LINKS, _WORD), freeze=False) if parsed else None

    def forward(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        words = self.words(vectors) + (self.links(tokens[..., LINK].clamp(min=0)) if self.links else 0)
        positions = [table(tokens[..., 2 + end] + REACH) for end, table in enumerate(self.positions)]
        return torch.cat([words, *positions], -1) * (tokens[..., :1] >= 0)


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

    def __init__(self, size: int, parsed: bool = False) -> None:
        super().__init__()
        self.words = Words(size, parsed)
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


class TreeLstm(nn.Module):
    """A child-sum LSTM (Tai et al. 2015), from the leaves up."""

    width = 3 * _HIDDEN

    def __init__(self, size: int) -> None:
        super().__init__()
        self.words = Words(size, parsed=True)
        self.from_word = nn.Linear(Words.width, 4 * _HIDDEN)
        self.from_children, self.forget = nn.Linear(_HIDDEN, 3 * _HIDDEN, False), nn.Linear(_HIDDEN, _HIDDEN, False)

    def forward(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        count, length = tokens.shape[:2]
        inputs, forgetting = self.from_word(self.words(vectors, tokens)).float().flatten(0, 1).split(3 * _HIDDEN, 1)
        # Rows are counted through the batch. A root counts as its own governor, and is read last.
        rows = torch.arange(count * length, device=tokens.device)
        governors = tokens[..., GOVERNOR].flatten()
        governors = torch.where(governors < 0, rows, governors + rows // length * length)
        depths = _depths(governors).masked_fill(tokens[..., 0].flatten() < 0, -1)
        below, levels, states = inputs.new_zeros(len(rows), 2 * _HIDDEN), [], []
        for depth in range(int(depths.max()), -1, -1):
            levels.append(level := rows[depths == depth])
            children, remembered = below[level].chunk(2, 1)
            admit, emit, new = (inputs[level] + self.from_children(children)).chunk(3, 1)
            cell = admit.sigmoid() * new.tanh() + remembered
            states.append(state := emit.sigmoid() * cell.tanh())
            kept = (forgetting[governors[level]] + self.forget(state)).sigmoid() * cell
            below = below.index_add(0, governors[level], torch.cat([state, kept], 1))
        in_order = inputs.new_zeros(len(rows), _HIDDEN).index_copy(0, torch.cat(levels), torch.cat(states))
        return _maxima(in_order.view(count, length, -1), tokens)


class Gcn(nn.Module):
    """Two graph convolutions over the tree, with its edges both ways (Zhang et al. 2018)."""

    width = 3 * _FILTERS

    def __init__(self, size: int) -> None:
        super().__init__()
        self.words = Words(size, parsed=True)
        self.layers = nn.ModuleList(nn.Linear(2 * width, _FILTERS) for width in (Words.width, _FILTERS))

    def forward(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        governs = tokens[..., GOVERNOR, None] == torch.arange(tokens.shape[1], device=tokens.device)
        neighbours = nn.functional.normalize((governs | governs.mT).float(), 1, -1)
        states = self.words(vectors, tokens)
        for layer in self.layers:
            states = layer(torch.cat([states, neighbours @ states], -1)).relu()
        return _maxima(states, tokens)


def _depths(governors: Tensor) -> Tensor:
    """Return each row's steps to its root. Each turn doubles how far up a row has looked."""
    depths = (governors != torch.arange(len(governors), device=governors.device)).long()
    while (further := depths[governors]).any():
        depths, governors = depths + further, governors[governors]
    return depths


def _maxima(states: Tensor, tokens: Tensor) -> Tensor:
    """Return the greatest states of all words, of the head's and of the tail's. No state is below -1."""
    parts = tokens[..., :1] >= 0, tokens[..., 2:3] == 0, tokens[..., 3:4] == 0
    return torch.cat([states.masked_fill(~part, -1).amax(1) for part in parts], -1)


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


FROM_VECTORS: dict[str, Callable[[int], nn.Module]] = {
    "bilstm": BiLstm,
    "pcnn": Pcnn,
    "path": partial(BiLstm, parsed=True),
    "tree": TreeLstm,
    "gcn": Gcn,
}
