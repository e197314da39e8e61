"""The PyTorch modules, which are trained, run on GPUs and compiled for CPUs."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear
from transformers import AutoConfig, AutoModel

from factmill.conf.schema import QUALIFIER_TYPES, TYPES
from factmill.models.records import STATUSES
from factmill.models.text.windows import MAX_TOKENS, SHAPES

from .labels import TAGS

WIDTH = 256
FEATURE = 96
LINK = 64
PATHS = 32
HEADS = 4
DETAIL = 128
#: Logits start here, since almost no pair has any given relation.
PRIOR = -6.0


class Encoder(nn.Module):
    """Word vectors to hidden states and tags. The frozen word embeddings stay outside, with the base encoder."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        config = config | {"vocab_size": 8}
        self.body = AutoModel.from_config(AutoConfig.for_model(**config), dtype=torch.float32)
        self.body.set_input_embeddings(None)
        self.body.pooler = None
        self.width = self.body.config.hidden_size
        self.shapes = nn.Embedding(SHAPES, self.width)
        nn.init.zeros_(self.shapes.weight)
        self.tagger = nn.Sequential(nn.Linear(self.width, 128), nn.GELU(), nn.Linear(128, TAGS))

    def forward(self, vectors: Tensor, shapes: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        vectors = vectors.float() + self.shapes(shapes)
        hidden = self.body(inputs_embeds=vectors, attention_mask=mask).last_hidden_state
        return hidden, self.tagger(hidden)


class Distances(nn.Module):
    """Embeds how far one mention is from another, in tokens (on a log scale) and in sentences."""

    buckets: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        gaps = torch.arange(-MAX_TOKENS, MAX_TOKENS + 1)
        self.register_buffer("buckets", (gaps.sign() * (1.5 * (gaps.abs() + 1).log2()).floor()).long() + 14, False)
        self.tokens = nn.Parameter(torch.zeros(29, 1, width))
        self.sentences = nn.Parameter(torch.zeros(1, 7, width))

    def forward(self, token_gaps: Tensor, sentence_gaps: Tensor) -> Tensor:
        index = self.buckets[token_gaps + MAX_TOKENS] * 7 + sentence_gaps.clamp(-3, 3) + 3
        return nn.functional.embedding(index, (self.tokens + self.sentences).flatten(0, 1))


class Linker(nn.Module):
    """Scores whether two mentions name one entity."""

    def __init__(self) -> None:
        super().__init__()
        self.sides = nn.Linear(WIDTH, 4 * LINK)
        self.distances = Distances(LINK)
        self.overlap = nn.Linear(2, LINK)
        self.out = nn.Linear(LINK, 1)

    def forward(self, mentions: Tensor, overlap: Tensor, gaps: tuple[Tensor, Tensor]) -> Tensor:
        left, right, left_factor, right_factor = self.sides(mentions).split(LINK, -1)
        pairs = left[:, :, None] + right[:, None] + left_factor[:, :, None] * right_factor[:, None]
        pairs = pairs + self.distances(*gaps) + self.overlap(torch.stack([overlap, overlap.transpose(-1, -2)], -1))
        links = self.out(gelu(pairs)).squeeze(-1)
        return links + links.transpose(-1, -2)


class Relator(nn.Module):
    """Hidden states and mentions to the logits of `Scores`, and the pair vectors behind them."""

    def __init__(self, width: int, relations: int, own_types: int) -> None:
        super().__init__()
        self.relations = relations
        self.dropout = nn.Dropout(0.1)
        self.mention = nn.Linear(3 * width, WIDTH)
        self.types = nn.Linear(WIDTH, len(TYPES) + own_types)
        self.linker = Linker()
        self.roles = nn.Linear(2 * WIDTH, 2 * WIDTH + 3 * FEATURE)
        self.tokens = nn.Linear(width, 3 * FEATURE)
        self.distances = Distances(WIDTH)
        self.features = nn.Linear(3 * FEATURE, WIDTH)
        self.steps = nn.Linear(WIDTH, 3 * PATHS)
        self.pair = nn.Linear(WIDTH + 2 * PATHS, WIDTH)
        self.holds = nn.Linear(WIDTH, relations)
        self.stated = nn.Linear(WIDTH, relations)
        self.status = nn.Linear(WIDTH, len(STATUSES))
        nn.init.constant_(self.holds.bias, PRIOR)
        self.guessed = nn.Parameter(torch.zeros(WIDTH))
        nn.init.constant_(self.steps.bias[: 2 * PATHS], -2.0)

    def forward(self, hidden: Tensor, ids: Tensor, spans: Tensor) -> tuple[Tensor, ...]:
        """`spans` holds each mention's first token, last token and sentence. Padding is id -1, and first token 0."""
        first, last, sentence = spans.unbind(-1)
        real = (first > 0).to(hidden.dtype)
        positions = torch.arange(hidden.shape[1], device=hidden.device)
        at_first, at_last = (positions == first[..., None]), (positions == last[..., None])
        inside = ((positions >= first[..., None]) & (positions <= last[..., None])).to(hidden.dtype)
        shares = inside / inside.sum(-1, keepdim=True)
        hidden = self.dropout(hidden)
        parts = [pick.to(hidden.dtype) @ hidden for pick in (at_first, at_last, shares)]
        mentions = gelu(self.mention(torch.cat(parts, -1)))

        gaps = (first[:, None] - first[:, :, None], sentence[:, None] - sentence[:, :, None])
        same_token = (ids[:, None] == ids[:, :, None]).to(hidden.dtype)
        links = self.linker(mentions, (inside @ same_token).clamp(max=1) @ shares.transpose(-1, -2), gaps)
        alike = torch.where(gaps[0] == 0, 1.0, links.detach().sigmoid() * real[:, None])
        entities = (alike / alike.sum(-1, keepdim=True)) @ mentions

        roles = self.roles(torch.cat([mentions, entities], -1))
        head, tail, head_factor, tail_factor, queries = roles.split([WIDTH, WIDTH, FEATURE, FEATURE, FEATURE], -1)
        keys, values, passed = self.tokens(hidden).split(FEATURE, -1)
        features = [
            head_factor[:, :, None] * tail_factor[:, None],
            _shared_context(queries, keys, values, ids >= 0),
            _mean_between(passed, first, gaps[0]),
        ]
        pairs = self.features(torch.cat(features, -1))
        pairs = gelu(pairs + head[:, :, None] + tail[:, None] + self.distances(*gaps))
        pairs = self.dropout(gelu(self.pair(torch.cat([pairs, *self._neighbours(pairs, real)], -1))))
        # Few examples say which facts are only guessed, so "stated" is learnt as a departure from "holds".
        weight, bias = self.holds.weight + self.stated.weight - self.guessed, self.holds.bias + self.stated.bias
        return self.types(mentions), links, self.holds(pairs), linear(pairs, weight, bias), self.status(pairs), pairs

    def _neighbours(self, pairs: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """What the reverse pair says, and the two-step paths through any third mention."""
        outward, onward, reverse = self.steps(pairs).split(PATHS, -1)
        outward = (outward.sigmoid() * real[:, None, :, None]).permute(0, 3, 1, 2)
        paths = outward @ onward.sigmoid().permute(0, 3, 1, 2)
        return reverse.transpose(1, 2), (1 + paths).log().permute(0, 2, 3, 1).to(pairs.dtype)


def _shared_context(queries: Tensor, keys: Tensor, values: Tensor, real: Tensor) -> Tensor:
    """The mean of the tokens that both mentions attend to."""
    size, count = queries.shape[:2]
    queries, keys = (part.reshape(size, -1, HEADS, FEATURE // HEADS).transpose(1, 2) for part in (queries, keys))
    scores = (queries @ keys.transpose(-1, -2) * (FEATURE / HEADS) ** -0.5).masked_fill(~real[:, None, None], -1e4)
    # Scaled up so that products of small weights survive half precision.
    attention = (32 * scores.softmax(-1)).permute(0, 3, 2, 1)
    both = (attention @ attention.transpose(-1, -2)).flatten(2).transpose(-1, -2)
    context = (both @ values) / (both.sum(-1, keepdim=True) + 1e-3)
    return context.reshape(size, count, count, FEATURE).to(values.dtype)


def _mean_between(tokens: Tensor, first: Tensor, gaps: Tensor) -> Tensor:
    totals = tokens.float().cumsum(1).gather(1, first[..., None].expand(-1, -1, FEATURE))
    return ((totals[:, None] - totals[:, :, None]) / (gaps + 1e-3)[..., None]).to(tokens.dtype)


class DetailReader(nn.Module):
    """Pair vectors to the fields of `Details`. It runs on the few facts that pass, and not on every pair."""

    def __init__(self, relations: int) -> None:
        super().__init__()
        self.relations = nn.Embedding(relations, DETAIL)
        nn.init.normal_(self.relations.weight, std=0.3)
        self.fact = nn.Linear(2 * WIDTH, DETAIL)
        self.status = nn.Linear(DETAIL, len(STATUSES))
        self.former = nn.Linear(DETAIL, 1)
        self.asking = nn.Linear(DETAIL, DETAIL)
        self.third = nn.Linear(2 * WIDTH, DETAIL)
        self.values = nn.Sequential(nn.Linear(DETAIL, DETAIL), nn.GELU(), nn.Linear(DETAIL, len(QUALIFIER_TYPES)))
        # Untrained, it leaves a pair's status as it is, and gives no qualifier.
        for layer, bias in ((self.status, 0.0), (self.former, -2.0), (self.values[-1], -3.0)):
            nn.init.zeros_(cast(Tensor, layer.weight))
            nn.init.constant_(cast(Tensor, layer.bias), bias)

    def forward(
        self, forward: Tensor, backward: Tensor, relations: Tensor, from_head: Tensor, from_tail: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        fact = gelu(self.fact(torch.cat([forward, backward], -1)) + self.relations(relations))
        thirds = gelu(self.third(torch.cat([from_head, from_tail], -1)) + self.asking(fact)[:, None])
        return self.status(fact), self.former(fact).squeeze(-1), self.values(thirds)


class Network(nn.Module):
    """The encoder, the relator and the detailer, with the base encoder's frozen word embeddings."""

    embeddings: Tensor

    def __init__(self, config: dict[str, Any], embeddings: Tensor, relations: int, own_types: int = 0) -> None:
        super().__init__()
        self.register_buffer("embeddings", embeddings.float(), persistent=False)
        self.encoder = Encoder(config)
        self.relator = Relator(self.encoder.width, relations, own_types)
        self.detailer = DetailReader(relations)

    def encode(self, ids: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        """Return hidden states and tag logits for a batch padded with id -1."""
        return self.encoder(self.embeddings[ids], shapes, ids >= 0)
