"""What a task checks before it writes to a folder that only a shared disk would let the driver see."""

from functools import cache

from .executors import check_executor


@cache
def sees(marker: str) -> bool:
    """Return True if this machine has the driver's file `marker`, and fail if not."""
    check_executor(frozenset(), marker, ())
    return True
