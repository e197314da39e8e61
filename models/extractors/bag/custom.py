"""Trains and scores a `bag` model."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import nn

from factmill.conf.errors import UsageError
from factmill.models.evaluation.scoring import Graded, Results
from factmill.models.folder import ModelFolder
from factmill.models.nn.devices import best_device
from factmill.models.records import Evidence
from factmill.models.text.parsing import find_parser
from factmill.models.text.parsing.folder import LIBRARIES, bundled_parser
from factmill.models.training.calibration import LIFT
from factmill.models.training.examples import Example
from factmill.models.training.job import Job
from factmill.models.training.loop import Schedule, fit

from .batches import Batches
from .data import Bag, bags_of, is_bag, runs_both_ways
from .model import BagModel
from .objectives import OBJECTIVES
from .parses import with_parses

_BATCH_BAGS, _LEAST_STEPS = 32, 100
_VALIDATION = 3000
#: The curve needs facts far below any floor that extraction would use.
_LEAST_CONFIDENCE = 1e-3
_NO_EVIDENCE = Evidence("", [], "", "", "Other", "", (0, 0), "", "Other", "", (0, 0), 0.0, "asserted")


def train(job: Job) -> ModelFolder:
    return trained(job).save(job.out)


def trained(job: Job) -> BagModel:
    torch.manual_seed(job.seed)
    design = job.settings.classifier
    if "classifier.parser" not in job.settings.given:
        design = replace(design, parser=_parser(job.examples[0]) or design.parser)
    model = BagModel.start(design, job.schema, job.base)
    both_ways = runs_both_ways(job.examples)
    bags, validation = bags_of(job.examples), bags_of(job.validation, whole=True)
    if not any(bag.relations for bag in bags):
        raise UsageError(
            "No fact has its head and its tail in one sentence, which a bag model needs. Try --arch joint."
        )
    if design.parser not in LIBRARIES:
        find_parser(design.parser)
    if _needs_parses(model, job.examples):
        parsed = with_parses(bags + validation, find_parser(design.parser), model.reads_trees)
        bags, validation = parsed[: len(bags)], parsed[len(bags) :]
    validation = validation[:: 1 + len(validation) // _VALIDATION]
    epochs, size = job.epochs or (6 if model.config else 4), job.batch_size or _BATCH_BAGS
    steps = max(epochs * math.ceil(len(bags) / size), 0 if job.epochs else _LEAST_STEPS)
    # The loop gives layers that start at random five times this rate. Wider transformers need a lower one.
    rate = job.learning_rate or (20 / model.config["hidden_size"] ** 2 if model.config else 6e-4)
    fit(
        OBJECTIVES[design.denoise](model.network),
        model.network.encoder.body if model.config else nn.Identity(),
        lambda seed: Batches(model, bags, job.settings.bags.size, size, seed),
        Schedule(steps, 0, rate, job.seed, checks=max(epochs, 4)),
        (lambda: 100 * ranked(model, validation, both_ways).area()) if any(b.relations for b in validation) else None,
        job.checkpoint,
    )
    # Bags from `factmill bags` hold only a sample of the unrelated pairs, which lifts the odds already.
    if not is_bag(job.examples[0]):
        model.network.classifier.bias.data += LIFT
    return model


def score(folder: ModelFolder, examples: Sequence[Example], floor: float) -> Results:
    """Classify each pair over all its sentences. The mentions are given."""
    model, bags = BagModel.load(folder), bags_of(examples, whole=True)
    if _needs_parses(model, examples):
        bags = with_parses(bags, bundled_parser(folder.bundle()), model.reads_trees)
    model.network.to(best_device())
    return ranked(model, bags, runs_both_ways(examples), min(floor, _LEAST_CONFIDENCE))


def ranked(model: BagModel, bags: Sequence[Bag], one_answer: bool, floor: float = _LEAST_CONFIDENCE) -> Results:
    """With `one_answer`, as in SemEval, only the likeliest relation and direction of two entities counts."""
    results, relations = Results(), list(model.schema)
    answers: dict[frozenset, list[Graded]] = {}
    for bag, chances in zip(bags, model.classify(bags).tolist(), strict=True):
        results.expected.update(bag.relations)
        text, head, tail, *_ = bag.sentences[0]
        shown = _NO_EVIDENCE._replace(sentence=text, head=text[slice(*head)], tail=text[slice(*tail)])
        answers.setdefault(frozenset(bag.pair), []).extend(
            Graded(shown._replace(relation=relation, confidence=chance), relation, relation in bag.relations)
            for relation, chance in zip(relations, chances, strict=True)
            if chance >= floor
        )
    for found in answers.values():
        results.found += sorted(found, key=lambda graded: -graded.evidence.confidence)[: 1 if one_answer else None]
    return results


def _parser(example: Example) -> str | None:
    return example.record.get("parser") if example.record else None


def _needs_parses(model: BagModel, examples: Sequence[Example]) -> bool:
    """Bags from `bags --parser` have their types and their simplification, but not their trees."""
    design = model.network.design
    is_unparsed = any(_parser(each) != design.parser for each in examples)
    return model.reads_trees or ((design.simplify or design.types) and is_unparsed)
