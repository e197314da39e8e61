"""The last write of a run, which makes all others a version."""

from dataclasses import asdict, replace

from ..store.inventory import take_inventory
from ..store.layout import FORMAT
from ..store.manifest import Manifest, Remembered
from ..store.runs import Run
from ..store.summary import Summary
from .summarise import upgrades


def publish(
    run: Run,
    summary: Summary,
    remembered: Remembered,
    *,
    input_digest: str | None,
    documents: int,
    folders: dict[str, str],
    sources: dict[str, int],
    failed: int,
) -> Summary:
    """Write the next version's manifest, and return the summary that it holds."""
    store, previous = run.store, run.previous.manifest if run.previous else None
    number = previous.version + 1 if previous else 1
    upgraded = upgrades(previous, remembered)
    summary = replace(summary, kb=str(store), run=run.number, version=number, published=True, upgraded=upgraded)
    manifest = Manifest(
        version=number,
        run=run.number,
        input_digest=input_digest,
        summary=asdict(summary),
        documents=documents,
        folders=folders,
        remembered=remembered,
        format=FORMAT,
        files=take_inventory(store, documents, filter(None, [*folders.values(), remembered.seed]), previous),
        evidence=store.delta_version("evidence") or 0,
        sources=dict(sorted(sources.items())),
        failed=failed,
    )
    run.confirm()
    store.publish(manifest)
    return summary
