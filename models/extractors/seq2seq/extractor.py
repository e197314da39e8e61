"""Documents in, evidence out."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import log, prod, tanh

from factmill.conf.schema import Schema
from factmill.models.records import Document, Evidence, Span
from factmill.models.text.sentences import split_sentences

from .network import Network
from .passages import Cutter, Passage
from .search import Found, search

#: The weights of `features` where there were too few facts to fit them.
UNCALIBRATED = (0.5, 0.5, 0.0)
_POOL_PASSAGES = 2048


@dataclass
class Seq2seqExtractor:
    network: Network
    cutter: Cutter
    schema: Schema
    beams: int
    calibration: Sequence[float]
    batch_tokens: int

    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Evidence]]:
        return [[each for each, _ in found if each.confidence >= floor] for found in self.explain(documents)]

    def explain(self, documents: Sequence[Document]) -> list[list[tuple[Evidence, tuple[float, ...]]]]:
        """Return every triple that the search found, with the features behind its confidence."""
        results: list[list[tuple[Evidence, tuple[float, ...]]]] = [[] for _ in documents]
        sentences = [split_sentences(document.text) for document in documents]
        passages: Iterator[tuple[int, Passage]] = (
            (index, passage)
            for index, document in enumerate(documents)
            for passage in self.cutter.cut(document.text, sentences[index])
        )
        while pool := list(islice(passages, _POOL_PASSAGES)):
            triples = search(self.network, [passage for _, passage in pool], self.beams, self.batch_tokens)
            for (index, passage), found in zip(pool, triples, strict=True):
                text = documents[index].text
                results[index] += [(self._evidence(text, sentences[index], passage, f), features(f)) for f in found]
        return [sorted(found, key=lambda p: (p[0].head_span, p[0].tail_span, p[0].relation)) for found in results]

    def _evidence(self, text: str, sentences: list[Span], passage: Passage, found: Found) -> Evidence:
        def sentence_at(place: int) -> int:
            return bisect_right(sentences, place, key=lambda span: span[0]) - 1

        def distance(ends: tuple[Span, Span]) -> tuple[bool, int, int]:
            (head, _), (tail, _) = ends
            return head == tail, abs(sentence_at(head) - sentence_at(tail)), abs(head - tail)

        heads, tails = (
            [(passage.start + start, passage.start + end) for start, end in spans]
            for spans in (found.triple.head, found.triple.tail)
        )
        head, tail = min(product(heads, tails), key=distance)
        numbers = {n for start, end in (head, tail) for n in range(sentence_at(start), sentence_at(end - 1) + 1)}
        end = passage.start + len(passage.text)
        quoted = [(max(sentences[n][0], passage.start), min(sentences[n][1], end)) for n in sorted(numbers)]
        relation = self.schema[found.triple.relation]
        logit = sum(map(prod, zip(self.calibration, features(found), strict=True)))
        return Evidence(
            " ".join(text[start:end] for start, end in quoted),
            quoted,
            relation.id,
            *_end(text, head, relation.head),
            *_end(text, tail, relation.tail),
            round(0.5 + 0.5 * tanh(0.5 * logit), 4),
            "asserted",
        )


def features(found: Found) -> tuple[float, ...]:
    return _logit(found.probability), _logit(found.share), 1.0


def _logit(chance: float) -> float:
    return log((chance + 1e-3) / (1 - chance + 1e-3))


def _end(text: str, span: Span, types: tuple[str, ...]) -> tuple[str, str, str, Span]:
    """The model writes no types, so an end has the first that its relation allows."""
    mention = text[slice(*span)]
    return " ".join(mention.split()), types[0] if types else "Other", mention, span
