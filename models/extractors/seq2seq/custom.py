"""Trains a `seq2seq` model on a user's examples."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

import numpy as np
import torch
from torch import nn
from torch.utils.data import IterableDataset, get_worker_info

from factmill.models.evaluation.scoring import documents_of, evaluate, grade
from factmill.models.folder import ModelFolder
from factmill.models.nn.base import DEFAULT_BASE
from factmill.models.records import Span
from factmill.models.text.sentences import split_sentences
from factmill.models.training.calibration import LIFT, fit_weights
from factmill.models.training.examples import Example, occurrences
from factmill.models.training.job import Job
from factmill.models.training.loop import Schedule, fit

from .extractor import UNCALIBRATED
from .model import Seq2seqModel
from .passages import MAX_SYMBOLS, Passage, stacked
from .phrases import with_phrases
from .starts import RANDOM, start_parts

_EPOCHS, _BATCH_SIZE, _LEAST_STEPS = 12, 16, 400
#: The peak rate for an encoder of width 384. A wider one needs a lower rate.
_LEARNING_RATE = 3e-4
#: Batches are cut from this many batches' worth of passages, sorted by length.
_POOL_BATCHES = 200
_Item = tuple[Passage, list[int]]


def train(job: Job) -> ModelFolder:
    torch.manual_seed(job.seed)
    model = _start(job)
    items = [item for example in job.examples for item in _items(model, example)]
    size = job.batch_size or _BATCH_SIZE
    steps = math.ceil((job.epochs or _EPOCHS) * len(items) / size)
    steps = steps if job.epochs else max(steps, _LEAST_STEPS)
    rate = job.learning_rate or _LEARNING_RATE * min(1, 384 / model.network.encoder.config.hidden_size) ** 2
    fit(
        model.network,
        _pretrained(model),
        lambda seed: _Batches(items, size, seed),
        Schedule(steps, 0, rate, job.seed, plain=job.plain),
        (lambda: evaluate(model.extractor(), job.validation).best_f1()[0]) if job.validation else None,
        job.checkpoint,
    )
    model.calibration = _calibration(model, job.validation)
    return model.save(job.out)


def _start(job: Job) -> Seq2seqModel:
    counts = [len(split_sentences(example.text)) for example in job.examples]
    sentences, settings = int(np.quantile(counts, 0.999, method="higher")), job.settings.seq2seq
    schema = with_phrases(job.schema)
    if job.base != RANDOM and (folder := job.base_model("seq2seq")):
        return Seq2seqModel.load(folder).with_schema(schema, sentences, settings.beams)
    texts = [example.text for example in job.examples] + [f" {each.phrase} and" for each in schema.values()] * 2
    parts = start_parts(job.base or DEFAULT_BASE, settings, texts, freeze=not job.plain)
    return Seq2seqModel(parts, schema, sentences, settings.beams)


def _pretrained(model: Seq2seqModel) -> nn.Module:
    return nn.ModuleList([model.network.encoder, model.network.decoder])


def _items(model: Seq2seqModel, example: Example) -> Iterator[_Item]:
    """Yield each passage with the sentence that states its facts, in the order in which their names first appear."""
    places: dict[int, list[Span]] = {}
    for mention in example.mentions:
        if not mention.anaphor:
            places.setdefault(mention.entity, []).append(mention[:2])
    for entity, names in example.all_names().items():
        places.setdefault(entity, [span for name in names for span in occurrences(name, example.text)])
    for passage in model.cutter.cut(example.text, split_sentences(example.text)):
        inside = {
            entity: [(start - passage.start, end - passage.start) for start, end in spans if start >= passage.start]
            for entity, spans in places.items()
        }
        triples = set()
        for fact in example.facts:
            ends = product(inside.get(fact.head, ()), inside.get(fact.tail, ()))
            found = next((pair for pair in ends if max(pair[0][1], pair[1][1]) <= len(passage.text)), None)
            if found and fact.status == "asserted":
                triples.add((*found, fact.relation.partition("|")[0]))
        ordered = [(head, relation, tail) for head, tail, relation in sorted(triples)]
        yield passage, passage.writer.write(ordered, MAX_SYMBOLS)


class _Batches(IterableDataset):
    """Endless batches of passages of about one length."""

    def __init__(self, items: Sequence[_Item], size: int, seed: int) -> None:
        self.items, self.size, self.seed = items, size, seed

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        worker = get_worker_info()
        random, pooled = Random(f"{self.seed} {worker.id if worker else 0}"), _POOL_BATCHES * self.size
        while True:
            items = random.sample(self.items, len(self.items))
            for first in range(0, len(items), pooled):
                pool = sorted(items[first : first + pooled], key=lambda item: (len(item[0].ids) // 6, len(item[1])))
                batches = [pool[start : start + self.size] for start in range(0, len(pool), self.size)]
                yield from map(_tensors, random.sample(batches, len(batches)))


def _tensors(items: Sequence[_Item]) -> dict[str, torch.Tensor]:
    passages = [passage for passage, _ in items]
    shape = len(items), max(len(sentence) for _, sentence in items), max(len(p.writer.symbols) for p in passages)
    masks = np.zeros((2, *shape), bool)
    for row, (passage, sentence) in enumerate(items):
        masks[:, row, : len(sentence), : len(passage.writer.symbols)] = passage.writer.steps(sentence)
    return {
        "ids": stacked([passage.ids for passage in passages], -1),
        "tokens": stacked([passage.writer.ids for passage in passages], 0),
        "places": stacked([passage.places for passage in passages], 0),
        "allowed": torch.from_numpy(masks[0]),
        "right": torch.from_numpy(masks[1]),
    }


def _calibration(model: Seq2seqModel, examples: Sequence[Example]) -> list[float]:
    rows = []
    for example, found in zip(examples, model.extractor().explain(documents_of(examples)), strict=True):
        features = {id(evidence): each for evidence, each in found}
        graded = grade(example, [evidence for evidence, _ in found])
        rows += [(*features[id(fact.evidence)], float(fact.right)) for fact in graded]
    *weights, bias = fit_weights(rows, UNCALIBRATED)
    return [*weights, round(bias + LIFT, 3)]
