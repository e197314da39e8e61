"""A version's files and their sizes, by which a copy that lacks a part is told from a whole one."""

from dataclasses import replace

from factmill.conf.errors import UsageError

from ..runtime import files
from .layout import Store
from .manifest import Inventory, Manifest

_LOG = "documents/_delta_log"
#: These hold the files of other versions too.
_SHARED = ("documents", _LOG)


def with_inventory(store: Store, manifest: Manifest, previous: Manifest | None) -> Manifest:
    """Return a manifest with its files. What `previous` has is not listed anew."""
    known = previous.files if previous else {}
    folders = filter(None, [*manifest.folders, manifest.remembered.seed])
    inventory = {folder: known.get(folder) or parts_of(store, folder) for folder in folders}
    if known and previous and previous.documents == manifest.documents:
        return replace(manifest, files=inventory | {folder: known[folder] for folder in _SHARED})
    return replace(manifest, files=inventory | _documents(store, manifest.documents))


def _documents(store: Store, version: int) -> Inventory:
    sizes, commit = store.sizes("documents"), f"{version:020}.json"
    names = sorted(store.delta_files("documents", version))
    if lost := [name for name in names if name not in sizes]:
        raise UsageError(
            f"An executor wrote documents/{lost[0]} to a disk of its own. Run again without that executor."
        )
    return {"documents": {name: sizes[name] for name in names}, _LOG: {commit: sizes[f"_delta_log/{commit}"]}}


def find_damage(store: Store, manifest: Manifest) -> dict[str, str]:
    """Return what is wrong with each of a version's folders that is not as it was published."""
    if manifest.format == 1:
        problems = {layer.folder: _guess_problem(store, manifest, table) for table, [layer] in manifest.layers.items()}
    else:
        problems = {folder: folder_problem(store, folder, expected) for folder, expected in manifest.files.items()}
    return {folder: problem for folder, problem in problems.items() if problem}


def refuse_damage(store: Store, manifest: Manifest, damage: dict[str, str]) -> None:
    """Raise an error that names the damage and its fix, if there is any."""
    if not damage:
        return
    fix = "Copy or restore the knowledge base again"
    if set(damage) <= set(manifest.folders):
        fix += f", or derive a new version with `factmill extract --kb {store}`"
    elif set(damage) == {manifest.remembered.seed}:
        fix += ", or give --seed-kb again"
    raise UsageError(f"Version {manifest.version} of {store} is damaged: {min(damage.values())}. {fix}.")


def parts_of(store: Store, folder: str) -> dict[str, int]:
    """Return the files that Spark reads in a folder."""
    return {name: size for name, size in sorted(store.sizes(folder).items()) if not name.startswith((".", "_"))}


def folder_problem(store: Store, folder: str, expected: dict[str, int]) -> str | None:
    """Return how a folder differs from these files, if it does."""
    found = parts_of(store, folder)
    for name, size in expected.items():
        if name not in found:
            return f"{folder}/{name} is missing"
        if found[name] != size:
            return f"{folder}/{name} has {found[name]:,} bytes in place of {size:,}"
    if folder not in _SHARED and (strangers := found.keys() - expected.keys()):
        return f"{folder}/{min(strangers)} is no part of it"
    return None


def _guess_problem(store: Store, manifest: Manifest, table: str) -> str | None:
    """Format 1 lists no files. But every table has one, and the summary counts the facts."""
    folder = manifest.layers[table][0].folder
    parts = parts_of(store, folder)
    if not parts:
        return f"{folder} has no files"
    if table != "facts":
        return None
    if local := files.local_path(store.at(folder)):
        from pyarrow import ArrowInvalid
        from pyarrow.parquet import read_metadata

        try:
            count = sum(read_metadata(local / name).num_rows for name in parts)
        except ArrowInvalid:
            return f"a file in {folder} is cut short"
    else:
        count = store.read_parquet(folder, "relation string").count()
    expected = manifest.summary["facts"]
    return None if count == expected else f"{folder} has {count:,} facts in place of {expected:,}"
