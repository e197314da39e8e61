"""Documents in, evidence out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import log
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from factmill.conf.schema import LITERAL_TYPES, TYPES, Schema, own_types
from factmill.models.records import STATUSES, Document, Evidence, Qualifiers, Span, Status
from factmill.models.text.windows import Window, Windower

from .confidence import Calibration, Signals
from .details import read_details
from .entities import NO_LINK, EntityTable, checked_links, name_key
from .labels import Scores
from .own_types import voted_types
from .pronouns import agreeing_links
from .reading import Habits, Mentions, Runner, character_spans, find_candidates, find_mentions, group_mentions, softmax

#: A run-on sentence is quoted only this far on either side of the two mentions.
_QUOTED_CHARACTERS = 500


class _End(NamedTuple):
    entity: int
    span: Span
    sentence: int


class _Statement(NamedTuple):
    head: _End
    relation: int
    tail: _End
    status: Status
    qualifiers: Qualifiers
    confidence: float
    signals: Signals


@dataclass
class Page:
    """A document while its windows are read. `text` is the document's, after `shift` characters of title."""

    text: str
    shift: int
    title_end: int
    sentences: list[Span]
    entities: EntityTable = field(default_factory=EntityTable)
    statements: list[_Statement] = field(default_factory=list)
    #: For each name: its entity's number, and its logits for the schema's own types.
    own_types: list[tuple[int, np.ndarray]] = field(default_factory=list)


class JointExtractor:
    def __init__(
        self,
        runner: Runner,
        tokenizer: Tokenizer,
        schema: Schema,
        calibration: Calibration,
        habits: Habits,
        verbatim: bool,
    ) -> None:
        """With `verbatim`, each name is an entity of its own, which may have a relation with itself."""
        self._runner, self._calibration, self._verbatim = runner, calibration, verbatim
        self._windower = Windower(tokenizer, habits.sentences_by_names, habits.skips_nameless)
        self._find = partial(find_mentions, least=habits.least_mention)
        self._checks_pronouns = habits.checks_pronouns
        self._relations, self._own_types = list(schema.values()), own_types(schema)

    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Evidence]]:
        return [[evidence for evidence, _ in found] for found in self.explain(documents, floor)]

    def explain(self, documents: Sequence[Document], floor: float) -> list[list[tuple[Evidence, Signals]]]:
        """As `extract`, with the signals behind each confidence."""
        pages = [page_of(document, self._windower) for document in documents]
        owners: dict[int, Page] = {}

        def windows() -> Iterator[Window]:
            for page in pages:
                for window in self._windower.windows(page.text, page.sentences, page.title_end):
                    owners[id(window)] = page
                    yield window

        for window, mentions, scores in self._runner.run(windows(), self._find):
            page = owners.pop(id(window))
            if scores is not None:
                self._read(page, window, mentions, scores, floor)
        return [self._evidence(page) for page in pages]

    def _read(self, page: Page, window: Window, mentions: Mentions, scores: Scores, floor: float) -> None:
        spans = character_spans(window, mentions)
        names = [name_key(page.text[start:end]) for start, end in spans]
        anaphor = mentions.anaphor.tolist()
        keys: list[object] = [index if anaphor[index] else name for index, name in enumerate(names)]
        types = softmax(scores.types)
        if self._verbatim:
            links = np.full_like(scores.links, NO_LINK)
        else:
            links = checked_links(names, types, mentions.anaphor, scores.links)
        if self._checks_pronouns:
            links = agreeing_links(names, types, mentions.anaphor, links)
        grouping = group_mentions(keys, mentions.anaphor, links)
        members: dict[int, list[int]] = {}
        for index, entity in enumerate(grouping.entities):
            if not anaphor[index]:
                members.setdefault(entity, []).append(index)
        numbers = {
            entity: page.entities.add([names[index] for index in indices], types[indices].sum(0))
            for entity, indices in members.items()
        }
        if self._own_types:
            page.own_types += [(numbers[each], scores.own_types[index]) for each in members for index in members[each]]
        # A title that is not part of the text names entities, but is no evidence. Nor is the stray "the" that a
        # model tags when its data disagree on whether names include it.
        entities = [
            entity if start >= page.shift and name.lower() != "the" else -1
            for entity, name, (start, _) in zip(grouping.entities, names, spans, strict=True)
        ]
        sentences = window.sentences[mentions.first].tolist()
        fresh = (mentions.last >= window.fresh).tolist()
        sureness = np.log(mentions.probability * grouping.certainty + 1e-6).tolist()
        least = self._calibration.least_holds(floor, float(scores.stated.max()))
        facts = [
            fact
            for statements in find_candidates(scores, entities, sentences, least, self._verbatim)
            for rank, fact in enumerate(statements)
            if (rank == 0 or fact.stated >= 0) and (fresh[fact.head] or fresh[fact.tail])
        ]
        in_text = np.array([start >= page.shift for start, _ in spans])
        details = read_details(scores, facts, self._relations, in_text & ~mentions.anaphor)
        for (head, relation, tail, holds, stated), detail in zip(facts, details, strict=True):
            resolved = grouping.certainty[head] * grouping.certainty[tail]
            signals = Signals(holds, stated, sureness[head] + sureness[tail], resolved, log(detail.certainty))
            confidence = round(self._calibration.confidence(signals), 4)
            if confidence < floor:
                continue
            qualifiers: Qualifiers = {key: names[mention] for key, mention in detail.values}
            if detail.former:
                qualifiers["former"] = True
            first, second = (_End(numbers[entities[end]], spans[end], sentences[end]) for end in (head, tail))
            status = STATUSES[detail.status]
            page.statements.append(_Statement(first, relation, second, status, qualifiers, confidence, signals))

    def _evidence(self, page: Page) -> list[tuple[Evidence, Signals]]:
        """Keep a fact's every statement, or else its one best guess."""
        entities = page.entities.resolve()
        own = voted_types(((entities[number], logits) for number, logits in page.own_types), self._own_types)
        found = []
        seen: set[tuple] = set()
        for statement in sorted(page.statements, key=lambda statement: -statement.confidence):
            relation, head_end, tail_end = self._relations[statement.relation], statement.head, statement.tail
            if relation.symmetric and entities[tail_end.entity].name < entities[head_end.entity].name:
                head_end, tail_end = tail_end, head_end
            head, tail = entities[head_end.entity], entities[tail_end.entity]
            head_type = _type_at(relation.head, head.type, own.get(head))
            tail_type = _type_at(relation.tail, tail.type, own.get(tail))
            if not (head_type and tail_type):
                continue
            fact = (head.name, relation.id, tail.name)
            place = (*fact, head_end.sentence, tail_end.sentence)
            looped = head.name == tail.name and not self._verbatim
            if looped or place in seen or (fact in seen and statement.signals.stated < 0):
                continue
            seen |= {fact, place}
            quoted = _quoted(page, head_end, tail_end)
            evidence = Evidence(
                " ".join(page.text[start:end] for start, end in quoted),
                [_in_document(page, span) for span in quoted],
                relation.id,
                *(head.name, head_type, page.text[slice(*head_end.span)], _in_document(page, head_end.span)),
                *(tail.name, tail_type, page.text[slice(*tail_end.span)], _in_document(page, tail_end.span)),
                statement.confidence,
                statement.status,
                statement.qualifiers or None,
            )
            found.append((evidence, statement.signals))
        return sorted(found, key=lambda pair: (pair[0].head_span, pair[0].tail_span, pair[0].relation))


def page_of(document: Document, windower: Windower) -> Page:
    title, text = " ".join(document.title.split()), document.text
    titled = text.startswith(title) and text[len(title) : len(title) + 1] in ("\n", "\r")
    line = f"{title}\n\n" if title and not titled else ""
    return Page(line + text, len(line), len(title), windower.sentences(line + text))


def _type_at(allowed: tuple[str, ...], built_in: str, own: str | None) -> str | None:
    """Return an entity's type at an end of a relation, or None if it cannot stand there."""
    if not allowed or built_in in allowed or own in allowed:
        return own or built_in
    if own or built_in in LITERAL_TYPES:
        return None
    # A user's own type is mostly learnt from such facts, so one that the model finds is itself a sign of the type.
    return next((type for type in allowed if type not in TYPES), None)


def _quoted(page: Page, head: _End, tail: _End) -> list[Span]:
    """Return the spans of the one or two sentences that hold the mentions."""
    earliest = min(head.span[0], tail.span[0]) - _QUOTED_CHARACTERS
    latest = max(head.span[1], tail.span[1]) + _QUOTED_CHARACTERS
    sentences = [page.sentences[index] for index in sorted({head.sentence, tail.sentence})]
    return [(max(start, earliest), min(end, latest)) for start, end in sentences]


def _in_document(page: Page, span: Span) -> Span:
    return span[0] - page.shift, span[1] - page.shift
