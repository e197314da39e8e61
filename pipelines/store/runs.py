"""Runs: each takes the lock and a number, and leaves a record of its settings, its counts and what it could not use."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError, describe, from_worker
from factmill.conf.settings import Settings

from ..progress import Progress
from ..runtime import files
from ..runtime.cluster import check_executors
from .layout import FORMAT, STAMP, Store
from .lock import Confirm, writing
from .manifest import Manifest


@dataclass
class Summary:
    """What a run did. `docs/scheduling.md` explains each count."""

    kb: str = ""
    run: int = 0
    version: int = 0
    published: bool = False
    # The documents in the input, by how they compare with the last version.
    read: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    duplicates: int = 0
    # The documents of this run's sources that were not in the input.
    removed: int = 0
    missing: int = 0
    held: int = 0
    # The input that gave no evidence, and the run under whose number it is listed.
    skipped: int = 0
    rejected: int = 0
    unreadable: int = 0
    failed: int = 0
    listed_in: int | None = None
    #: The texts that the model read.
    extracted: int = 0
    # The graph.
    documents: int = 0
    entities: int = 0
    facts: int = 0
    changed_ids: int = 0
    newer_model: bool = False
    seconds: float = 0


@dataclass
class Run:
    """A run in progress, which alone may write to the knowledge base."""

    store: Store
    number: int
    settings: Settings
    progress: Progress
    confirm: Confirm
    previous: Manifest | None
    summary: Summary = field(default_factory=Summary)

    def staging(self, name: str) -> str:
        """Return a folder that lasts as long as the run."""
        return f"staging/{self.number}/{name}"


@contextmanager
def start_run(
    store: Store, command: str, arguments: dict[str, Any], settings: Settings, progress: Progress | None
) -> Iterator[Run]:
    """Begin a run, and record how it ends. What a killed run left unfinished is cleared away."""
    began = time.monotonic()
    if "DeltaSparkSessionExtension" not in store.spark.conf.get("spark.sql.extensions", ""):
        raise UsageError("This SparkSession lacks Delta Lake. Make it with factmill.pipelines.session.start_spark().")
    store.check(may_be_new=True)
    with writing(store, settings.store.lease_seconds) as confirm:
        if STAMP not in store.names(""):
            store.write_json(STAMP, {"format": FORMAT})
        check_executors(store.spark, store.path, STAMP)
        store.delete("staging")
        number = max(store.numbers("runs"), default=0) + 1
        run = Run(store, number, settings, progress or Progress(None), confirm, store.latest())
        run.summary.kb, run.summary.run = str(store), number
        start = {
            "run": number,
            "command": command,
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "arguments": {name: _recorded(value) for name, value in arguments.items()},
            "settings": {name: values for name, values in asdict(settings).items() if name != "given"},
            "given": sorted(settings.given),
        }
        store.write_json(f"runs/{number}.json", start)

        def end(**outcome: Any) -> None:
            run.summary.seconds = round(time.monotonic() - began, 1)
            store.write_json(f"runs/{number}.end.json", outcome | {"summary": asdict(run.summary)})
            store.delete(f"staging/{number}")

        try:
            yield run
        except BaseException as caught:
            error = from_worker(caught)
            with suppress(Exception):  # The storage may be what failed, and the first failure is the one to tell.
                end(status="failed", error=describe(error))
            raise error from error.__cause__
        end(status="succeeded", remembered=_in_force(store))


def _recorded(argument: Any) -> Any:
    if isinstance(argument, list):
        return [*map(_recorded, argument)]
    return files.without_secrets(str(argument)) if isinstance(argument, str | Path) else argument


def _in_force(store: Store) -> dict[str, Any]:
    """Return what the knowledge base remembers, without its long tables."""
    latest = store.latest()
    remembered = asdict(latest.remembered) if latest else {}
    return {name: value for name, value in remembered.items() if name not in ("schema", "overrides")}
