"""What a knowledge base remembers: each setting stays as it was until it is given again."""

from dataclasses import asdict, replace

from pyspark.sql import Observation

from factmill.conf.errors import UsageError
from factmill.conf.schema import parse_schema, schema_tables, stated_schema, wikidata_schema
from factmill.conf.settings import ReadSettings, Settings
from factmill.models.architectures import ARCHITECTURES
from factmill.models.folder import USUAL_THRESHOLD
from factmill.models.resolution.rules import NAME_RULES

from ..inputs.seed import read_seed
from ..runtime.batches import observed
from ..store.history import succeeded_runs
from ..store.inventory import find_damage
from ..store.manifest import Remembered
from ..store.runs import Run
from .changes import digest
from .model import keep_model, model_manifest
from .request import NONE, Request

_SETTINGS = {"min_confidence": "graph", "base_iri": "graph", "floor": "model"}
_THRESHOLD = "graph.min_confidence"


def remember(run: Run, request: Request, sources: list[str]) -> Remembered:
    """Return what the knowledge base remembers, changed by what this run was given."""
    remembered = _with_settings(inherited(run), run.settings)
    remembered = _with_model(run, remembered, request)
    _check_threshold(remembered)
    remembered = _with_reading(remembered, request, sources)
    if request.override_rows is not None:
        remembered = replace(remembered, overrides=request.override_rows)
    if request.seed_kb is not None:
        remembered = _with_seed(run, remembered, str(request.seed_kb))
    return with_this_release(run, remembered)


def inherited(run: Run) -> Remembered:
    """Return what the last version remembers, or the settings of a new knowledge base."""
    if not run.previous:
        graph, model = run.settings.graph, run.settings.model
        return Remembered(graph.min_confidence, graph.base_iri, model.floor, schema={})
    old = run.previous.manifest.remembered
    if run.previous.manifest.format > 1:
        return old
    was_given = any(_THRESHOLD in record["given"] for record in succeeded_runs(run.store))
    return replace(old, threshold_given=was_given or old.min_confidence != USUAL_THRESHOLD)


def with_this_release(run: Run, remembered: Remembered) -> Remembered:
    """Return `remembered` with this release's relations and rules, which a new build would have."""
    # Where no model says otherwise, a loaded record's Wikidata id has Wikidata's meaning.
    schema, extractor_rules = stated_schema() | wikidata_schema(), 1
    if remembered.model:
        manifest = model_manifest(run.store, remembered.model)
        schema |= parse_schema(manifest["relations"])
        extractor_rules = ARCHITECTURES[manifest["architecture"]].rules
    return replace(remembered, schema=schema_tables(schema), extractor_rules=extractor_rules, name_rules=NAME_RULES)


def read_settings(remembered: Remembered, settings: Settings, source: str) -> ReadSettings:
    return replace(settings.read, **remembered.read.get(source, {}))


def _with_settings(old: Remembered, settings: Settings) -> Remembered:
    given = {
        name: getattr(getattr(settings, section), name)
        for name, section in _SETTINGS.items()
        if f"{section}.{name}" in settings.given
    }
    return replace(old, **given, threshold_given=old.threshold_given or _THRESHOLD in settings.given)


def _with_model(run: Run, old: Remembered, request: Request) -> Remembered:
    """Take the model that was named, or the default one where there is none, and with it its threshold."""
    needs_first_model = request.needs_model and old.model is None
    if request.model is None and not needs_first_model:
        return old
    model = request.model_folder
    keep_model(run.store, model)
    threshold = old.min_confidence if old.threshold_given else model.threshold
    return replace(old, model=model.id, default_model=request.wants_default_model, min_confidence=threshold)


def _check_threshold(remembered: Remembered) -> None:
    if remembered.model and remembered.min_confidence < remembered.floor:
        raise UsageError(
            f"graph.min_confidence is {remembered.min_confidence}, but evidence is only kept from {remembered.floor}. "
            f"Raise it, or add --set model.floor={remembered.min_confidence}, which runs the model on every document."
        )


def _with_reading(old: Remembered, request: Request, sources: list[str]) -> Remembered:
    """Put what was given about reading these sources on top of what was given for each before."""
    if (names := request.qualifier_names) is not None:
        return replace(old, qualifier_columns=old.qualifier_columns | dict.fromkeys(sources, names))
    settings = request.settings
    given = {name: value for name, value in asdict(settings.read).items() if f"read.{name}" in settings.given}
    if request.command == "load" or not given:
        return old
    return replace(old, read=old.read | {source: old.read.get(source, {}) | given for source in sources})


def _with_seed(run: Run, old: Remembered, path: str) -> Remembered:
    if path == NONE:
        return replace(old, seed=None, seed_digest=None)
    run.progress.say("Reading the seed base")
    seed, folder, seen = read_seed(run.store.spark, path), f"seeds/{run.number}", Observation()
    run.store.write_parquet(seed.observe(seen, digest(*seed.columns).alias("digest")), folder)
    is_same = observed(seen)["digest"] == old.seed_digest
    if run.previous and is_same and old.seed not in find_damage(run.store, run.previous.manifest):
        run.store.delete(folder)
        return old
    return replace(old, seed=folder, seed_digest=observed(seen)["digest"])
