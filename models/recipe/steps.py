"""The default model's recipe: a trained `joint` model learns the stated relations from labelled passages."""

import json
import logging
import shutil
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from pathlib import Path
from typing import Any

import numpy as np
import torch

from factmill.conf.errors import UsageError
from factmill.conf.schema import stated_schema

from ..extractors.joint.model import JointModel
from ..extractors.joint.onnx_runner import OnnxRunner
from ..extractors.joint.reading import Habits
from ..extractors.joint.replay import completed
from ..extractors.joint.teach import fill_labels
from ..extractors.joint.train import train
from ..folder import MANIFEST, ModelFolder, find_model
from ..training.examples import Example, Mention
from ..training.loop import Schedule
from ..training.mixture import Source
from .calibrating import calibrated
from .corpora import read_corpora
from .markup import Passage, corpus_passages, written_passages
from .mentions import to_example
from .public_sets import partly_labelled, stated_passages

log = logging.getLogger("factmill")

#: Each round goes on from the one before, with a new optimiser.
ROUNDS = (
    Schedule(steps=8000, batch_tokens=1536, learning_rate=3e-4, checks=40),
    Schedule(steps=6000, batch_tokens=1536, learning_rate=2e-4, checks=40, seed=100_000),
)
HABITS = Habits(least_mention=0.25, sentences_by_names=True, checks_pronouns=True, skips_nameless=True)
#: How often each set is read, relative to Wikipedia's passages.
_PASSES = {
    "wikinews": 1.4,
    "stated": 1.2,
    "knowledgenet": 1.5,
    "business": 2.0,
    "web": 1.8,
    "news": 1.6,
    "sentences": 2.4,
}
#: The sets written for the project. Their names are invented, so they are often swapped for others.
_WRITTEN = ("business", "web", "news", "sentences")
#: The files of labels that the first round does not read. Being new to the model, they are then read more often.
_LATER = ("part-12", "part-13", "part-14", "part-15", "part-16", "business-3", "news-2", "web-2")
_LATER_PASSES = 2.5
#: One passage in so many is not trained on, and calibrates the confidences.
_TUNING = 25
#: The relation of a model with Wikidata's that each new one starts from.
_STARTS = {
    "P451": "P26",
    "P1038": "P3373",
    "P106": "P39",
    "P286": "P488",
    "P1411": "P166",
    "P1346": "P710",
    "P169": "P488",
    "P3320": "P488",
    "P1951": "P127",
    "P664": "P137",
    "acquired": "P355",
    "operatesIn": "P159",
    "officialOf": "P27",
}


def rebuild(data: Path, start: ModelFolder, out: Path, rounds: Sequence[Schedule] = ROUNDS) -> ModelFolder:
    """Make the default model in `out`, going on from where an earlier try stopped."""
    work = out / ".recipe"
    if not work.is_dir() and any(out.glob("*")):
        raise UsageError(f"{out} is not empty. Give a new or empty folder as --out.")
    work.mkdir(parents=True, exist_ok=True)
    passages = labelled_passages(data)
    tuning = [passage for passage in passages if is_for_tuning(passage)]
    learnt = [passage for passage in passages if not is_for_tuning(passage)]
    log.info("Learning from %s labelled words.", f"{sum(len(passage.text.split()) for passage in learnt):,}")

    first = JointModel.load(start)
    found = _found_mentions(learnt, start, first, work / "mentions.jsonl")
    model = first.with_schema(stated_schema(), {id: known for id, known in _STARTS.items() if id not in first.schema})
    model.habits = HABITS
    earlier = _sources([passage for passage in learnt if passage.file not in _LATER], found)
    later = _sources([passage for passage in learnt if passage.file in _LATER], found, _LATER_PASSES)
    for number, schedule in enumerate(rounds, 1):
        saved = work / f"round-{number}"
        if not (saved / MANIFEST).exists():
            log.info("Round %d of %d.", number, len(rounds))
            added = [*later, _completed_sets(model, data, tuning)] if number > 1 else []
            # Dropping from every pair of mentions would cost more time than it is worth.
            model.network.relator.dropout.p = 0.0
            train(model, earlier + added, schedule, checkpoint=work / f"checkpoint-{number}.pt")
            model.save(saved)
        model = JointModel.load(find_model(saved))
    folder = calibrated(model, tuning, out)
    shutil.rmtree(work)
    return folder


def labelled_passages(data: Path) -> list[Passage]:
    documents = read_corpora(data)
    return [*corpus_passages(documents), *written_passages(), *stated_passages(data / "training")]


def is_for_tuning(passage: Passage) -> bool:
    return _checksum(passage.text) % _TUNING == 0


def _sources(passages: Sequence[Passage], found: dict[int, list[Mention]], passes: float = 1.0) -> list[Source]:
    sets: dict[str, list[Example]] = defaultdict(list)
    for passage in passages:
        sets[passage.source].append(to_example(passage, found[_checksum(passage.text)]))
    counts = Counter(fact.relation for examples in sets.values() for example in examples for fact in example.facts)
    return [
        Source(
            examples,
            share=passes * _PASSES.get(name, 1.0) * sum(len(example.text) for example in examples),
            swap=0.5 if name in _WRITTEN else 0.3,
            join=0.5 if name == "sentences" else 0.0,
            capitals=0.05 if name == "sentences" else 0.005,
            repeats=_repeats(examples, counts),
        )
        for name, examples in sets.items()
    ]


def _completed_sets(model: JointModel, data: Path, tuning: Sequence[Passage]) -> Source:
    """Return the sets that label only some facts, with the rest as the model reads it."""
    held_out = {passage.text for passage in tuning}
    examples = [each for each in partly_labelled(data / "training") if each.text not in held_out]
    read = [_both_ways(each) for each in completed(model, examples)]
    return Source(read, share=_LATER_PASSES * sum(len(each.text) for each in read), swap=0.3)


def _both_ways(example: Example) -> Example:
    """Give a symmetric fact the greater of its two chances both ways."""
    schema = stated_schema()
    facts = {fact[:3]: fact for fact in example.facts}
    for fact in sorted(example.facts, key=lambda each: each.holds):
        if schema[fact.relation].symmetric:
            facts[fact[:3]], facts[fact[2::-1]] = fact, fact._replace(head=fact.tail, tail=fact.head)
    return replace(example, facts=tuple(facts.values()))


def _repeats(examples: Sequence[Example], counts: Counter[str]) -> list[float]:
    """Read an example the more often, the more facts of rare relations it has for its length."""
    rarities = np.array([sum(f.holds / sqrt(counts[f.relation]) for f in example.facts) for example in examples])
    worth = rarities / [len(example.text) for example in examples] + 1e-9
    return ((worth / worth.mean()) ** 0.7).clip(0.4, 2.5).tolist()


def _found_mentions(
    passages: Sequence[Passage], folder: ModelFolder, model: JointModel, cache: Path
) -> dict[int, list[Mention]]:
    """Return the mentions that the starting model finds in each passage, by its checksum. `cache` keeps them."""
    # What follows the last line break is empty, or was cut short.
    lines = cache.read_text().split("\n")[:-1] if cache.exists() else []
    found = {key: [_mention(*row) for row in rows] for key, rows in map(json.loads, lines)}
    unread = [Example(each.text, complete=frozenset()) for each in passages if _checksum(each.text) not in found]
    log.info("Reading %s passages with the starting model.", f"{len(unread):,}")
    runner = OnnxRunner(folder.bundle(), torch.get_num_threads())
    with cache.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
        for example in fill_labels(unread, runner, model.windower(), model.schema):
            found[key := _checksum(example.text)] = list(example.mentions)
            print(json.dumps([key, example.mentions]), file=file)
    return found


def _mention(start: int, end: int, entity: int, types: list[str], *rest: Any) -> Mention:
    return Mention(start, end, entity, tuple(types), *rest)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode()) | len(text) << 32
