"""The last write of a run, which makes all others a version."""

from dataclasses import asdict, replace

from ..store.inventory import with_inventory
from ..store.layout import FORMAT
from ..store.manifest import Manifest, Remembered
from ..store.runs import Run
from ..store.summary import Summary
from .derive import Derived
from .summarise import upgrades


def publish(
    run: Run,
    summary: Summary,
    remembered: Remembered,
    *,
    input_digest: str | None,
    documents: int,
    derived: Derived,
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
        layers=derived.layers,
        software=derived.software,
        named=derived.named,
        remembered=remembered,
        format=FORMAT,
        evidence=store.delta_version("evidence") or 0,
        sources=dict(sorted(sources.items())),
        failed=failed,
    )
    run.confirm()
    store.publish(with_inventory(store, manifest, previous))
    return summary
