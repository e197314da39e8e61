"""Documents in, evidence out: the parser finds names, and each pair of them is classified."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from factmill.conf.schema import LITERAL_TYPES, TYPES
from factmill.models.records import Document, Encoded, Evidence, Span
from factmill.models.text.parsing import Parser, Tree
from factmill.models.text.parsing.simplify import status
from factmill.models.text.parsing.tree import names
from factmill.models.text.sentences import split_sentences
from factmill.models.training.examples import Mention

from ..joint.entities import EntityTable, name_key
from .data import EVIDENCE_MARGIN, Instance, nearest_pairs
from .model import BagModel
from .parses import annotated

#: A run-on sentence is quoted, and read, only this far on either side of the two mentions.
_QUOTED_CHARACTERS = 500
_CORE_OF_NAME = re.compile(r"(?:the\s+)?(.+?)(?:\s*['’]s)?", re.DOTALL)


class BagExtractor:
    def __init__(self, model: BagModel, parser: Parser) -> None:
        self._model, self._parser = model, parser
        self.unpooled = _Unpooled(self)

    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Evidence]]:
        """Pool each pair's sentences within its document. A knowledge base pools `encode` over all documents."""
        return [self._pooled(encoded, floor) for encoded in self.encode(documents)]

    def encode(self, documents: Sequence[Document]) -> list[list[Encoded]]:
        """One document at a time, so that not even rounding depends on its neighbours."""
        encoded = []
        for document in documents:
            pairs = list(self._pairs(document.text))
            encodings = self._model.encode([instance for _, instance in pairs]).flatten(1).numpy()
            encoded.append([Encoded(evidence, row) for (evidence, _), row in zip(pairs, encodings, strict=True)])
        return encoded

    def _pairs(self, text: str) -> Iterator[tuple[Evidence, Instance]]:
        spans = split_sentences(text)
        trees = self._parser.parse([text[start:end] for start, end in spans], least_names=2)
        found = [list(_names(text[start:end], tree)) for (start, end), tree in zip(spans, trees, strict=True)]
        table = EntityTable()
        for _, name, type in (each for some in found for each in some):
            table.add([name], np.array(TYPES) == type)
        resolved = table.resolve()
        entities = list(dict.fromkeys(resolved))
        numbers = map({entity: number for number, entity in enumerate(entities)}.__getitem__, resolved)
        for (origin, stop), tree, in_sentence in zip(spans, trees, found, strict=True):
            mentions = [Mention(*span, next(numbers)) for span, *_ in in_sentence]
            for ends in nearest_pairs(mentions).values():
                head, tail = (entities[end.entity] for end in ends)
                if head.type in LITERAL_TYPES or head.name == tail.name:
                    continue
                at_head, at_tail = ((origin + end.start, origin + end.end) for end in ends)
                start = max(origin, min(at_head[0], at_tail[0]) - _QUOTED_CHARACTERS)
                end = min(stop, max(at_head[1], at_tail[1]) + _QUOTED_CHARACTERS)
                near = _cropped(tree, start - origin, end - origin)
                local = [(first - start, last - start) for first, last in (at_head, at_tail)]
                evidence = Evidence(
                    text[start:end],
                    [(start, end)],
                    "",
                    *(head.name, head.type, text[slice(*at_head)], at_head),
                    *(tail.name, tail.type, text[slice(*at_tail)], at_tail),
                    0.0,
                    status(near, *local),
                )
                yield (
                    evidence,
                    annotated(Instance(evidence.sentence, local[0], local[1]), near, self._model.reads_trees),
                )

    @torch.inference_mode()
    def _pooled(self, encoded: Sequence[Encoded], floor: float) -> list[Evidence]:
        bags: dict[tuple[str, str], list[Encoded]] = {}
        for each in encoded:
            bags.setdefault((each.evidence.head, each.evidence.tail), []).append(each)
        found, relations = [], list(self._model.schema)
        for bag in bags.values():
            encodings = torch.from_numpy(np.stack([each.encoding for each in bag])).unflatten(1, (-1, 3))
            distinct = {each.evidence.sentence: row for row, each in enumerate(bag)}
            chances = self._model.network.pool(encodings, torch.tensor([[*distinct.values()]]))[0].sigmoid()
            weighted = encodings[..., 0] >= encodings[..., 0].amax(0) - EVIDENCE_MARGIN
            for row, column in (weighted & (chances >= floor)).nonzero().tolist():
                confidence = round(chances[column].item(), 4)
                found.append(bag[row].evidence._replace(relation=relations[column], confidence=confidence))
        return sorted(found, key=lambda evidence: (evidence.head_span, evidence.tail_span, evidence.relation))


class _Unpooled(NamedTuple):
    """The extractor as a knowledge base runs it."""

    extractor: BagExtractor

    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Encoded]]:
        return self.extractor.encode(documents)


def _names(sentence: str, tree: Tree) -> Iterator[tuple[Span, str, str]]:
    """Yield each name's span, text and type, without the article or possessive that parsers include."""
    for span, type in names(tree):
        if core := _CORE_OF_NAME.fullmatch(sentence, *span):
            yield core.span(1), name_key(core[1]), type


def _cropped(tree: Tree, start: int, end: int) -> Tree:
    """Return the words from `start` to `end` as a tree of their own."""
    first, stop = (bisect_left(tree, at, key=lambda word: word.start) for at in (start, end))
    return [
        word._replace(
            start=word.start - start, end=word.end - start, head=word.head - first if first <= word.head < stop else -1
        )
        for word in tree[first:stop]
    ]
