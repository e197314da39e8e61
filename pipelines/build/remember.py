"""What a knowledge base remembers: each setting stays as it was until it is given again."""

from dataclasses import asdict, replace
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

from pyspark.sql import Observation

from factmill.conf.disk import cache_folder
from factmill.conf.errors import UsageError
from factmill.conf.schema import schema_tables, wikidata_schema
from factmill.conf.settings import ReadSettings, Settings

from ..graph.iris import namespace
from ..inputs.overrides import read_overrides
from ..inputs.seed import read_seed
from ..runtime import files
from ..store.layout import Store
from ..store.manifest import Remembered
from ..store.runs import Run
from .changes import digest

if TYPE_CHECKING:
    from factmill.models.folder import ModelFolder

#: Given in place of a seed base or an overrides file, this removes the remembered one.
NONE = "none"
_SETTINGS = {"min_confidence": "graph", "base_iri": "graph", "floor": "model"}


def remember(run: Run, seed_kb: str | Path | None, overrides: str | Path | None) -> Remembered:
    """Return what the knowledge base remembers, changed by what this run was given."""
    namespace(run.settings.graph.base_iri)
    values = {name: getattr(getattr(run.settings, section), name) for name, section in _SETTINGS.items()}
    old = run.previous.remembered if run.previous else Remembered(**values, schema=schema_tables(wikidata_schema()))
    given = {name: value for name, value in values.items() if f"{_SETTINGS[name]}.{name}" in run.settings.given}
    if overrides is not None:
        given["overrides"] = [] if overrides == NONE else [list(row) for row in read_overrides(overrides)]
    if seed_kb is not None:
        given |= {"seed": None, "seed_digest": None} if seed_kb == NONE else _keep_seed(run, str(seed_kb), old)
    return replace(old, **given)


def remember_model(store: Store, remembered: Remembered, model: "ModelFolder", is_default: bool) -> Remembered:
    """Return `remembered` with this model, of which the knowledge base then has its own copy."""
    if model.id == remembered.model:
        return remembered
    folder = f"models/{model.id}"
    if not files.exists(store.spark, store.at(f"{folder}.json")):  # Written last, it says that the copy is whole.
        store.delete(folder)
        files.copy(store.spark, f"file:{model.bundle()}", store.at(folder))
        store.write_json(f"{folder}.json", {"id": model.id})
    schema = schema_tables(wikidata_schema() | model.schema)
    return replace(remembered, model=model.id, default_model=is_default, schema=schema)


def local_model(store: Store, id: str) -> Path:
    """Return the knowledge base's copy of a model as a folder on the driver's disk."""
    if local := files.local_path(store.at(f"models/{id}")):
        return local
    cached = cache_folder() / "remembered" / id
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(mkdtemp(dir=cached.parent))
        files.copy(store.spark, store.at(f"models/{id}"), f"file:{draft / id}")
        (draft / id).rename(cached)
        rmtree(draft)
    return cached


def remember_reading(remembered: Remembered, settings: Settings, sources: list[str]) -> Remembered:
    """Return `remembered` with the `read` settings given for these sources, on top of their earlier ones."""
    given = {name: value for name, value in asdict(settings.read).items() if f"read.{name}" in settings.given}
    changed = {source: remembered.read.get(source, {}) | given for source in sources if given}
    return replace(remembered, read=remembered.read | changed)


def read_settings(remembered: Remembered, settings: Settings, source: str) -> ReadSettings:
    return replace(settings.read, **remembered.read.get(source, {}))


def check_threshold(remembered: Remembered) -> None:
    if remembered.model and remembered.min_confidence < remembered.floor:
        raise UsageError(
            f"graph.min_confidence is {remembered.min_confidence}, but evidence is only kept from {remembered.floor}. "
            f"Raise it, or add --set model.floor={remembered.min_confidence}, which runs the model on every document."
        )


def _keep_seed(run: Run, path: str, old: Remembered) -> dict[str, Any]:
    run.progress.say("Reading the seed base")
    seed, folder, seen = read_seed(run.store.spark, path), f"seeds/{run.number}", Observation()
    run.store.write_parquet(seed.observe(seen, digest(*seed.columns).alias("digest")), folder)
    if seen.get["digest"] != old.seed_digest:
        return {"seed": folder, "seed_digest": seen.get["digest"]}
    run.store.delete(folder)
    return {}
