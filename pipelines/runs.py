"""The record of a knowledge base's runs, and of the input that they could not use."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError

from .runtime import files
from .store.history import run_records
from .store.layout import Store


def list_runs(spark: files.Spark, kb: str | Path) -> list[dict[str, Any]]:
    """Return the record of each run, oldest first. One that is still going, or was killed, is "unfinished"."""
    store = Store(spark, kb)
    store.check()
    return run_records(store)


def list_rejects(spark: files.Spark, kb: str | Path, run: int | None = None) -> Iterator[dict[str, Any]]:
    """Yield the rows (`tables.REJECTS`) of what one run could not use; by default, the last that read an input."""
    import pyarrow.parquet as pq

    store = Store(spark, kb)
    ended = {record["run"]: record for record in list_runs(spark, kb) if "summary" in record}
    run = run or max((number for number, record in ended.items() if record["arguments"]["inputs"]), default=1)
    if run not in ended:
        raise UsageError(f"{store} has no run {run} that has ended. `factmill runs` lists them.")
    if not (listed_in := ended[run]["summary"]["listed_in"]):
        return
    parts = [name for name in store.names(f"rejects/{listed_in}") if name.endswith(".parquet")]
    if not parts:
        raise UsageError(f"The rejects of run {run} were removed by `factmill reclaim`. Ask for a later run's.")
    for part in parts:
        data = files.read_bytes(spark, store.at(f"rejects/{listed_in}/{part}"))
        for batch in pq.ParquetFile(io.BytesIO(data)).iter_batches():
            yield from batch.to_pylist()
