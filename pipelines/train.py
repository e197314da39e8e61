"""Training an extractor on labelled text. It needs no Spark."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.schema import own_types
from factmill.conf.settings import Settings
from factmill.conf.text import read_text
from factmill.models.architectures import ARCHITECTURES
from factmill.models.folder import find_model
from factmill.models.training.checks import check_names, check_split, check_types, count_relations
from factmill.models.training.job import Job
from factmill.models.training.schemas import parse_descriptions, schema_of
from factmill.models.training.session import data_summary, require_torch, train_model
from factmill.models.training.split import split
from factmill.udfs.readers.labelled import data_path, find_part, read_part

from .progress import Progress

TRAINED = [name for name, architecture in ARCHITECTURES.items() if architecture.trained]
_PRESET_ARCH = "seq2seq"
_PRESET = {"base": "FacebookAI/roberta-base", "learning_rate": 5e-5}
#: The defaults that each preset gives to a job.
PRESETS: dict[str, dict[str, Any]] = {
    "thesis-webnlg": _PRESET | {"epochs": 100, "batch_size": 8},
    "thesis-nyt": _PRESET | {"epochs": 60, "batch_size": 32},
}


def train(
    data: str | Path,
    out: str | Path | None = None,
    *,
    arch: str | None = None,
    validation: str | Path | None = None,
    schema: str | Path | None = None,
    base: str | Path | None = None,
    only: bool = False,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    preset: str | None = None,
    recipe: str | None = None,
    check: bool = False,
    overwrite: bool = False,
    settings: Settings | None = None,
    progress: Progress | None = None,
    command: str | None = None,
) -> dict[str, Any]:
    """Train a model on the examples in `data` into the folder `out`, and return the summary that `--json` prints.

    `command` is what the model's card says that it was made by.
    """
    if out is None and (recipe or not check):
        raise UsageError("There is nowhere to write the model. Give --out.")
    if recipe:
        return _rebuild_default(recipe, Path(data), base, Path(out or ""))
    arch = _checked_architecture(arch, preset)
    sizes: dict[str, Any] = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    for name, value in sizes.items():
        if value is not None and not 0 < value < math.inf:
            raise UsageError(f"--{name.replace('_', '-')} is {value}; give a number above 0.")

    job, warnings = read_job(Path(data), arch, validation, schema)
    job = replace(job, out=Path(out or ""), base=str(base) if base else None, seed=seed, only=only, **sizes)
    job = replace(job, settings=settings or job.settings)
    if preset:
        job = with_preset(job, preset)
    progress = progress or Progress(None)
    for warning in warnings:
        progress.say(f"Warning: {warning}")
    if check:
        return data_summary(job, warnings)
    return train_model(arch, job, warnings, command or f"factmill.train({str(data)!r}, {str(out)!r}, ...)", overwrite)


def read_job(
    data: Path, arch: str, validation: str | Path | None = None, schema: str | Path | None = None
) -> tuple[Job, list[str]]:
    """Read and check the data. Return a job with every default, and warnings about it."""
    data = data_path(data, arch)
    file = schema or next(data.glob("schema.toml"), None)
    descriptions = parse_descriptions(read_text(Path(file)), Path(file)) if file else {}
    examples, name = read_part(data, "train")
    check_types(examples, own_types(schema_of(descriptions, descriptions)), name)
    warnings = check_names(examples, name)
    if file := validation or find_part(data, "validation"):
        kept_back, name = read_part(Path(file), "validation")
        warnings += check_names(kept_back, name)
    else:
        examples, kept_back = split(examples)
    relations = schema_of(count_relations(examples), descriptions)
    if not relations:
        raise UsageError(f"{name} has too few facts to keep any back. Add some, or give --validation.")
    return Job(examples, kept_back, relations, Path()), warnings + check_split(examples, kept_back, descriptions)


def with_preset(job: Job, preset: str) -> Job:
    """Fill in what the job leaves open. Its encoder and decoder share their weights, unless the user names a part."""
    names_a_part = job.base or not job.settings.given.isdisjoint({"seq2seq.decoder", "seq2seq.shared"})
    if not names_a_part:
        job = replace(job, settings=replace(job.settings, seq2seq=replace(job.settings.seq2seq, shared=True)))
    defaults = {name: value for name, value in PRESETS[preset].items() if getattr(job, name) is None}
    return replace(job, plain=True, **defaults)


def _checked_architecture(arch: str | None, preset: str | None) -> str:
    if preset not in (None, *PRESETS):
        raise UsageError(f"--preset is {preset}; give {' or '.join(PRESETS)}.")
    if arch not in (None, *TRAINED):
        raise UsageError(f"--arch is {arch}; give one of {', '.join(TRAINED)}.")
    if preset and arch not in (None, _PRESET_ARCH):
        raise UsageError(f"The preset {preset} is for --arch {_PRESET_ARCH}.")
    return _PRESET_ARCH if preset else arch or TRAINED[0]


def _rebuild_default(recipe: str, data: Path, base: str | Path | None, out: Path) -> dict[str, Any]:
    if recipe != "default":
        raise UsageError(f"--recipe is {recipe}; the only one is `default`.")
    if not (data / "training").is_dir():
        raise UsageError(f"{data} has no folder `training`. The default model's card lists what it needs.")
    require_torch("Training")
    from factmill.models.recipe.steps import rebuild

    return {"model": str(out), "id": rebuild(data, find_model(base), out).id}
