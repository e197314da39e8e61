"""Trains a `joint` model on passages that a seed base has labelled, as `factmill bags` writes them.

Such labels say nothing of the names that the base lacks, or of which names are one entity, and leave true facts out.
"""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import torch

from factmill.conf.schema import Schema
from factmill.models.folder import ModelFolder, find_model
from factmill.models.nn.base import find_base
from factmill.models.nn.devices import best_device
from factmill.models.resolution.lexicon import is_given_name
from factmill.models.resolution.values import read_date, read_number
from factmill.models.training.examples import Example, Fact, Mention, longest_first, with_inverses, without_overlaps
from factmill.models.training.job import Job
from factmill.models.training.loop import Schedule
from factmill.models.training.mixture import Source

from ..bag.matching import FUNCTION_WORDS
from . import custom
from .model import JointModel
from .onnx_runner import OnnxRunner
from .replay import adapted, akin_relations
from .teach import fill_labels
from .train import train as train_model

log = logging.getLogger("factmill")
#: Added to every fact's logit after training, since many of the pairs that counted as unrelated are not.
OMISSIONS = 2.0
_BATCH_TOKENS, _CHARACTERS_PER_TOKEN, _LEAST_STEPS = 768, 4.5, 300
_VALIDATION = 100
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ](?:\.|[\w-]*)"
_NAME = re.compile(rf"(?<![\w-]){_CAPITALISED}(?: ?(?:(?:of|de|van|von|&) )?{_CAPITALISED})*")
_VALUE = re.compile(r"\b(?:(?:\d\d? )?[A-Z][a-z]+(?: \d\d?,)? \d{3,4}|\d+(?:[,.]\d+)*)\b")


def train(job: Job) -> ModelFolder:
    return trained(job).save(job.out)


def trained(job: Job) -> JointModel:
    torch.manual_seed(job.seed)
    passages = [with_inverses(example, job.schema) for example in job.examples]
    start = job.base_model("joint") if job.base else find_model()
    if start is None:
        # The labels hold no types, so a relation cannot insist on any.
        schema = {id: replace(relation, head=(), tail=()) for id, relation in job.schema.items()}
        model = JointModel.start(find_base(str(job.base)), schema)
        examples = [part for each in passages for part in custom.fitted(with_guessed_names(each), model.windower())]
    else:
        model, examples = _continued(start, passages, job.schema)
    epochs, rate = (1, 1e-4) if start else (3, 3e-4 * min(1, 384 / model.network.encoder.width) ** 2)
    tokens = sum(len(example.text) for example in examples) / _CHARACTERS_PER_TOKEN
    batch = max(64, round(job.batch_size * tokens / len(examples))) if job.batch_size else _BATCH_TOKENS
    steps = math.ceil((job.epochs or epochs) * tokens / batch)
    schedule = Schedule(
        steps if job.epochs else max(steps, _LEAST_STEPS), batch, job.learning_rate or rate, job.seed, checks=3
    )
    validation = [with_inverses(example, job.schema) for example in job.validation[:_VALIDATION]]
    train_model(model, [Source(examples)], schedule, validation, job.checkpoint)
    model.network.relator.holds.bias.data += OMISSIONS
    return model


def with_guessed_names(example: Example) -> Example:
    """Complete a passage by rules: other names are runs of capitalised words, and short forms join their names."""
    text, related = example.text, _related(example)
    spans = [match.span() for match in _VALUE.finditer(text) if read_date(match[0]) or read_number(match[0])]
    for match in _NAME.finditer(text):
        first, _, rest = match[0].partition(" ")
        begins_sentence = text[max(match.start() - 3, 0) : match.start()].strip(' "')[-1:] in ".!?\n"
        if first.lower() in FUNCTION_WORDS:
            spans += [(match.end() - len(rest), match.end())] if rest[:1].isupper() and len(rest) > 1 else []
        elif len(match[0]) > 1 and (rest or not begins_sentence or text.count(first) > 1):
            spans.append(match.span())
    numbers = {name: entity for entity, names in example.names().items() for name in names}
    unused = len(example.mentions)
    guesses = [Mention(*span, numbers.setdefault(text[slice(*span)], unused + len(numbers))) for span in spans]
    sure = [mention for mention in example.mentions if mention.entity in related]
    found = without_overlaps([*sure, *longest_first([*example.mentions, *guesses])])
    typed = tuple(mention._replace(types=(_type(text[mention.start : mention.end]),)) for mention in found)
    named = replace(example, mentions=typed, complete=frozenset({"names", "anaphors", "links", "holds", "stated"}))
    return _merged(named, _short_forms(named))


def _type(name: str) -> str:
    if not any(map(str.isdigit, name)):
        return "Other"
    return "Date" if len(name) > 3 and read_date(name) else "Number" if read_number(name) else "Other"


def _short_forms(example: Example) -> dict[int, int]:
    """Return the one longer name that each short one stands for: a person's, or one with which it shares a fact."""
    words = {entity: max(names, key=len).replace(",", "").split() for entity, names in example.names().items()}
    roles: dict[int, set[tuple]] = {entity: set() for entity in words}
    for head, relation, tail, *_ in example.facts:
        roles.setdefault(head, set()).add((relation, "of", tail))
        roles.setdefault(tail, set()).add((head, relation))
    related = {frozenset((fact.head, fact.tail)) for fact in example.facts}
    longer: dict[int, list[int]] = {}
    for short, long in permutations(words, 2):
        if set(words[short]) < set(words[long]) and frozenset((short, long)) not in related:
            is_surname = words[short] == words[long][-1:] and is_given_name(words[long][0].lower())
            if is_surname or (roles[short] and roles[short] <= roles[long]):
                longer.setdefault(short, []).append(long)
    longest = {short: max(options, key=lambda each: len(words[each])) for short, options in longer.items()}
    return {short: long for short, long in longest.items() if all({*words[o]} <= {*words[long]} for o in longer[short])}


def _continued(folder: ModelFolder, passages: Sequence[Example], schema: Schema) -> tuple[JointModel, list[Example]]:
    """Return a trained model with these relations for its own, and the passages with the names that it finds."""
    start = JointModel.load(folder)
    parts = [part for passage in passages for part in custom.fitted(passage, start.windower())]
    log.info("Reading %s passages with the starting model.", f"{len(parts):,}")
    start.network.to(best_device())
    runner = start.runner() if torch.cuda.is_available() else OnnxRunner(folder.bundle(), torch.get_num_threads())
    unlabelled = [Example(part.text, complete=frozenset()) for part in parts]
    read = list(fill_labels(unlabelled, runner, start.windower(), start.schema))
    examples = [custom.with_own_types(each, schema) for each in map(with_found_names, parts, read)]
    return adapted(start, schema, akin_relations(examples, read)), examples


def with_found_names(example: Example, read: Example) -> Example:
    """Return what a model `read` in a passage, with the seed base's facts in place of its own."""
    related, unused = _related(example), 1 + max((mention.entity for mention in read.mentions), default=0)
    same: dict[int, int] = {}
    missed = []
    for known in (mention for mention in example.mentions if mention.entity in related):
        around = next((m for m in read.mentions if m.start <= known.start and known.end <= m.end), None)
        if around is None:
            missed.append(known._replace(entity=unused + known.entity))
        # "Columbia" in "Columbia University" is not the seed base's Columbia.
        elif known.end - known.start > 0.6 * (around.end - around.start):
            same.setdefault(unused + known.entity, around.entity)
    facts = tuple(fact._replace(head=unused + fact.head, tail=unused + fact.tail) for fact in example.facts)
    merged = _merged(replace(read, mentions=without_overlaps([*missed, *read.mentions]), facts=facts), same)
    # The model knows better whether the text denies a fact, or only lets it be guessed.
    surest = {
        (fact.head, fact.tail): fact for fact in sorted(read.facts, key=lambda fact: fact.holds) if fact.holds > 0.5
    }
    judged = [(fact, surest.get((fact.head, fact.tail), fact)) for fact in merged.facts]
    return replace(
        merged, facts=tuple(f._replace(status=by.status, stated=min(1.0, by.stated / by.holds)) for f, by in judged)
    )


def _related(example: Example) -> set[int]:
    return {end for fact in example.facts for end in (fact.head, fact.tail)}


def _merged(example: Example, same: dict[int, int]) -> Example:
    """Give entities the numbers of those that they are the `same` as, and drop the facts that lack two ends."""
    mentions = tuple(mention._replace(entity=same.get(mention.entity, mention.entity)) for mention in example.mentions)
    named = {mention.entity for mention in mentions}
    facts = {Fact(same.get(f.head, f.head), f.relation, same.get(f.tail, f.tail)) for f in example.facts}
    kept = sorted(fact for fact in facts if fact.head != fact.tail and {fact.head, fact.tail} <= named)
    return replace(example, mentions=mentions, facts=tuple(kept))
