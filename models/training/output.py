"""The folder that `train` writes: whose it is, what an interrupted run left there, and the finished model."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from factmill.conf.errors import BusyError, UsageError

from ..folder import MANIFEST

CARD = "README.md"
#: What the model was trained on and how it scored. Extraction does not need it.
RECORD = "training.json"
_WORK = ".training"


@dataclass(frozen=True)
class Output:
    path: Path
    #: What makes two runs the same one: their data and their arguments.
    fingerprint: dict[str, Any]

    @property
    def draft(self) -> Path:
        return self.path / _WORK / "draft"

    @property
    def checkpoint(self) -> Path:
        return self.path / _WORK / "checkpoint.pt"

    def check_folder(self) -> None:
        """Refuse a folder that holds only the user's own files."""
        if self.path.exists() and not self.path.is_dir():
            raise UsageError(f"{self.path} is a file. Give a new or empty folder as --out.")
        is_ours = read_record(self.path) or _read(self.path / _WORK / RECORD)
        if not is_ours and (others := [e.name for e in self.path.glob("*") if e.name[0] != "."]):
            raise UsageError(f"{self.path} holds {others[0]}, which `train` did not write. Give a new or empty folder.")

    def earlier_summary(self, overwrite: bool) -> dict[str, Any] | None:
        """Return the summary of this very run if it is done. Refuse a folder that holds anything else."""
        self.check_folder()
        record, started = read_record(self.path), _read(self.path / _WORK / RECORD)
        if overwrite or started == self.fingerprint:
            return None
        if started and self.checkpoint.exists():
            raise UsageError(
                f"{self.path} holds an interrupted run with other {self._differences(started)}. "
                "Repeat that command to resume it, or give --overwrite to start again."
            )
        if record and record["fingerprint"] != self.fingerprint:
            raise UsageError(
                f"{self.path} holds a model trained with other {self._differences(record['fingerprint'])}. "
                "Give another folder, or --overwrite to replace it."
            )
        if record and (self.path / MANIFEST).exists():
            return record["summary"] | {"model": str(self.path), "trained": False}
        return None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out. Afterwards nothing is left of the work, unless there is a checkpoint to resume."""
        work, is_new = self.path / _WORK, not self.path.exists()
        try:
            work.mkdir(parents=True, exist_ok=True)
            lock = FileLock(work / "lock").acquire(timeout=0)
        except Timeout as error:
            raise BusyError(f"Another run is training into {self.path}. Wait for it, or give another --out.") from error
        except OSError as error:
            raise UsageError(f"Cannot write to {self.path}: {error.strerror}. Give another --out.") from error
        with lock:
            if _read(work / RECORD) != self.fingerprint:
                self.checkpoint.unlink(missing_ok=True)
            (work / RECORD).write_text(json.dumps(self.fingerprint))
            shutil.rmtree(self.draft, ignore_errors=True)
            self.draft.mkdir()
            try:
                yield
            finally:
                if not self.checkpoint.exists():
                    shutil.rmtree(work)
                    if is_new:
                        with suppress(OSError):
                            self.path.rmdir()

    def publish(self, record: dict[str, Any], card: str) -> None:
        """Move the draft into place, the manifest last. Only the files of an earlier model of ours are replaced."""
        (self.draft / CARD).write_text(card, "utf-8")
        files = sorted((file.name for file in self.draft.iterdir()), key=MANIFEST.__eq__)
        earlier = [Path(name).name for name in (read_record(self.path) or {}).get("files", [])]
        if others := [name for name in files if name not in earlier and (self.path / name).exists()]:
            raise UsageError(f"{self.path} holds {others[0]}, which `train` did not write. Move it, and run again.")
        for name in reversed(earlier):
            (self.path / name).unlink(missing_ok=True)
        (self.draft / RECORD).write_text(json.dumps(record | {"fingerprint": self.fingerprint, "files": files}))
        for name in (RECORD, *files):
            (self.draft / name).replace(self.path / name)
        self.checkpoint.unlink(missing_ok=True)

    def _differences(self, other: dict[str, Any]) -> str:
        return ", ".join(key for key, value in self.fingerprint.items() if other.get(key) != value)


def read_record(folder: Path) -> dict[str, Any] | None:
    """Return what `train` recorded of the model in `folder`, if it made it."""
    record = _read(folder / RECORD)
    return record if record and "fingerprint" in record else None


def _read(path: Path) -> dict[str, Any] | None:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return value if isinstance(value, dict) else None
