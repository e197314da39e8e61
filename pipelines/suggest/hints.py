"""Further edges from text, as in a universal schema: the sentences that join entities, and their names' words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import torch
from torch import Tensor

from factmill.conf.schema import LITERAL_TYPES
from factmill.models.extractors.bag.matching import FUNCTION_WORDS
from factmill.models.records import Span

from ..explore.quotes import place_of
from ..store import Version
from ..store.queries import read_best
from .numbering import MOST_FACTS, Numbered

#: The words between two mentions are a relation if they are so few, and join so many pairs. The commonest are kept.
_LONGEST_PHRASE, _LEAST_PAIRS, _MOST_PHRASES = 5, 5, 200
#: A sentence with more entities than this is a list, and a word in more names says little of any.
_MOST_IN_SENTENCE, _MOST_BEARERS = 12, 200
#: The relations that are no phrase.
NEAR, LAST_WORD, OTHER_WORD = "is named near", "has a name that ends in", "has a name with"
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
    joined = dict(pair for sentence in sorted(_sentences(version, graph).items()) for pair in _pairs(*sentence))
    phrases = Counter(phrase for _, phrase, _ in joined).most_common(_MOST_PHRASES)
    kept = {phrase for phrase, pairs in phrases if pairs >= _LEAST_PAIRS}
    sentences = {(a, phrase if phrase in kept else NEAR, b): text for (a, phrase, b), text in joined.items()}
    for head, _, tail in graph.facts.tolist():  # Of a fact's own ends, that they stand near each other says nothing.
        sentences.pop((head, NEAR, tail), None)
        sentences.pop((tail, NEAR, head), None)

    named = list(_name_words(graph))
    bearers = Counter(word for *_, word in named)
    words = sorted(word for word, count in bearers.items() if 1 < count <= _MOST_BEARERS)
    nodes = {word: number for number, word in enumerate(words, len(graph.types))}
    hints = [*((entity, label, nodes[word]) for entity, label, word in named if word in nodes), *sentences][:MOST_FACTS]

    labels = sorted({label for _, label, _ in hints})
    kinds = {label: number for number, label in enumerate(labels, len(graph.relations))}
    edges = torch.tensor([(first, kinds[label], second) for first, label, second in hints], dtype=torch.long)
    return Hints(edges.view(-1, 3), labels, words, sentences)


def _sentences(version: Version, graph: Numbered) -> dict[str, dict[int, Span]]:
    """Return where the graph's entities stand in each sentence that asserts anything, however unsurely."""
    numbers = {entity["id"]: number for number, entity in enumerate(graph.entities)}
    asserted = {"status": ["asserted"]}
    rows = read_best(version, "support", ["head_id", "tail_id"], asserted, _QUOTED, lambda found: found[:MOST_FACTS])
    sentences: dict[str, dict[int, Span]] = defaultdict(dict)
    for record in (record for batch in rows.to_batches(10_000) for record in batch.to_pylist()):
        for end in ("head", "tail"):
            if (entity := numbers.get(record[f"{end}_id"])) is not None:
                span = place_of(record, end, graph.entities[entity]["aliases"])
                if span[1]:
                    places = sentences[record["sentence"]]
                    places[entity] = min(span, places.get(entity, span))
    return sentences


def _pairs(text: str, places: dict[int, Span]) -> Iterator[tuple[Hint, str]]:
    """Yield each two entities of a sentence in their order, with the words between them if those are few."""
    if len(places) <= _MOST_IN_SENTENCE:
        for first, second in combinations(sorted(places, key=lambda entity: (places[entity], entity)), 2):
            between = _TOKEN.findall(text[places[first][1] : places[second][0]].lower())
            phrase = f'"… {" ".join([*between, "…"])}"' if len(between) <= _LONGEST_PHRASE else NEAR
            yield (first, phrase, second), text


def _name_words(graph: Numbered) -> Iterator[tuple[int, str, str]]:
    for number, entity in enumerate(graph.entities):
        if entity["type"] not in LITERAL_TYPES:
            words = [word for word in _WORD.findall(entity["name"].lower()) if word not in FUNCTION_WORDS]
            labels = dict.fromkeys(words, OTHER_WORD) | dict.fromkeys(words[-1:], LAST_WORD)
            yield from ((number, label, word) for word, label in labels.items())
