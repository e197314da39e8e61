"""Further edges from text, as in a universal schema: the sentences that join entities, and their names' words."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from factmill.conf.schema import LITERAL_TYPES
from factmill.models.extractors.bag.matching import FUNCTION_WORDS

from ..explore.quotes import place_of
from ..graph.labels import relation_label
from ..store import Version
from ..store.queries import read_best
from ..tables import FACT_KEY
from .numbering import MOST_FACTS, Numbered

#: The words between two mentions are a relation if they are so few, and join so many pairs. The commonest are kept.
_LONGEST_PHRASE, _LEAST_PAIRS, _MOST_PHRASES = 5, 5, 200
#: A word in more names than this says little of any.
_MOST_BEARERS = 200
_LAST_WORD, _OTHER_WORD = "has a name that ends in", "has a name with"
_WORD, _TOKEN = re.compile(r"[^\W\d]{3,}"), re.compile(r"\w+|\S")
_QUOTED = ("sentence", "sentence_spans", "head_span", "tail_span", "head_mention", "tail_mention")

#: Two nodes and the label between them.
Hint = tuple[int, str, int]


@dataclass(frozen=True)
class Hints:
    #: Their relations are numbered on from the facts', and the words of names on from the entities.
    edges: Tensor
    labels: list[str]
    words: list[str]
    sentences: dict[Hint, str]


def no_hints() -> Hints:
    return Hints(torch.empty(0, 3, dtype=torch.long), [], [], {})


def find_hints(version: Version, graph: Numbered) -> Hints:
    sentences = _from_sentences(version, graph)
    named = list(_name_words(graph))
    bearers = Counter(word for *_, word in named)
    words = sorted(word for word, count in bearers.items() if 1 < count <= _MOST_BEARERS)
    nodes = {word: number for number, word in enumerate(words, len(graph.types))}
    hints = [*((entity, label, nodes[word]) for entity, label, word in named if word in nodes), *sentences][:MOST_FACTS]

    labels = sorted({label for _, label, _ in hints})
    kinds = {label: number for number, label in enumerate(labels, len(graph.relations))}
    edges = torch.tensor([(first, kinds[label], second) for first, label, second in hints], dtype=torch.long)
    return Hints(edges.view(-1, 3), labels, words, sentences)


def _from_sentences(version: Version, graph: Numbered) -> dict[Hint, str]:
    """Join the two ends of each record by the words between them, and by "perhaps" if the record made no fact.

    Other entities of the sentence are not joined: a model would learn that whatever stands together is a fact.
    """
    numbers = {entity["id"]: number for number, entity in enumerate(graph.entities)}
    facts = {(head, graph.relations[kind], tail) for head, kind, tail in graph.facts.tolist()}
    found: list[tuple[Hint, str]] = []
    for record in _records(version):
        head, tail = numbers.get(record["head_id"]), numbers.get(record["tail_id"])
        if head is None or tail is None or not (text := record["sentence"]):
            continue
        if (head, record["relation"], tail) not in facts:
            found.append(((head, f"perhaps {relation_label(version.schema, record['relation'])}", tail), text))
        ends = {"head": head, "tail": tail}
        places = sorted(
            (place_of(record, end, graph.entities[entity]["aliases"]), entity) for end, entity in ends.items()
        )
        ((_, start), first), ((stop, _), second) = places
        if start and len(between := _TOKEN.findall(text[start:stop].lower())) <= _LONGEST_PHRASE:
            found.append(((first, f'"{" ".join(["…", *between, "…"])}"', second), text))
    sentences = dict(sorted(found))
    commonest = Counter(label for _, label, _ in sentences).most_common(_MOST_PHRASES)
    kept = {label for label, pairs in commonest if pairs >= _LEAST_PAIRS}
    return {hint: text for hint, text in sentences.items() if hint[1] in kept}


def _records(version: Version) -> Iterator[dict[str, Any]]:
    """Yield the asserted records, however unsure."""
    rows = read_best(version, "support", FACT_KEY, {"status": ["asserted"]}, _QUOTED, lambda found: found[:MOST_FACTS])
    return (record for batch in rows.to_batches(10_000) for record in batch.to_pylist())


def _name_words(graph: Numbered) -> Iterator[tuple[int, str, str]]:
    for number, entity in enumerate(graph.entities):
        if entity["type"] not in LITERAL_TYPES:
            words = [word for word in _WORD.findall(entity["name"].lower()) if word not in FUNCTION_WORDS]
            labels = dict.fromkeys(words, _OTHER_WORD) | dict.fromkeys(words[-1:], _LAST_WORD)
            yield from ((number, label, word) for word, label in labels.items())
