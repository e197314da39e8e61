"""Beam search over the sentences that a grammar allows, in batches and with cached keys."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import exp, inf
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from .network import Network
from .passages import MAX_SYMBOLS, Passage, stacked
from .targets import AND, END, State, Triple

#: A sentence this far below the best in log probability is given up, so that an easy passage needs only one beam.
_MARGIN = 3.0
#: Padding depends on a passage's own length alone, as then does the rounding of its result.
_ENCODER_STEP, _DECODER_STEP = 8, 64


class Found(NamedTuple):
    triple: Triple
    #: Its own symbols' probability, and the share of the probability of the sentences found that state it.
    probability: float
    share: float


class _Beam(NamedTuple):
    passage: int
    state: State = State()
    score: float = 0.0
    #: The score at the end of each triple.
    marks: tuple[float, ...] = ()
    #: Its row at the last step, and the columns that it wrote there.
    row: int = 0
    columns: Sequence[int] = (END,)


@torch.inference_mode()
def search(network: Network, passages: Sequence[Passage], beams: int, batch_tokens: int) -> list[list[Found]]:
    """Return the triples of each passage."""
    results: dict[int, list[Found]] = {}
    for width, indices in _buckets([max(len(p.ids), len(p.writer.ids)) for p in passages], _DECODER_STEP):
        size = max(batch_tokens // width, 1)
        indices.sort(key=lambda index: len(passages[index].ids))
        for batch in (indices[first : first + size] for first in range(0, len(indices), size)):
            finished = _search(network, [passages[index] for index in batch], width, beams)
            results.update(zip(batch, map(_triples, finished), strict=True))
    return [results[index] for index in range(len(passages))]


def _buckets(lengths: Sequence[int], step: int) -> Iterator[tuple[int, list[int]]]:
    """Group indices by the next multiple of `step` above their length."""
    buckets = defaultdict(list)
    for index, length in enumerate(lengths):
        buckets[(length // step + 1) * step].append(index)
    yield from buckets.items()


def _search(network: Network, passages: list[Passage], width: int, beams: int) -> list[list[_Beam]]:
    device, size = network.words.device, len(network.words)
    ids = stacked([passage.ids for passage in passages], -1, width).to(device)
    memory = torch.zeros(len(passages), width, network.width, device=device)
    word_keys, word_values = (part.double().cpu().numpy() for part in network.word_columns())
    keys, values = dict[int, np.ndarray](), dict[int, np.ndarray]()
    for length, rows in _buckets([len(passage.ids) for passage in passages], _ENCODER_STEP):
        memory[rows, :length] = states = network.encode(ids[rows, :length])
        tokens = stacked([passages[row].writer.ids for row in rows], 0).to(device)
        places = stacked([passages[row].places for row in rows], 0).to(device)
        for table, part in zip((keys, values), network.copy_columns(states, tokens, places), strict=True):
            table.update(zip(rows, part.double().cpu().numpy(), strict=True))

    cache, mask = EncoderDecoderCache(DynamicCache(), DynamicCache()), (ids >= 0).long()
    live = [_Beam(index, row=index) for index in range(len(passages))]
    finished: list[list[_Beam]] = [[] for _ in passages]
    for step in range(MAX_SYMBOLS):
        rows = [beam.row for beam in live]
        if rows != list(range(len(mask))):
            order: Any = torch.tensor(rows, device=device)
            cache.reorder_cache(order)
            mask = mask[order]
        inputs = [_written(beam.columns, word_values, values[beam.passage]) for beam in live]
        # After the first step the decoder needs only the memory's shape: its keys are cached.
        seen = memory[:1].expand(len(live), -1, -1) if step else memory
        hidden = network.decode(_column(inputs, device), seen, mask, cache)[:, 0].double().cpu().numpy()
        word_logits = hidden @ word_keys.T
        options: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        for row, beam in enumerate(live):
            logits = np.concatenate([word_logits[row], keys[beam.passage] @ hidden[row]])
            options[beam.passage] += _options(passages[beam.passage], beam, row, logits, size)
        previous, live = live, []
        for index, ranked in options.items():
            ranked.sort(reverse=True)
            least = max(ranked[0][0], max((beam.score for beam in finished[index]), default=-inf)) - _MARGIN
            for score, row, symbol in ranked[: beams - len(finished[index])]:
                if score >= least:
                    beam = _extended(passages[index], previous[row], row, symbol, score)
                    (finished[index] if symbol == END or _repeats(beam.state) else live).append(beam)
        if not live:
            break
    for beam in live:
        finished[beam.passage].append(beam)
    return finished


def _written(columns: Sequence[int], words: np.ndarray, copies: np.ndarray) -> np.ndarray:
    if columns[0] < len(words):
        return words[columns[0]]
    return copies[[column - len(words) for column in columns]].mean(0)


def _column(rows: list[np.ndarray], device: torch.device) -> Tensor:
    return torch.from_numpy(np.array(rows, np.float32))[:, None].to(device)


def _options(passage: Passage, beam: _Beam, row: int, logits: np.ndarray, size: int) -> list[tuple[float, int, int]]:
    """Return the likelier symbols with their scores. A token that stands in several places has their sum."""
    columns = passage.writer.allowed(beam.state)
    chances = np.exp((allowed := logits[columns]) - allowed.max())
    chances = np.bincount([passage.writer.symbols[column] for column in columns], chances, size) / chances.sum()
    symbols = np.flatnonzero(chances >= chances.max() * exp(-_MARGIN))
    scores = beam.score + np.log(chances[symbols])
    return [(score, row, symbol) for score, symbol in zip(scores.tolist(), symbols.tolist(), strict=True)]


def _extended(passage: Passage, beam: _Beam, row: int, symbol: int, score: float) -> _Beam:
    state, columns = passage.writer.advance(beam.state, symbol)
    return _Beam(beam.passage, state, score, (*beam.marks, score) if symbol in (END, AND) else beam.marks, row, columns)


def _repeats(state: State) -> bool:
    return not state.head.length and state.triples[-1] in state.triples[:-1]


def _triples(finished: list[_Beam]) -> list[Found]:
    best = max(beam.score for beam in finished)
    weights = [exp(beam.score - best) for beam in finished]
    probabilities: dict[Triple, float] = defaultdict(float)
    shares: dict[Triple, float] = defaultdict(float)
    for beam, weight in zip(finished, weights, strict=True):
        for triple, before, after in zip(beam.state.triples, (0.0, *beam.marks), beam.marks, strict=False):
            probabilities[triple] = max(probabilities[triple], exp(after - before))
        for triple in set(beam.state.triples):
            shares[triple] += weight / sum(weights)
    return [Found(triple, probability, shares[triple]) for triple, probability in probabilities.items()]
