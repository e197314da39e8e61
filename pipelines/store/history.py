"""The records that runs leave."""

from typing import Any

from .layout import Store


def run_records(store: Store) -> list[dict[str, Any]]:
    """Return the record of each run, oldest first. One that is still going, or was killed, is "unfinished"."""
    names = set(store.names("runs"))

    def record(number: int) -> dict[str, Any]:
        ended = f"{number}.end.json" in names
        end = store.read_json(f"runs/{number}.end.json") if ended else {"status": "unfinished"}
        return store.read_json(f"runs/{number}.json") | end

    return [*map(record, store.numbers("runs"))]


def succeeded_runs(store: Store) -> list[dict[str, Any]]:
    return [record for record in run_records(store) if record["status"] == "succeeded"]
