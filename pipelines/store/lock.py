"""One writer at a time.

On a local disk this is the operating system's file lock, which ends with its process. Elsewhere it is a lease: a file
whose name says until when it holds, renewed while the writer lives. A writer puts its own down first and then looks
for others, so that of two that start together at most one goes on, even where no rename is atomic.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from factmill.conf import disk
from factmill.conf.errors import BusyError, UsageError

from ..runtime import files
from .layout import Store

#: Raises `BusyError` if the right to write has been lost. A writer calls it before each commit.
Confirm = Callable[[], None]


def writing(store: Store, lease_seconds: float) -> AbstractContextManager[Confirm]:
    """Hold the right to write to a knowledge base, or raise `BusyError`."""
    local = files.local_path(store.path)
    return _locked(local) if local else _leased(store, lease_seconds)


def check_writable(kb: str, may_be_new: bool = True) -> None:
    """Refuse, without Spark, a local folder that is busy, cannot be written or is no knowledge base."""
    if not files.needs_spark(kb):
        store = Store(None, kb)
        store.check(may_be_new)
        folder = Path(files.shown(store.path))
        disk.check_writable(folder, "Give --kb another.")
        if (folder / "lock").exists():
            with _locked(folder):
                pass


@contextmanager
def _locked(folder: Path) -> Iterator[Confirm]:
    lock = FileLock(folder / "lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise BusyError(f"Another run is writing to {folder}. Try again when it has ended.") from None
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}. Check --kb.") from error
    try:
        yield lambda: None
    finally:
        lock.release()


@contextmanager
def _leased(store: Store, seconds: float) -> Iterator[Confirm]:
    lease, ended = _Lease(store, seconds), threading.Event()

    def keep() -> None:
        while not ended.wait(seconds / 5):
            with suppress(Exception):  # The next try may work, and `confirm` notices if none does.
                lease.renew()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        lease.take()
        yield lease.confirm
    finally:
        ended.set()
        keeper.join()
        store.delete(lease.name)


class _Lease:
    def __init__(self, store: Store, seconds: float) -> None:
        self.store, self.seconds, self.writer = store, seconds, uuid4().hex
        self.until, self.name = self._put()

    def take(self) -> None:
        for name in self.store.names("leases"):
            until, _, writer = name.partition("-")
            if writer == self.writer:
                continue
            if (left := int(until) / 1000 - time.time()) > 0:
                raise BusyError(
                    f"Another run is writing to {self.store}. Try again when it has ended; "
                    f"if it has died, its lease runs out in {left:.0f} s."
                )
            self.store.delete(f"leases/{name}")

    def renew(self) -> None:
        self.confirm()
        old = self.name
        self.until, self.name = self._put()
        self.store.delete(old)

    def confirm(self) -> None:
        if time.time() >= self.until:
            raise BusyError(f"This run's lease on {self.store} ran out, so another may be writing. Run it again.")

    def _put(self) -> tuple[float, str]:
        until = time.time() + self.seconds
        name = f"leases/{int(until * 1000)}-{self.writer}"
        self.store.write_json(name, {})
        return until, name
