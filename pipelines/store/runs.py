"""Runs: each takes the lock and a number, and leaves a record of its settings, its counts and what it could not use."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmill.conf.errors import FactmillError, UsageError, describe, disk_full, from_worker
from factmill.conf.settings import Settings

from ..progress import Progress
from ..runtime import files
from ..runtime.cluster import check_executors
from .layout import STAMP, Store
from .lock import Confirm, writing
from .summary import Summary
from .version import Version

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_EVIDENCE_LOST = re.compile(r"FILE_NOT_EXIST.*/(evidence/part-[\w.-]+\.parquet)")


@dataclass(frozen=True)
class Run:
    """A run in progress, which alone may write to the knowledge base."""

    store: Store
    number: int
    settings: Settings
    progress: Progress
    confirm: Confirm
    #: The newest published version.
    previous: Version | None

    @property
    def rejects(self) -> str:
        """The folder that lists what the run could not use."""
        return f"rejects/{self.number}"

    def staging(self, name: str) -> str:
        """Return a folder that lasts as long as the run."""
        return f"staging/{self.number}/{name}"

    def commit(self, frame: "DataFrame", table: str, mode: str, rows_per_file: int = 0) -> None:
        """Write to a Delta table, if the run still has the right to."""
        self.confirm()
        self.store.write_delta(frame, table, mode, rows_per_file)

    def settle(self, frame: "DataFrame", name: str) -> "DataFrame":
        """Return slow rows, computed now if a lease could run out on the way to their commit."""
        if files.local_path(self.store.path):
            return frame
        self.store.delete(self.staging(name))
        return self.store.write_parquet(frame, self.staging(name))


def perform(
    store: Store,
    command: str,
    arguments: dict[str, Any],
    settings: Settings,
    progress: Progress | None,
    work: Callable[[Run], Summary],
) -> Summary:
    """Do `work` as a new run, and record how it ends. What a killed run left unfinished is cleared away."""
    began = time.monotonic()
    if "DeltaSparkSessionExtension" not in store.spark.conf.get("spark.sql.extensions", ""):
        raise UsageError("This SparkSession lacks Delta Lake. Make it with factmill.pipelines.session.start_spark().")
    store.check(may_be_new=True)
    with explained(store), writing(store, settings.store.lease_seconds) as confirm:
        store.delete("staging")
        store.stamp()
        check_executors(store.spark, store.path, STAMP)
        number, latest = max(store.numbers("runs"), default=0) + 1, store.latest()
        previous = Version(store, latest) if latest else None
        run = Run(store, number, settings, progress or Progress(None), confirm, previous)
        _record_start(run, command, arguments)
        try:
            with explained(store):
                summary = work(run)
        except BaseException as error:
            with suppress(Exception):  # The storage may be what failed, and the first failure is the one to tell.
                has_rejects = any(name.endswith(".parquet") for name in store.names(run.rejects))
                listed = Summary(listed_in=number if has_rejects else None)
                _record_end(run, listed, began, status="failed", error=describe(error))
            raise
        return _record_end(run, summary, began, status="succeeded", remembered=_in_force(store))


@contextmanager
def explained(store: Store) -> Iterator[None]:
    """Raise a worker's error as itself, and a full disk or a lost file as one line, where Spark gives a trace."""
    try:
        yield
    except FactmillError:
        raise
    except Exception as caught:
        if full := disk_full(caught):
            raise full from caught
        if lost := _EVIDENCE_LOST.search(str(caught)):
            raise UsageError(f"{store} is damaged: {lost[1]} is missing. Copy or restore it again.") from caught
        error = from_worker(caught)
        raise error from error.__cause__


def _record_start(run: Run, command: str, arguments: dict[str, Any]) -> None:
    start = {
        "run": run.number,
        "command": command,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "arguments": {name: _recorded(value) for name, value in arguments.items()},
        "settings": {name: values for name, values in asdict(run.settings).items() if name != "given"},
        "given": sorted(run.settings.given),
    }
    run.store.write_json(f"runs/{run.number}.json", start)


def _record_end(run: Run, summary: Summary, began: float, **outcome: Any) -> Summary:
    run.store.delete(f"staging/{run.number}")  # First, since that makes room on a full disk.
    summary = replace(summary, kb=str(run.store), run=run.number, seconds=round(time.monotonic() - began, 1))
    run.store.write_json(f"runs/{run.number}.end.json", outcome | {"summary": asdict(summary)})
    return summary


def _recorded(argument: Any) -> Any:
    if isinstance(argument, list):
        return [*map(_recorded, argument)]
    return files.without_secrets(str(argument)) if isinstance(argument, str | Path) else argument


def _in_force(store: Store) -> dict[str, Any]:
    """Return what the knowledge base remembers, without its long tables."""
    latest = store.latest()
    remembered = asdict(latest.remembered) if latest else {}
    return {name: value for name, value in remembered.items() if name not in ("schema", "overrides")}
