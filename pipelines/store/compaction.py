"""Putting the versions that are kept into few files, without the rows that none of them has."""

from dataclasses import replace

from .delta import SMALL_FILE, join_small_files
from .inventory import with_inventory
from .layers import Table
from .layout import Store
from .lock import Confirm
from .manifest import Manifest
from .version import Version

_FEW_FILES = 16


def compact_versions(store: Store, kept: list[Manifest], confirm: Confirm) -> list[Manifest]:
    """Give each version that needs it a revised manifest. The oldest gets one layer, and the others build on it."""
    revised = []
    #: Each table in the version before, as it was and as it is now.
    before: dict[str, tuple[Table, Table]] = {}
    for manifest in kept:
        version, revision = Version(store, manifest), manifest.revision + 1
        for name in manifest.layers:
            table, folder = version.table(name), f"graphs/{manifest.run}.{revision}/{name}"
            before[name] = table, _compacted(table, before.get(name), folder)
        layers = {name: list(before[name][1].layers) for name in manifest.layers}
        confirm()
        documents = _joined_documents(store, manifest) if manifest is kept[-1] else manifest.documents
        if (layers, documents) != (manifest.layers, manifest.documents):
            changed = replace(manifest, layers=layers, documents=documents, revision=revision)
            manifest = with_inventory(store, changed, manifest)
            confirm()
            store.publish(manifest)
        revised.append(manifest)
    return revised


def _compacted(table: Table, before: tuple[Table, Table] | None, folder: str) -> Table:
    if not before or table.layers[0] != before[0].layers[0]:
        return table.compacted(folder) if len(table.layers) > 1 else table
    older, compacted = before
    return table if compacted.layers == older.layers else table.moved_onto(older, compacted, folder)


def _joined_documents(store: Store, manifest: Manifest) -> int:
    """Join the small files that refreshes have added, and return the version of the table that has the same rows."""
    small = sum(size < SMALL_FILE for size in manifest.files.get("documents", {}).values())
    if small <= _FEW_FILES or store.delta_version("documents") != manifest.documents:
        return manifest.documents
    join_small_files(store, "documents")
    return store.delta_version("documents") or 0
