"""Which of a version's facts a user asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from factmill.conf.errors import UsageError
from factmill.models.records import STATUSES

from ..store import Version


@dataclass(frozen=True)
class Choice:
    min_confidence: float
    min_weight: int = 1
    as_of: date | None = None
    statuses: tuple[str, ...] = ("asserted",)


def choose(
    version: Version,
    min_confidence: float | None = None,
    min_weight: int = 1,
    as_of: str | date | None = None,
    status: str | Sequence[str] = "asserted",
) -> Choice:
    """Check a user's arguments. The threshold is by default the version's own."""
    if min_confidence is None:
        min_confidence = version.min_confidence
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"--min-confidence is {min_confidence}; give a number from 0 to 1.")
    return Choice(min_confidence, min_weight, read_day(as_of), read_statuses(status))


def read_day(as_of: str | date | None) -> date | None:
    if isinstance(as_of, date):
        return date(as_of.year, as_of.month, as_of.day)
    try:
        return None if as_of is None else date.fromisoformat(str(as_of))
    except ValueError:
        raise UsageError(f"--as-of is {as_of!r}; give a day, such as 2021-05-03.") from None


def read_statuses(status: str | Sequence[str]) -> tuple[str, ...]:
    names = {name.strip().lower() for name in (status.split(",") if isinstance(status, str) else status)}
    if not names or not names <= set(STATUSES):
        raise UsageError(f"--status is {status!r}; give one or more of {','.join(STATUSES)}.")
    return tuple(name for name in STATUSES if name in names)
