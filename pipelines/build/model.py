"""A knowledge base's own copy of its model."""

import filecmp
from pathlib import Path
from typing import Any

from factmill.conf.disk import cache_folder, caching, remove
from factmill.conf.errors import UsageError
from factmill.models.folder import MANIFEST, ModelFolder, find_model

from ..runtime import files
from ..store.layout import Store
from ..store.manifest import Remembered


def keep_model(store: Store, model: ModelFolder) -> None:
    """Copy a model into the knowledge base, unless a copy is there and is the same."""
    folder, bundle = f"models/{model.id}", model.bundle()
    sizes = _sizes(Store(None, bundle), "")
    local = _local_folder(store, model.id)
    differs = local.exists() and filecmp.cmpfiles(bundle, local, sizes, shallow=False)[0] != list(sizes)
    if store.exists(f"{folder}.json") and _sizes(store, folder) == sizes and not differs:
        return
    # This mark, which says that the copy is whole, goes first and comes last.
    store.delete(f"{folder}.json")
    if bundle.resolve() != files.local_path(store.at(folder)):
        store.delete(folder)
        if differs:
            remove(local)
        files.copy(store.spark, f"file:{bundle}", store.at(folder))
    store.write_json(f"{folder}.json", {"id": model.id, "files": sizes})


def has_newer_default(remembered: Remembered) -> bool:
    """Return whether the model was the default one, and this release has another."""
    return remembered.default_model and find_model().id != remembered.model


def model_manifest(store: Store, id: str) -> dict[str, Any]:
    if not (store.exists(f"models/{id}.json") and store.exists(f"models/{id}/{MANIFEST}")):
        raise _damaged(store, id, MANIFEST)
    return store.read_json(f"models/{id}/{MANIFEST}")


def local_model(store: Store, id: str) -> Path:
    """Return the knowledge base's copy of a model as a folder on the driver's disk. Refuse a damaged one."""
    found = _sizes(store, f"models/{id}")
    expected = store.read_json(f"models/{id}.json").get("files", {})
    needed = dict.fromkeys(model_manifest(store, id)["files"]) | expected  # Format 1 recorded no sizes.
    for name, size in needed.items():
        if name not in found or size not in (None, found[name]):
            raise _damaged(store, id, name)
    local = _local_folder(store, id)
    if _sizes(Store(None, local), "") != found:
        remove(local)
        with caching(local) as draft:
            files.copy(store.spark, store.at(f"models/{id}"), f"file:{draft}")
    return local


def _local_folder(store: Store, id: str) -> Path:
    """Return the copy itself, or where one on another file system is cached."""
    return files.local_path(store.at(f"models/{id}")) or cache_folder() / "remembered" / id


def _sizes(store: Store, folder: str) -> dict[str, int]:
    """Leave out hidden files, such as the checksums that Hadoop adds to a copy."""
    return {name: size for name, size in sorted(store.sizes(folder).items()) if "/." not in f"/{name}"}


def _damaged(store: Store, id: str, name: str) -> UsageError:
    return UsageError(
        f"The copy of the model in {store} is damaged: models/{id}/{name} is missing or cut short. "
        "Name the model again, with `factmill extract --model`."
    )
