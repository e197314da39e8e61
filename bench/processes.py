"""Timing whole commands, with the memory of every process that they start."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    #: The peak of the memory that its processes held together, each shared page counted once.
    gigabytes: float
    output: str


def measure(*command: object) -> Cost:
    """Run a command with this environment's programs on PATH. Of a long output, only the end is kept."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen([*map(str, command)], env=environment, stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(map(_memory, (process, *process.children(recursive=True)))))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(1)
        seconds = time.perf_counter() - began
        output.seek(max(0, output.tell() - 10_000))
        errors.seek(0)
        text = output.read().decode(errors="replace")
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{text}{errors.read().decode()}")
    return Cost(seconds, peak / 1e9, text)


def print_rows(rows: list[tuple[str, str, str]]) -> None:
    """Print what was measured, its figure and its target."""
    for row in [("", "measured", "target"), *rows]:
        print(f"{row[0]:<58}{row[1]:>16}  {row[2]}".rstrip())


def _memory(process: psutil.Process) -> int:
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)
