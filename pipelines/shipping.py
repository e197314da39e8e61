"""What executors need from the driver, with which they may share no disk."""

import os
import tarfile
from pathlib import Path

from pyspark import SparkContext

from ..conf.cache import cache_folder


def ship(context: SparkContext, model: Path, id: str) -> str:
    """Send a model to executors, which may share no disk with the driver. Return where they will find it."""
    if context._jsc.isLocal():
        return str(model)
    archive = cache_folder() / "archives" / f"factmill-{id}.tar"
    if not archive.exists():
        archive.parent.mkdir(parents=True, exist_ok=True)
        draft = archive.with_suffix(f".{os.getpid()}")
        with tarfile.open(draft, "w") as packed:
            for path in model.iterdir():  # Hadoop refuses an archive with an entry for "." itself.
                packed.add(path, path.name)
        draft.replace(archive)
    context.addArchive(archive.as_uri())
    return archive.name
