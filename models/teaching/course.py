"""The rounds of labelling, within a time limit. After the first, a student chooses what the teacher is asked."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from ..discovery.meaning import SentenceVectors
from ..extractors.joint.custom import continued
from ..extractors.joint.model import JointModel
from ..nn.devices import best_device
from ..records import Document
from ..training.formats import from_native
from ..training.job import Job
from .labels import Label, Passage, Teacher
from .passages import Pool, passages_in, shortlist
from .wanted import Wanted


class _Round(NamedTuple):
    #: The shares of the time, and of the most passages, that are used when it ends.
    time: float
    passages: float


#: The shares of the time that are used when the corpus is read, and when its shortlist is encoded.
_READ, _ENCODED = 0.06, 0.11
_ROUNDS = (_Round(0.27, 0.35), _Round(0.47, 0.65), _Round(0.66, 1.0))
_REVISED = 0.71
#: The most of a round's time that its student may take to learn, and then to read.
_LEARNING, _READING = 0.05, 0.015
#: The passages to choose from: for each minute, for each that is labelled, and at most.
_POOL_PER_MINUTE, _POOL_PER_LABEL, _LARGEST_POOL = 600, 6, 30_000


@dataclass(frozen=True)
class Clock:
    started: float
    seconds: float

    def at(self, share: float) -> float:
        """Return the `time.monotonic()` at which this share of the time is used."""
        return self.started + share * self.seconds

    def after(self, share: float) -> float:
        return time.monotonic() + share * self.seconds

    def is_past(self, share: float) -> bool:
        return time.monotonic() > self.at(share)

    def left(self) -> str:
        return f"at most {timedelta(seconds=round(max(self.at(1) - time.monotonic(), 0)))} left"


@dataclass(frozen=True)
class Course:
    wanted: Sequence[Wanted]
    teacher: Teacher
    #: The student's job, without examples.
    job: Job
    clock: Clock
    most_passages: int | None
    #: Takes a line of progress, and whether the next may replace it.
    say: Callable[[str, bool], None]

    def shortlist(self, documents: Iterable[str]) -> tuple[list[str], bool]:
        """Return the passages to choose from, and whether there was time to look at every document."""
        unread, is_whole = iter(documents), True

        def passages() -> Iterable[str]:
            nonlocal is_whole
            for count, document in enumerate(unread):
                if count >= 1000 and self.clock.is_past(_READ):
                    is_whole = False
                    return
                if count % 10_000 == 0:
                    self._say(f"Looking through the documents: {count:,} read")
                yield from passages_in(document)

        by_labels = _POOL_PER_LABEL * self.most_passages if self.most_passages else math.inf
        size = min(_POOL_PER_MINUTE * max(self.clock.seconds / 60, 2), by_labels, _LARGEST_POOL)
        return shortlist(passages(), self.wanted, round(size)), is_whole

    def run(self, texts: Sequence[str], start: JointModel) -> list[Label]:
        """Return labels for the user's examples, and for as many of the `texts` as the limits allow."""
        self._say(f"Ranking {len(texts):,} passages by their meaning")
        pool = Pool(texts, self.wanted, SentenceVectors(), self.clock.at(_ENCODED), self.job.seed)
        examples = [Passage(each.text, about) for about in self.wanted for each in about.examples + about.not_examples]
        most = self.most_passages or len(pool.texts)
        asked = pool.take(self.teacher.answered(pool.texts)[:most])
        labels: dict[str, Label] = {}
        reader = start
        reader.network.to(best_device())

        def label(passages: Sequence[Passage]) -> None:
            for first in range(0, len(passages), self.teacher.batch):
                for each in self.teacher.label(passages[first : first + self.teacher.batch], reader):
                    labels[each.text] = each.corrected(self.wanted)

        label(examples + asked)
        pool.learn(labels.values())
        for number, ends in enumerate(_ROUNDS, 1):
            quota = math.ceil(ends.passages * most) if self.most_passages else most
            if len(asked) >= quota or pool.is_empty or (asked and self.clock.is_past(ends.time)):
                continue
            unsure = {}
            if number > 1 and _facts(labels.values()):
                self._say(f"Round {number} of {len(_ROUNDS)}: training a student to choose the passages", False)
                reader = self._student(start, labels.values())
                unsure = self._unsure(reader, pool.promising()[: _POOL_PER_LABEL * len(asked)])
            drawn = pool.draw(unsure)
            while batch := list(islice(drawn, min(self.teacher.batch, quota - len(asked)))):
                asked += batch
                label(batch)
                pool.learn(labels.values())
                counts = f"{len(asked):,} passages labelled, {_facts(labels.values()):,} facts found"
                self._say(f"Round {number} of {len(_ROUNDS)}: {counts}")
                if self.clock.is_past(ends.time):
                    break
        # The teacher now knows terms that it missed in the early passages.
        for first in range(0, len(asked), self.teacher.batch):
            if not self.clock.is_past(_REVISED):
                self._say(f"Going over the labels: {first:,} of {len(asked):,} passages")
                label(asked[first : first + self.teacher.batch])
        self._say(f"Labelled {len(labels):,} passages with {_facts(labels.values()):,} facts", False)
        return list(labels.values())

    def _student(self, start: JointModel, labels: Iterable[Label]) -> JointModel:
        examples = [from_native(label.record()) for label in labels]
        job = replace(self.job, examples=examples, only=True, deadline=self.clock.after(_LEARNING))
        return continued(job, start)

    def _unsure(self, student: JointModel, texts: Sequence[str]) -> dict[str, list[str]]:
        """Return, for each relation, the texts in which the student finds it, those nearest to even odds first."""
        extractor, deadline = student.extractor(), self.clock.after(_READING)
        doubts: dict[str, dict[str, float]] = {relation.id: {} for relation in self.wanted}
        for first in range(0, len(texts), 256):
            documents = [Document("", text) for text in texts[first : first + 256]]
            for document, found in zip(documents, extractor.extract(documents, 0.05), strict=True):
                for evidence in found:
                    gaps = doubts[evidence.relation]
                    gaps[document.text] = min(gaps.get(document.text, 1), abs(evidence.confidence - student.threshold))
            if time.monotonic() > deadline:
                break
        return {id: sorted(gaps, key=gaps.__getitem__) for id, gaps in doubts.items()}

    def _say(self, text: str, passing: bool = True) -> None:
        self.say(f"{text}; {self.clock.left()}", passing)


def _facts(labels: Iterable[Label]) -> int:
    return sum(claim.is_fact for label in labels for claim in label.claims)
