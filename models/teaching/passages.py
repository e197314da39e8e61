"""From a corpus of any size to the passages that are worth a teacher's time."""

import heapq
import re
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, cycle, islice, zip_longest
from random import Random

import numpy as np
from tokenizers import Tokenizer

from ..discovery.grouping import Embed
from ..extractors.bag.matching import FUNCTION_WORDS
from ..nn.base import DEFAULT_BASE, TOKENIZER, find_base, plain
from ..text.sentences import split_sentences
from .labels import Label, Passage
from .wanted import LONGEST_PASSAGE, Wanted

#: Sentences are put together up to this many characters, and up to twice as many if the later may point back.
_SHORT = 220
_POINTS_BACK = re.compile(r"\b(?:he|she|his|her|him)\b|^(?:\S+ ){0,3}(?:it|its|they|their)\b", re.IGNORECASE)
_CHUNK = 512
#: A passage this like one that is taken is left for later.
_SAME = 0.93
#: The most that labelled passages count for in a query, against 1 for the schema's words.
_FEEDBACK = 4.0


def passages_in(text: str) -> Iterator[str]:
    """Yield a document as passages of one sentence or a few, without those that are too short or too long to use."""
    passages: list[str] = []
    before = 0
    for start, end in split_sentences(text, by_names=True):
        sentence = " ".join(text[start:end].split())
        room = _SHORT * (2 if _POINTS_BACK.search(sentence) else 1)
        if passages and "\n" not in text[before:start] and len(passages[-1]) + len(sentence) < room:
            passages[-1] += f" {sentence}"
        else:
            passages.append(sentence)
        before = end
    return (passage for passage in passages if passage.count(" ") >= 2 and len(passage) <= LONGEST_PASSAGE)


def shortlist(passages: Iterable[str], wanted: Sequence[Wanted], size: int) -> list[str]:
    """Return `size` passages: in turn, a relation's nearest by the meaning of single words, and a random one.

    It looks words up in a table and runs no model, so that it can go through much text in constant memory.
    """
    base = find_base(DEFAULT_BASE)
    tokenizer = plain(Tokenizer.from_file(str(base.path / TOKENIZER)))
    nearness = _nearness(wanted, tokenizer, base.embeddings().astype(np.float32))
    best: list[dict[str, float]] = [{} for _ in range(len(wanted) + 1)]
    passages = iter(passages)
    while chunk := list(islice(passages, _CHUNK)):
        ids = [encoding.ids for encoding in tokenizer.encode_batch_fast(chunk)]
        starts = np.cumsum([0, *map(len, ids[:-1])])
        scores = np.maximum.reduceat(nearness[np.concatenate(ids)], starts).sum(-1)
        lots = np.array([zlib.crc32(text.encode()) / 2**32 for text in chunk])
        for kept, column in zip(best, (*(scores.T + 0.05 * lots), lots), strict=True):
            kept.update(zip(chunk, column.tolist(), strict=True))
        best = [_highest(kept, size) if len(kept) > 2 * size else kept for kept in best]
    *nearest, at_random = (_highest(kept, size) for kept in best)
    return _in_turn([_in_turn(nearest), at_random])[:size]


def _in_turn(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))


def _highest(scores: dict[str, float], size: int) -> dict[str, float]:
    return {text: scores[text] for text in heapq.nlargest(size, scores, key=scores.__getitem__)}


def _nearness(wanted: Sequence[Wanted], tokenizer: Tokenizer, vectors: np.ndarray) -> np.ndarray:
    """Return tokens × relations × 3: how near a token is to any word of the head's types, the phrases or the tail's."""
    vectors = vectors - vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    table = np.zeros((len(vectors), len(wanted), 3), np.float32)
    for number, relation in enumerate(wanted):
        for part, texts in enumerate((relation.head, relation.phrases, relation.tail)):
            words = [word for word in re.findall(r"\w\w+", " ".join(texts).lower()) if word not in FUNCTION_WORDS]
            ids = tokenizer.encode(" ".join(words), add_special_tokens=False).ids
            table[:, number, part] = (vectors @ vectors[ids].T).max(1, initial=0)
    return table


class Pool:
    """Passages with their meaning to a sentence encoder, each of which is handed out once."""

    def __init__(self, texts: Sequence[str], wanted: Sequence[Wanted], embed: Embed, deadline: float, seed: int):
        """The texts that there is no time to encode are left out."""
        parts = [embed(texts[:_CHUNK])]
        while len(parts) * _CHUNK < len(texts) and time.monotonic() < deadline:
            parts.append(embed(texts[len(parts) * _CHUNK :][:_CHUNK]))
        self._vectors, self._wanted = np.concatenate(parts), wanted
        self.texts = list(texts[: len(self._vectors)])
        self._numbers = {text: number for number, text in enumerate(self.texts)}
        self._queries = np.array([embed(_stating(each)).mean(0) for each in wanted])
        #: Relations × passages: how like a statement each is, and how like a near miss.
        self._stating = self._queries @ self._vectors.T
        self._missing = np.array([embed(_missing(each)).mean(0) for each in wanted]) @ self._vectors.T
        self._shuffled = Random(seed).sample(range(len(self.texts)), len(self.texts))
        #: A passage that is taken counts as a repeat too.
        self._is_taken, self._is_repeat = np.zeros((2, len(self.texts)), bool)

    @property
    def is_empty(self) -> bool:
        return bool(self._is_taken.all())

    def take(self, texts: Iterable[str]) -> list[Passage]:
        return [self._taken(self._numbers[text]) for text in texts]

    def learn(self, labels: Iterable[Label]) -> None:
        """Move each relation's query towards the passages that stated it, and away from the others.

        The words of a schema find passages about "a drug", where those that state facts name one.
        """
        known = [label for label in labels if label.text in self._numbers]
        vectors = self._vectors[[self._numbers[label.text] for label in known]]
        for row, relation in enumerate(self._wanted):
            states = np.array([any(c.is_fact and c.relation == relation.id for c in each.claims) for each in known])
            if 0 < (count := states.sum()) < len(known):
                towards = vectors[states].mean(0) - vectors[~states].mean(0)
                self._stating[row] = self._vectors @ (self._queries[row] + min(count / 5, _FEEDBACK) * towards)

    def promising(self) -> list[str]:
        """Return the texts that are left, the nearest to any relation first."""
        in_turn = dict.fromkeys(np.argsort(-self._stating).T.ravel().tolist())
        return [self.texts[number] for number in in_turn if not self._is_repeat[number]]

    def draw(self, unsure: Mapping[str, Sequence[str]]) -> Iterator[Passage]:
        """Yield every passage that is left: for each relation in turn, some of each sort.

        `unsure` has, by relation, the texts that a student is least sure of.
        """
        at_random = (self._taken(number) for number in self._shuffled if not self._is_taken[number])
        turns = []
        for relation, stating, missing in zip(self._wanted, self._stating, self._missing, strict=True):
            near, missed = self._nearest(stating, relation), self._nearest(missing, relation)
            doubts = (self._numbers[text] for text in unsure.get(relation.id, ()))
            doubted = chain(self._new(doubts, relation), near)
            turns.append([doubted, near, doubted, at_random, doubted, missed, doubted, near, doubted, at_random])
        for stream in cycle(chain.from_iterable(zip(*turns, strict=True))):
            if not (passage := next(stream, None) or next(at_random, None)):
                return
            yield passage

    def _nearest(self, likeness: np.ndarray, about: Wanted) -> Iterator[Passage]:
        """`likeness` is looked at anew each time, since `learn` changes it."""
        while (new := np.flatnonzero(~self._is_repeat)).size:
            yield self._taken(int(new[likeness[new].argmax()]), about)

    def _new(self, numbers: Iterable[int], about: Wanted) -> Iterator[Passage]:
        return (self._taken(number, about) for number in numbers if not self._is_repeat[number])

    def _taken(self, number: int, about: Wanted | None = None) -> Passage:
        self._is_taken[number] = True
        self._is_repeat |= self._vectors @ self._vectors[number] > _SAME
        return Passage(self.texts[number], about or self._wanted[int(self._stating[:, number].argmax())])


def _stating(relation: Wanted) -> list[str]:
    """Return texts that are like a statement of the relation."""
    examples = [example.text for example in relation.examples]
    return [*(_sentence(relation, each) for each in relation.phrases), *filter(None, [relation.description]), *examples]


def _missing(relation: Wanted) -> list[str]:
    """Return texts that are like a near miss: one that has the same kinds of thing, but says something else."""
    examples = [example.text for example in relation.not_examples]
    return [*(_sentence(relation, phrase) for phrase in relation.not_phrases or ["and"]), *examples]


def _sentence(relation: Wanted, phrase: str) -> str:
    head, tail = (" or ".join(types).lower() or "something" for types in (relation.head, relation.tail))
    return f"{head} {phrase} {tail}"
