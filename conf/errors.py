"""Failures that the user can put right, and the exit code of each."""

import re


class FactmillError(Exception):
    """A failure whose message is one line that names the cause and the fix."""

    exit_code = 1


class UsageError(FactmillError):
    """The arguments, the settings or the input are wrong, so trying again will not help."""

    exit_code = 2


class BusyError(FactmillError):
    """Another run is writing to the knowledge base."""

    exit_code = 3


class UnreachableError(FactmillError):
    """A model hub, a jar repository or a triple store did not answer, so a later try may work."""

    exit_code = 4


def describe(error: BaseException) -> str:
    """Return the root cause of any failure in one line, even if it holds a JVM's or a worker's stack trace."""
    text = str(error).strip()
    if isinstance(error, FactmillError):
        return text
    in_worker = re.findall(r'^  File ".*\n(?:\s.*\n)*(\S.*)', text, re.MULTILINE)
    in_jvm = re.findall(r"^(?:Caused by)?: (.+)", text, re.MULTILINE)
    return (in_worker or in_jvm or [f"{type(error).__name__}: {text}".splitlines()[0].rstrip(": ")])[-1]


def disk_full(error: BaseException) -> FactmillError | None:
    """Return what to tell the user if this failure is that of a full disk."""
    if not re.search("No space left on device|quota exceeded|QuotaExceeded", str(error)):
        return None
    return FactmillError(
        "A disk is full: that of the output, of the knowledge base, or of the scratch folders SPARK_LOCAL_DIRS and "
        "TMPDIR. No published version is harmed. Free some space, as `factmill reclaim` does, and run this again."
    )


def from_worker(error: BaseException) -> BaseException:
    """Return the error of ours that ended a Spark job and reached the driver as a trace's text, or else `error`."""
    name, _, message = describe(error).partition(": ")
    kinds = {f"{kind.__module__}.{kind.__name__}": kind for kind in FactmillError.__subclasses__()}
    return kinds[name](message) if name in kinds else error
