"""What some work costs, counting this process and every process that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Event, Thread

import psutil

BIN = Path(sys.executable).parent
KINDS = DRIVER, JVM, WORKERS = "Python", "Spark's JVM", "Spark's Python workers"
#: Seconds between looks at the processes. Memory is dearer to read, so after a while it is read at every fourth.
_INTERVAL = 0.2


@dataclass
class Cost:
    seconds: float = 0
    #: The peak of the memory that the processes held together, each shared page counted once.
    gigabytes: float = 0
    #: Processor seconds for each of `KINDS`. A process's last fifth of a second may be missed.
    busy: Counter = field(default_factory=Counter)
    #: The share of the time for which the idlest core had nothing to do.
    idle: float = 0
    output: str = ""


@contextmanager
def watched(itself: bool = True) -> Iterator[Cost]:
    """Fill in the cost as the block ends. Unless `itself`, only the processes under this one count."""
    cost, done, me = Cost(), Event(), psutil.Process()
    latest: dict[int, tuple[str, float]] = {}

    def look(memory: bool) -> None:
        held = 0
        for process in [me] * itself + me.children(recursive=True):
            with suppress(psutil.Error):
                latest[process.pid] = _kind(process), sum(process.cpu_times()[:2])
                held += _memory(process) if memory else 0
        cost.gigabytes = max(cost.gigabytes, held / 1e9)

    def keep_looking() -> None:
        for turn in count():
            if done.wait(_INTERVAL):
                return
            look(turn < 8 or turn % 4 == 0)

    look(True)
    before, cores, watcher = dict(latest), psutil.cpu_times(percpu=True), Thread(target=keep_looking, daemon=True)
    began = time.perf_counter()
    watcher.start()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - began
        done.set()
    ends = zip(cores, psutil.cpu_times(percpu=True), strict=True)
    cost.idle = max(end.idle - start.idle for start, end in ends) / cost.seconds
    watcher.join()
    look(True)
    for pid, (kind, seconds) in latest.items():
        cost.busy[kind] += seconds - before.get(pid, (kind, 0))[1]


def measure(*command: object) -> Cost:
    """Run a command with this environment's programs on PATH. Of a long output, only the end is kept."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with watched(itself=False) as cost:
            failed = subprocess.call([*map(str, command)], env=environment, stdout=output, stderr=errors)
        output.seek(max(0, output.tell() - 10_000))
        errors.seek(0)
        cost.output = output.read().decode(errors="replace")
        if failed:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{cost.output}{errors.read().decode()}")
    return cost


def print_rows(rows: list[tuple[str, str]]) -> None:
    """Print what was measured, and its figure."""
    for what, figure in rows:
        print(f"{what:<58}{figure:>16}")


def _kind(process: psutil.Process) -> str:
    return JVM if process.name() == "java" else WORKERS if "pyspark.daemon" in process.cmdline() else DRIVER


def _memory(process: psutil.Process) -> int:
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)
