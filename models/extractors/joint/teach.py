"""A trained model fills in the labels that an example lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from factmill.conf.schema import TYPES, Relation, Schema, own_types
from factmill.models.records import STATUSES
from factmill.models.text.windows import Window, Windower
from factmill.models.training.examples import Example, Fact, Mention, alternatives, without_overlaps

from .details import read_details
from .labels import Scores
from .own_types import voted_types
from .reading import Mentions, Runner, character_spans, find_candidates, find_mentions, group_mentions, sigmoid
from .targets import locate

#: Less likely facts are left out, and so count as false.
_LEAST_LOGIT = -4.0


def fill_labels(examples: Sequence[Example], runner: Runner, windower: Windower, schema: Schema) -> Iterator[Example]:
    """Yield each example with its own labels, and the model's as probabilities wherever its own are incomplete."""
    windows = [windower.whole(example.text) for example in examples]
    owners = {id(window): example for window, example in zip(windows, examples, strict=True)}
    chosen: dict[int, list[Mention]] = {}
    own = own_types(schema)

    def find(window: Window, tags: np.ndarray) -> Mentions:
        located = locate(window, _merged_mentions(owners[id(window)], window, find_mentions(window, tags)))
        chosen[id(window)] = [mention for *_, mention in located]
        rows = np.array([(first, last, mention.anaphor) for first, last, mention in located], np.int64).reshape(-1, 3)
        return Mentions(rows[:, 0], rows[:, 1], rows[:, 2] > 0, np.ones(len(rows)))

    for window, found, scores in runner.run(windows, find):
        example = owners[id(window)]
        if scores is None:
            yield Example(example.text)
            continue
        mentions, numbers = _grouped(example, chosen.pop(id(window)), found, scores)
        mentions = _with_own_types(mentions, scores, own)
        facts = _predicted_facts(window, found, mentions, scores, list(schema.values()))
        given = [
            f._replace(head=numbers[f.head], tail=numbers[f.tail])
            for f in example.facts
            if {f.head, f.tail} <= numbers.keys()
        ]
        kept = tuple(mention for mention in mentions if mention.entity >= 0)
        yield replace(Example(example.text, kept, _merged_facts(example, given, facts)), title=example.title)


def _merged_mentions(example: Example, window: Window, found: Mentions) -> tuple[Mention, ...]:
    """The example's mentions, then the model's, as entity -1, of the kinds that the example does not list in full."""
    predicted = [
        Mention(*span, -1, anaphor=anaphor)
        for span, anaphor in zip(character_spans(window, found), found.anaphor.tolist(), strict=True)
        if ("anaphors" if anaphor else "names") not in example.complete
    ]
    return without_overlaps([*example.mentions, *predicted])


def _grouped(
    example: Example, mentions: list[Mention], found: Mentions, scores: Scores
) -> tuple[list[Mention], dict[int, int]]:
    """Give every mention an entity and one type, and return the new number of each of the example's entities."""
    given = np.array([mention.entity for mention in mentions])
    links = scores.links
    if "links" in example.complete:
        links = np.where((given[:, None] >= 0) & (given >= 0), np.where(given[:, None] == given, 20.0, -20.0), links)
    by_name = {name: entity for entity, names in example.names().items() for name in names}
    keys: list[object] = []
    for mention in mentions:
        name = example.text[mention.start : mention.end]
        keys.append(mention.entity if mention.entity >= 0 else mention if mention.anaphor else by_name.get(name, name))
    entities = group_mentions(keys, found.anaphor, links).entities
    votes = np.zeros((len(mentions) + 1, len(TYPES)))
    for mention, entity, logits in zip(mentions, entities, scores.types, strict=True):
        allowed = np.array([not mention.types or name in mention.types for name in TYPES])
        votes[entity] += np.where(allowed, logits, -100.0) * (0.2 if mention.anaphor else 1.0)
    grouped = [m._replace(entity=e, types=(TYPES[votes[e].argmax()],)) for m, e in zip(mentions, entities, strict=True)]
    return grouped, {old: new for old, new in zip(given.tolist(), entities, strict=True) if old >= 0 and new >= 0}


def _with_own_types(mentions: list[Mention], scores: Scores, own: Sequence[str]) -> list[Mention]:
    """Give all of an entity's mentions the own type that one is labelled with, or else the model's."""
    votes = ((mention.entity, scores.own_types[index]) for index, mention in enumerate(mentions))
    types = voted_types(votes, own) | {mention.entity: mention.own_type for mention in mentions if mention.own_type}
    return [mention._replace(own_type=types.get(mention.entity, "")) for mention in mentions]


def _predicted_facts(
    window: Window, found: Mentions, mentions: list[Mention], scores: Scores, relations: list[Relation]
) -> dict[tuple, Fact]:
    entities = [mention.entity for mention in mentions]
    facts = {}
    candidates = find_candidates(scores, entities, window.sentences[found.first].tolist(), _LEAST_LOGIT)
    bests = [statements[0] for statements in candidates]
    for best, detail in zip(bests, read_details(scores, bests, relations, ~found.anaphor), strict=True):
        holds, stated = sigmoid(np.array([best.holds, best.stated])).round(2).tolist()
        key = (entities[best.head], relations[best.relation].id, entities[best.tail])
        values = tuple((name, entities[mention]) for name, mention in detail.values)
        facts[key] = Fact(*key, STATUSES[detail.status], holds, stated, detail.former, values)
    return facts


def _merged_facts(example: Example, given: list[Fact], predicted: dict[tuple, Fact]) -> tuple[Fact, ...]:
    settled = "holds" in example.complete
    covered = {relation for group in example.relations or () for relation, _ in alternatives(group)}
    facts = {
        key: fact
        for key, fact in predicted.items()
        if not (settled and (example.relations is None or key[1] in covered))
    }
    for fact in given:
        guesses = [predicted.get(key) or Fact(*key, holds=0.0, stated=0.0) for key in fact.readings()]
        guess = max(guesses, key=lambda each: each.holds)
        if "stated" not in example.complete:
            # A listed fact that the model finds unlikely is, given that it holds, about as likely to be stated.
            stated = min(1.0, guess.stated / max(guess.holds, 0.3))
            fact = guess._replace(holds=1.0, stated=round(stated, 2))
        facts[guess[:3]] = guess._replace(status=fact.status, holds=fact.holds, stated=fact.stated)
    return tuple(fact for fact in facts.values() if fact.head != fact.tail)
