"""Examples as batches of tensors, each label masked to what its example covers."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from factmill.conf.schema import QUALIFIER_TYPES, TYPES, Schema, own_types
from factmill.models.nn.padding import by_budget, padded
from factmill.models.records import STATUSES
from factmill.models.text.windows import Window, Windower
from factmill.models.training.augment import NameSwapper
from factmill.models.training.examples import Example, Fact, Mention
from factmill.models.training.mixture import Source, mix

from .labels import BEGIN_ANAPHOR, BEGIN_NAME, IN_ANAPHOR, IN_NAME, OUTSIDE, TAGS

Batch = dict[str, torch.Tensor]
_FILLS = {"ids": -1, "entities": -1, "tags": True, "types": True, "own_types": True}
#: Pairs grow with the square of this, so mentions past it are left to the tagger.
_MAX_MENTIONS = 80
_DOUBTFUL = 0.5
_PERSONAL_PRONOUN = re.compile(r"\b(?:he|him|his|she|her)\b", re.IGNORECASE)


def locate(window: Window, mentions: Sequence[Mention]) -> list[tuple[int, int, Mention]]:
    """Return the first and last token of each mention that the window holds."""
    offsets = window.offsets[1:-1]
    firsts = np.searchsorted(offsets[:, 1], [mention.start for mention in mentions], side="right") + 1
    lasts = np.searchsorted(offsets[:, 0], [mention.end for mention in mentions])
    located: list[tuple[int, int, Mention]] = []
    for first, last, mention in zip(firsts.tolist(), lasts.tolist(), mentions, strict=True):
        if (located[-1][1] if located else 0) < first <= last:
            located.append((first, last, mention))
    return located


def to_arrays(
    example: Example, windower: Windower, relations: dict[str, int], own: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    window = windower.whole(example.text)
    located = locate(window, example.mentions)
    tags = _allowed_tags(window, located, example)
    located = located[:_MAX_MENTIONS]
    numbers = {entity: number for number, entity in enumerate({mention.entity for *_, mention in located})}
    facts = [f for f in example.facts if f.head in numbers and f.tail in numbers and f.relation in relations]
    rows = [
        (numbers[fact.head], numbers[fact.tail], relations[fact.relation], STATUSES.index(fact.status), *fact[4:6])
        for fact in facts
    ]
    qualifiers = [_qualifiers(fact, numbers, example) for fact in facts]
    covered = np.array([example.relations is None or relation in example.relations for relation in relations])
    spans = [(first, last, window.sentences[first]) for first, last, _ in located]
    types = [[not mention.types or name in mention.types for name in TYPES] for *_, mention in located]
    owned = [[*(mention.own_type == name for name in own), mention.own_type not in own] for *_, mention in located]
    return {
        "ids": window.ids,
        "shapes": window.shapes,
        "tags": tags,
        "spans": np.array(spans, np.int64).reshape(-1, 3),
        "entities": np.array([numbers[mention.entity] for *_, mention in located], np.int64),
        "types": np.array(types, bool).reshape(-1, len(TYPES)),
        "own_types": np.array(owned, bool).reshape(-1, len(own) + 1),
        # Head, tail, relation, status, holds, stated. Padding has head and tail 0, a pair that no loss reads.
        "facts": np.array(rows, np.float32).reshape(-1, 6),
        "qualifiers": np.array(qualifiers, np.int64).reshape(-1, 2 + len(QUALIFIER_TYPES)),
        "holds": covered & ("holds" in example.complete),
        "stated": covered & ("stated" in example.complete),
        "links": np.array(["links" in example.complete]),
    }


def _qualifiers(fact: Fact, numbers: dict[int, int], example: Example) -> tuple[int, ...]:
    """Return whether the fact's qualifiers are labelled, whether it is former, and each value's entity or -1."""
    is_labelled = "qualifiers" in example.complete and fact.holds > _DOUBTFUL
    values = {key: numbers.get(entity, -1) for key, entity in fact.values}
    return is_labelled, fact.former, *(values.get(key, -1) for key in QUALIFIER_TYPES)


def _allowed_tags(window: Window, located: list[tuple[int, int, Mention]], example: Example) -> np.ndarray:
    tags = np.zeros((len(window.ids), TAGS), bool)
    tags[:, OUTSIDE] = True
    tags[:, [BEGIN_NAME, IN_NAME]] = "names" not in example.complete
    tags[:, [BEGIN_ANAPHOR, IN_ANAPHOR]] = "anaphors" not in example.complete
    # Labels often leave these unresolved, but they are anaphors all the same.
    pronouns = [match.start() for match in _PERSONAL_PRONOUN.finditer(example.text)]
    tags[np.isin(window.offsets[:, 0], pronouns), BEGIN_ANAPHOR] = True
    for first, last, mention in located:
        # A set that labels only some names has its own idea of where they end.
        trusted = mention.anaphor or "names" in example.complete
        tags[first : last + 1] = not trusted
        begin, inside = (BEGIN_ANAPHOR, IN_ANAPHOR) if mention.anaphor else (BEGIN_NAME, IN_NAME)
        tags[first, begin] = tags[first + 1 : last + 1, inside] = True
    return tags


class Batches(IterableDataset):
    """Endless batches of about `tokens` padded tokens."""

    def __init__(self, sources: Sequence[Source], windower: Windower, schema: Schema, tokens: int, seed: int) -> None:
        self.sources, self.windower, self.tokens, self.seed = sources, windower, tokens, seed
        self.relations = {relation: index for index, relation in enumerate(schema)}
        self.own_types = own_types(schema)
        swapped = (example for source in sources if source.swap for example in source.examples[:5000])
        self.swapper = NameSwapper(swapped, schema)

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        random = Random(f"{self.seed} {worker.id if worker else 0}")
        examples = mix(self.sources, self.swapper, random)
        while True:
            drawn = islice(examples, self.tokens // 2)
            pool = [to_arrays(example, self.windower, self.relations, self.own_types) for example in drawn]
            # Batches are alike in length and then in mentions, since padded pairs cost as much as padded tokens.
            pool.sort(key=lambda arrays: len(arrays["spans"]))
            groups = list(by_budget([_rounded_up(len(arrays["ids"])) for arrays in pool], self.tokens))
            for group in random.sample(groups, len(groups)):
                yield {name: padded([pool[index][name] for index in group], _FILLS.get(name, 0)) for name in pool[0]}


def _rounded_up(tokens: int) -> int:
    step = 4 if tokens < 64 else 16
    return -(-tokens // step) * step
