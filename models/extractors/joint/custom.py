"""Trains a `joint` model on a user's examples."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

import torch

from factmill.conf.schema import TYPES, Schema
from factmill.models.evaluation.scoring import restricted
from factmill.models.folder import ModelFolder, find_model
from factmill.models.nn.base import find_base
from factmill.models.text.windows import Windower
from factmill.models.training.calibration import LIFT
from factmill.models.training.examples import Example, Fact, longest_first, without_overlaps
from factmill.models.training.job import Job
from factmill.models.training.loop import Schedule
from factmill.models.training.mixture import Source

from .confidence import Calibration
from .model import JointModel
from .probe import probe
from .replay import adapted, akin_relations, completed, replayed
from .train import calibrate
from .train import train as train_model

log = logging.getLogger("factmill")


class _Defaults(NamedTuple):
    epochs: int
    batch_size: int
    least_steps: int
    #: For an encoder of width 384. A wider one needs a lower rate.
    learning_rate: float


_ALONE, _CONTINUED = _Defaults(12, 16, 1500, 3e-4), _Defaults(4, 12, 80, 8e-5)
#: Under a deadline, steps are left out to keep up with it, so more can be planned.
_TIMED = _Defaults(8, 12, 80, 1.5e-4)
#: The replayed text per character of the user's, and the most characters that are read for it.
_REPLAYED, _MOST_REPLAYED = 1.0, 700_000
_PROBED_REPLAY, _CHARACTERS_PER_TOKEN = 100, 4.5
#: The chances that an example has its names swapped, and that a short one is joined to another.
_SWAP, _JOIN = 0.5, 0.2
#: Past this share of facts that relate a name to itself, the data's names are not what a trained model takes for names.
_MANY_LOOPS = 0.02
_BATCH_TOKENS = range(64, 4097)


def train(job: Job) -> ModelFolder:
    if "known_facts" in (job.examples[0].record or ()):
        from . import distant

        return distant.train(job)
    torch.manual_seed(job.seed)
    job = replace(job, examples=_by_text(job.examples))
    folder = job.base_model("joint") if job.base else find_model()
    if folder is None:
        examples = [_typed(example, job.schema) for example in job.examples]
        model = JointModel.start(find_base(str(job.base)), _widened(job.schema, examples))
        return _taught_alone(job, model, examples).save(job.out)
    start = JointModel.load(folder)
    loops = sum(fact.head == fact.tail for example in job.examples for fact in example.facts)
    if loops > _MANY_LOOPS * sum(len(example.facts) for example in job.examples):
        if job.only or start.schema.keys() <= job.schema.keys():
            examples = [_typed(example, job.schema) for example in job.examples]
            return _taught_alone(job, start.with_schema(_widened(job.schema, examples)), examples).save(job.out)
        log.warning("Warning: %s facts relate a name to itself. A model learns those only with --only.", f"{loops:,}")
    return continued(job, start).save(job.out)


def _taught_alone(job: Job, model: JointModel, examples: Sequence[Example]) -> JointModel:
    """Learn from the examples alone, even what a name is."""
    model.verbatim = not any(len(set(names)) > 1 for example in examples for names in example.names().values())
    parts = [part for example in examples for part in fitted(example, model.windower())]
    parts = [replace(part, complete=part.complete | {"names", "anaphors"}) for part in parts]
    schedule = _schedule(job, parts, model, _ALONE)
    train_model(model, [Source(parts)], schedule, job.validation, job.checkpoint)
    model.calibration = _lifted(calibrate(model.extractor(), job.validation))
    return model


def continued(job: Job, start: JointModel) -> JointModel:
    """Learn the new relations beside all that the starting model knows of names, types and its own relations."""
    parts = [part for each in restricted(job.examples, job.schema) for part in fitted(each, start.windower())]
    read = [with_own_types(each, job.schema) for each in completed(start, parts)]
    own = [replace(each, facts=tuple(f for f in each.facts if f.relation in job.schema)) for each in read]
    theirs = [replace(each, facts=tuple(f for f in each.facts if f.relation not in job.schema)) for each in read]
    keeps = not (job.only or start.schema.keys() <= job.schema.keys())
    schema = _widened((start.schema if keeps else {}) | job.schema, own)
    new, akin = [id for id in schema if id not in start.schema], akin_relations(own, theirs)
    model = adapted(start, schema, akin)
    model.verbatim = start.verbatim
    schedule = _schedule(job, read, model, _CONTINUED if job.deadline == math.inf else _TIMED)
    characters = _REPLAYED * schedule.steps * schedule.batch_tokens * _CHARACTERS_PER_TOKEN
    replay = replayed(start, new, akin, min(characters, _MOST_REPLAYED)) if keeps else []
    schedule = replace(schedule, batch_tokens=round(schedule.batch_tokens * (1 + _REPLAYED * keeps)))
    probed = Random(job.seed).sample(read, len(read))
    probe(model, [*replay[:_PROBED_REPLAY], *probed], new)
    sources = [Source(read, swap=_SWAP, join=_JOIN), Source(replay, _REPLAYED, swap=_SWAP, join=_JOIN)]
    validation = restricted(job.validation, job.schema)
    train_model(model, sources, schedule, validation, job.checkpoint)
    if not keeps:
        model.calibration = _lifted(calibrate(model.extractor(), validation))
        return model
    # The kept relations' confidences mean what they did, so the new ones are lifted in their own rows.
    model.calibration, model.threshold, relator = start.calibration, start.threshold, model.network.relator
    rows = [list(schema).index(id) for id in new]
    lift = math.log(start.threshold / (1 - start.threshold))
    relator.holds.bias.data[rows] += (lift - start.calibration.bias) / start.calibration.holds
    relator.stated.bias.data[rows] += lift - min(start.calibration.stated_bias, 0)
    return model


def _lifted(calibration: Calibration) -> Calibration:
    return calibration._replace(bias=round(calibration.bias + LIFT, 3), guesses=False)


def _by_text(examples: Sequence[Example]) -> list[Example]:
    """Make one example of those that each label one pair of the same text, or they would contradict each other."""
    groups: dict[object, list[Example]] = {}
    for number, example in enumerate(examples):
        groups.setdefault(example.text if example.pair else number, []).append(example)
    merged = []
    for group in groups.values():
        numbers: dict[str, int] = {}
        mentions, facts = [], []
        for each in group if len(group) > 1 else ():
            ends = {entity: numbers.setdefault(names[0], len(numbers)) for entity, names in each.all_names().items()}
            mentions += [mention._replace(entity=ends[mention.entity]) for mention in each.mentions]
            facts += [fact._replace(head=ends[fact.head], tail=ends[fact.tail]) for fact in each.facts]
        first, kept = group[0], without_overlaps(longest_first(mentions))
        merged.append(Example(first.text, kept, tuple(dict.fromkeys(facts)), first.complete) if kept else first)
    return merged


def fitted(example: Example, windower: Windower) -> list[Example]:
    """Cut an example into the windows that extraction would read."""
    windows = windower.windows(example.text, windower.sentences(example.text))
    return [example.crop(int(window.offsets[1, 0]), int(window.offsets[-2, 1])) for window in windows]


def _schedule(job: Job, parts: Sequence[Example], model: JointModel, defaults: _Defaults) -> Schedule:
    sample, windower = parts[:: 1 + len(parts) // 500], model.windower()
    length = sum(len(windower.whole(part.text).ids) for part in sample) / len(sample)
    tokens = min(max(round((job.batch_size or defaults.batch_size) * length), _BATCH_TOKENS[0]), _BATCH_TOKENS[-1])
    steps = math.ceil((job.epochs or defaults.epochs) * len(parts) * length / tokens)
    rate = job.learning_rate or defaults.learning_rate * min(1, 384 / model.network.encoder.width) ** 2
    steps = steps if job.epochs else max(steps, defaults.least_steps)
    return Schedule(steps, tokens, rate, job.seed, deadline=job.deadline)


def _typed(example: Example, schema: Schema) -> Example:
    """Give each mention one type: the data's, or else the first that one of its relations allows."""
    roles = {
        entity: tuple(type for type in allowed if type in TYPES) for _, _, entity, allowed in _ends(example, schema)
    }
    mentions = (m._replace(types=(m.types or roles.get(m.entity) or ("Other",))[:1]) for m in example.mentions)
    return with_own_types(replace(example, mentions=tuple(mentions)), schema)


def with_own_types(example: Example, schema: Schema) -> Example:
    """Give an entity that has no type which its relation allows the first that is in the user's own words."""
    types = _types(example)
    own = {
        entity: next((type for type in allowed if type not in TYPES), "")
        for _, _, entity, allowed in _ends(example, schema)
        if set(allowed).isdisjoint(types.get(entity, ()))
    }
    mentions = (m._replace(own_type=m.own_type or own.get(m.entity, "")) for m in example.mentions)
    return replace(example, mentions=tuple(mentions))


def _types(example: Example) -> dict[int, tuple[str, ...]]:
    """Return each entity's types, its own first."""
    return {m.entity: (m.own_type, *m.types) if m.own_type else m.types for m in example.mentions}


def _ends(example: Example, schema: Schema) -> Iterator[tuple[Fact, str, int, tuple[str, ...]]]:
    """Yield each fact's "head" and "tail" where they are typed, with the entity and the types that are allowed."""
    for fact in example.facts:
        for end in ("head", "tail") if fact.relation in schema else ():
            if allowed := getattr(schema[fact.relation], end):
                yield fact, end, getattr(fact, end), allowed


def _widened(schema: Schema, examples: Sequence[Example]) -> Schema:
    """Let each relation join the types that it does in the examples, or extraction would drop such facts."""
    schema = dict(schema)
    for example in examples:
        types = _types(example)
        for fact, end, entity, allowed in _ends(example, schema):
            if fact.holds > 0.5 and set(allowed).isdisjoint(types.get(entity, ())):
                wider: dict[str, Any] = {end: allowed + types.get(entity, ())[:1]}
                schema[fact.relation] = replace(schema[fact.relation], **wider)
    return schema
