"""A model for relations that are given in plain words. It needs no Spark."""

import json
import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from factmill.conf.disk import drafting
from factmill.conf.errors import UsageError
from factmill.conf.flags import ReadFlags, with_flags
from factmill.conf.settings import Settings
from factmill.conf.text import read_text
from factmill.models.folder import find_model
from factmill.models.teaching.labels import Label, Teacher
from factmill.models.teaching.report import findings, shortages
from factmill.models.teaching.wanted import Wanted, wanted_relations
from factmill.models.training.checks import count_relations
from factmill.models.training.formats import from_native
from factmill.models.training.job import Job
from factmill.models.training.output import Output
from factmill.models.training.schemas import parse_descriptions, schema_of
from factmill.models.training.session import digest, require_torch, train_into
from factmill.models.training.split import split
from factmill.udfs.readers import check_inputs

from .inputs.local import local_documents
from .progress import Progress

LABELS = "labels"
#: The most passages that go to a server, unless the user gives a number.
REMOTE_PASSAGES = 1000
#: The time that is kept back for saving and scoring the model: seconds, or else a share.
_SAVING_SECONDS, _SAVING_SHARE = 45, 0.12


def teach(
    inputs: str | Path | Sequence[str | Path],
    schema: str | Path,
    out: str | Path,
    *,
    teacher: str | None = None,
    teacher_model: str | None = None,
    minutes: float = 30,
    passages: int | None = None,
    only: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    settings: Settings | None = None,
    progress: Progress | None = None,
    command: str | None = None,
    **columns: Unpack[ReadFlags],
) -> dict[str, Any]:
    """Have a teacher label a sample of `inputs` with the relations of the file `schema`, and train a model on that.

    Return the summary that `--json` prints. `command` is what the model's card says that it was made by.
    """
    typed = [str(inputs)] if isinstance(inputs, str | Path) else list(map(str, inputs))
    settings, progress, out = with_flags(settings, columns), progress or Progress(None), Path(out)
    for name, value in (("minutes", minutes), ("passages", passages)):
        if value is not None and not 0 < value < math.inf:
            raise UsageError(f"--{name} is {value}; give a number above 0.")
    if teacher_model and not teacher:
        raise UsageError("--teacher-model names a model on a server. Give that server with --teacher URL.")
    schema_text = read_text(Path(schema))
    descriptions = parse_descriptions(schema_text, Path(schema))
    wanted = wanted_relations(descriptions, Path(schema))
    check_inputs(typed)
    Output(out, {}).check_folder()
    require_torch("`teach`")
    from factmill.models.extractors.joint.model import JointModel
    from factmill.models.teaching.course import Clock, Course

    passages = passages or (REMOTE_PASSAGES if teacher else None)
    chosen = _server(wanted, teacher, teacher_model, settings) if teacher else _local(wanted, settings, progress)
    start = find_model()
    start.bundle()  # Downloads do not count towards the minutes.
    clock = Clock(time.monotonic(), 60 * minutes)
    job = Job([], [], schema_of(descriptions, descriptions), out, seed=seed, settings=settings, only=only)
    course = Course(wanted, chosen, job, clock, passages, progress.report)
    outcomes = Counter[str]()
    texts, is_whole = course.shortlist(each.text for each in local_documents(typed, settings, outcomes, progress))
    if not texts:
        raise UsageError(f"No sentence could be read from {', '.join(typed)}. See what `factmill read` makes of it.")

    fingerprint: dict[str, Any] = {
        "documents": digest(texts),
        "schema": digest([descriptions]),
        "--teacher": chosen.name,
    }
    fingerprint |= {"default model": start.id, "--minutes": minutes, "--passages": passages}
    output = Output(out, fingerprint | {"--only": only, "--seed": seed})
    if summary := output.earlier_summary(overwrite):
        return summary
    with output.claimed():
        if teacher:
            count, examples = min(passages or 0, len(texts)), sum(len(w.examples + w.not_examples) for w in wanted)
            also = f" and your {examples:,} examples" if examples else ""
            progress.say(f"Sending at most {count:,} passages{also} to {chosen.name}. --passages sets the limit.")
        labels = course.run(texts, JointModel.load(start))
        found = findings(labels, wanted)
        warnings = chosen.warnings() + shortages(found)
        if not is_whole:
            warnings.append(f"There was time to look through only {outcomes['document']:,} documents. See --minutes.")
        job = _with_labels(job, labels, chosen)
        teaching = {"teacher": chosen.name, "documents": outcomes["document"], "passages": len(labels)}
        teaching |= {"unread": outcomes.total() - outcomes["document"], "found": found}
        job = replace(job, deadline=clock.at(1) - min(_SAVING_SECONDS, _SAVING_SHARE * clock.seconds))
        command = command or f"factmill.teach({typed!r}, {str(schema)!r}, {str(out)!r}, ...)"
        summary = train_into(output, "joint", job, warnings, command, teaching=teaching)
        _write_labels(out / LABELS, labels, schema_text)
    return summary


def _server(wanted: Sequence[Wanted], url: str, model: str | None, settings: Settings) -> Teacher:
    from factmill.models.teaching.remote import RemoteTeacher

    return RemoteTeacher(wanted, url, model, settings.teach)


def _local(wanted: Sequence[Wanted], settings: Settings, progress: Progress) -> Teacher:
    from factmill.models.teaching.local import LocalTeacher
    from factmill.models.teaching.networks import Finder, Judge

    name = f"{settings.teach.finder} with {settings.teach.judge}"
    progress.say(f"The teacher is {name}, on this machine. The first run downloads them.")
    return LocalTeacher(wanted, Finder(settings.teach.finder), Judge(settings.teach.judge), name)


def _with_labels(job: Job, labels: Sequence[Label], teacher: Teacher) -> Job:
    """Return the job that `train` would make of the labels' file."""
    if not any(claim.is_fact for label in labels for claim in label.claims):
        raise UsageError(
            " ".join([f"The teacher found no fact in {len(labels):,} passages.", *teacher.warnings()])
            + ' Check that the documents state the relations, and that "HEAD phrase TAIL" is a sentence.'
        )
    examples, validation = split([from_native(label.record()) for label in labels])
    if not count_relations(examples):
        examples, validation = examples + validation, []
    schema = {id: job.schema[id] for id in sorted(count_relations(examples))}
    return replace(job, examples=examples, validation=validation, schema=schema)


def _write_labels(folder: Path, labels: Sequence[Label], schema_text: str) -> None:
    """Passages with facts come first, where a person will look."""
    ordered = sorted(labels, key=lambda label: not label.claims)
    lines = "".join(f"{json.dumps(label.record(), ensure_ascii=False)}\n" for label in ordered)
    for name, text in (("train.jsonl", lines), ("schema.toml", schema_text)):
        with drafting(folder / name) as draft:
            draft.write_text(text, "utf-8", newline="")
