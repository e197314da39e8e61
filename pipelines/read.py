"""Documents as the model gets them, without Spark."""

import json
from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from typing import Any, Unpack

from factmill.conf.flags import ReadFlags, with_flags
from factmill.conf.settings import Settings
from factmill.udfs.readers import Row, read_inputs


def read(
    inputs: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    settings: Settings | None = None,
    **columns: Unpack[ReadFlags],
) -> Iterator[dict[str, Any]]:
    """Return each document of local files, folders and globs, and each thing that was not used, one at a time.

    `outcome` is "document", or else "skipped", "rejected" or "unreadable" with a `reason`.
    """
    paths = [inputs] if isinstance(inputs, str | PathLike) else inputs
    return map(_record, read_inputs([fspath(path) for path in paths], with_flags(settings, columns).read))


def _record(row: Row) -> dict[str, Any]:
    return row._asdict() | {"columns": json.loads(row.columns or "{}")}
