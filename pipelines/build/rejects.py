"""The list of what a run could not use."""

from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import tables
from ..store.runs import Run

REFUSED = ("skipped", "rejected", "unreadable")


def refused(rows: DataFrame) -> DataFrame:
    """Return the rows of `tables.CORPUS` that are no document, as `tables.REJECTS`."""
    return rows.where(F.col("outcome").isin(*REFUSED)).select(*tables.columns(tables.REJECTS))


def write_rejects(run: Run, *lists: DataFrame | None) -> int | None:
    """Write those of these `tables.REJECTS` that there are. Return the run's number if there were any."""
    frames = [frame for frame in lists if frame is not None]
    if not frames:
        return None
    run.store.write_parquet(reduce(DataFrame.union, frames), run.rejects)
    return run.number
