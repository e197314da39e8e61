"""Trains or scores a model of any architecture."""

import hashlib
import os
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.settings import Settings

from ..architectures import ARCHITECTURES
from ..evaluation.analysis import fact_keys
from ..evaluation.scoring import Results, evaluate, restricted, true_facts
from ..folder import MANIFEST, ModelFolder, find_model
from .card import model_card
from .checks import count_relations
from .examples import Example
from .job import Job
from .output import Output, read_record

#: The sections of the settings that have no bearing on a model's weights.
_UNRELATED = ("read", "model", "graph", "store", "sync", "teach")


def train_model(
    architecture: str, job: Job, warnings: Sequence[str], command: str, overwrite: bool = False
) -> dict[str, Any]:
    """Train into `job.out`, resuming an interrupted run, and return a summary. A finished run is not repeated."""
    output = Output(job.out, _fingerprint(architecture, job))
    if summary := output.earlier_summary(overwrite):
        return summary
    require_torch("Training")
    with output.claimed():
        return train_into(output, architecture, replace(job, checkpoint=output.checkpoint), warnings, command)


def train_into(
    output: Output, architecture: str, job: Job, warnings: Sequence[str], command: str, **details: Any
) -> dict[str, Any]:
    """Train, score and publish a model in a folder that is claimed. Return the summary, with these further details."""
    started = time.monotonic()
    folder = ARCHITECTURES[architecture].trainer.train(replace(job, out=output.draft))
    summary = {
        "model": str(job.out),
        "id": folder.id,
        "trained": True,
        "architecture": architecture,
        "base": job.base,
        **data_summary(job, warnings),
        "kept_relations": len(folder.schema.keys() - job.schema.keys()),
        "seconds": round(time.monotonic() - started, 1),
        "hardware": _hardware(),
        "validation": None,
        **details,
    }
    if any(example.facts for example in job.validation):
        labelled = restricted(job.validation, job.schema)
        summary["validation"] = figures(score(folder, labelled, job.settings), folder.threshold_for(job.settings))
    seen = {key for example in job.examples for fact in true_facts(example) for key in fact_keys(example, fact)}
    output.publish({"summary": summary, "facts": sorted(seen)}, model_card(summary, folder.schema, command))
    return summary


def require_torch(purpose: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise UsageError(f"{purpose} needs PyTorch and transformers. Install factmill with its `train` extra.")


def data_summary(job: Job, warnings: Sequence[str]) -> dict[str, Any]:
    return {
        "examples": len(job.examples),
        "validation_examples": len(job.validation),
        "relations": dict(count_relations(job.examples).most_common()),
        "warnings": list(warnings),
    }


def score(folder: ModelFolder, examples: Sequence[Example], settings: Settings) -> Results:
    """Grade a stored model, run as `extract` would run it."""
    floor, architecture = min(settings.model.floor, settings.graph.min_confidence), folder.architecture
    if architecture.classifies:
        require_torch(f"Scoring a {architecture.name} model")
        return architecture.trainer.score(folder, examples, floor)
    return evaluate(folder.load(1), examples, floor, int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1))


def gradable(folder: ModelFolder, examples: Sequence[Example]) -> Sequence[Example]:
    """Where a model has relations of its own and kept ones, data that labels only one kind grades only that kind."""
    record, labelled = read_record(folder.path), count_relations(examples).keys()
    own = set(record["summary"]["relations"]) if record else set(folder.schema)
    kinds = [kind for kind in (own, folder.schema.keys() - own) if not labelled.isdisjoint(kind)]
    if not kinds:
        raise UsageError(
            f"The data's relations, such as {min(labelled)}, are not the model's, such as {min(own)}. "
            "Give --model the model that was trained on them."
        )
    return restricted(examples, set(labelled).union(*kinds))


def figures(results: Results, threshold: float) -> dict[str, Any]:
    best_f1, best_threshold = results.best_f1()
    return {
        "threshold": threshold,
        **results.at(threshold),
        "best_f1": best_f1,
        "best_threshold": best_threshold,
        "macro_f1": results.macro_f1(threshold),
        "area": round(results.area(), 3),
        "precision_at_recall": {str(at): round(100 * results.precision_at(at / 100), 1) for at in (10, 30, 50)},
        "calibration_error": results.calibration_error(),
        "relations": {relation: results.at(threshold, relation) for relation, _ in results.expected.most_common()},
    }


def _fingerprint(architecture: str, job: Job) -> dict[str, Any]:
    """The keys are the words in which a refusal names what differs."""
    base = job.base
    if (base and (Path(base) / MANIFEST).is_file()) or (base is None and ARCHITECTURES[architecture].continues_default):
        base = find_model(base).id
    sections = {name: each for name, each in asdict(job.settings).items() if name not in (*_UNRELATED, "given")}
    return {
        "data": digest([(e.text, e.mentions, e.facts, e.listed, e.record) for e in job.examples]),
        "validation data": digest([(e.text, e.facts, e.listed) for e in job.validation]),
        "schema": digest(list(job.schema.values())),
        "settings": digest([sections, job.plain]),
        "--arch": architecture,
        "--base": base,
        **{f"--{name.replace('_', '-')}": getattr(job, name) for name in ("epochs", "batch_size", "learning_rate")},
        "--seed": job.seed,
        "--only": job.only,
    }


def digest(values: Sequence[object]) -> str:
    hashed = hashlib.sha256()
    for value in values:
        hashed.update(ascii(value).encode())
    return hashed.hexdigest()[:16]


def _hardware() -> str:
    import torch

    threads = torch.get_num_threads()
    return torch.cuda.get_device_name() if torch.cuda.is_available() else f"{threads} CPU thread{'s' * (threads > 1)}"
