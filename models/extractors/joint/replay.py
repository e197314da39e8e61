"""Adds a user's relations to a trained model, and replays what it knew so that it does not forget."""

import logging
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from factmill.conf.schema import Schema
from factmill.models.nn.devices import best_device
from factmill.models.recipe.markup import written_passages
from factmill.models.training.examples import Example

from .model import JointModel
from .teach import fill_labels

log = logging.getLogger("factmill")
#: A new relation starts from a known one that agrees with it this well, as an F1.
_LEAST_AGREEMENT = 0.15
_POSSIBLE = 0.1


def completed(start: JointModel, examples: Sequence[Example]) -> list[Example]:
    """Return the examples with what the starting model finds where their own labels say nothing."""
    log.info("Reading %s passages with the starting model.", f"{len(examples):,}")
    start.network.to(best_device())
    filled = list(fill_labels(examples, start.runner(), start.windower(), start.schema))
    start.network.cpu()
    return filled


def replayed(start: JointModel, new: Sequence[str], akin: dict[str, str], characters: float) -> list[Example]:
    """Return up to so much of the text written for the project, as the starting model reads it.

    It counts against a new relation, except where the model finds the one that this is akin to.
    """
    written = [passage.text for passage in written_passages()]
    Random(0).shuffle(written)
    count = 1 + bisect_left(list(accumulate(map(len, written))), characters)
    examples = []
    for example in completed(start, [Example(text, complete=frozenset()) for text in written[:count]]):
        found = {fact.relation for fact in example.facts if fact.holds > _POSSIBLE}
        examples.append(replace(example, relations=(*start.schema, *(id for id in new if akin.get(id) not in found))))
    return examples


def adapted(start: JointModel, schema: Schema, akin: dict[str, str]) -> JointModel:
    """Return a copy of the model with these relations. A new one starts as the known one that it is `akin` to."""
    akin = {id: known for id, known in akin.items() if id not in start.schema}
    for id, known in akin.items():
        log.info("%s starts from %s (%s).", id, known, start.schema[known].label)
    return start.with_schema(schema, akin)


def akin_relations(examples: Iterable[Example], read: Iterable[Example]) -> dict[str, str]:
    """Return, for each of the examples' relations, the one that a model found between most nearly the same pairs."""
    ours, theirs, both = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for example, found in zip(examples, read, strict=True):
        sure = [fact for fact in found.facts if fact.holds > 0.5]
        ours.update(fact.relation for fact in example.facts)
        # Labels may be silent on most things, so only the heads that they know count against a relation.
        heads = {fact.head for fact in example.facts}
        theirs.update(fact.relation for fact in sure if fact.head in heads)
        both.update(
            (a.relation, b.relation) for a in example.facts for b in sure if (a.head, a.tail) == (b.head, b.tail)
        )
    scored = sorted((2 * count / (ours[own] + theirs[known]), own, known) for (own, known), count in both.items())
    return {own: known for score, own, known in scored if score >= _LEAST_AGREEMENT}
