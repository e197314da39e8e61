"""The folder that holds a model of any architecture."""

import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from factmill.conf.disk import cache_folder
from factmill.conf.errors import UsageError
from factmill.conf.schema import Schema, parse_schema, schema_tables
from factmill.conf.settings import Settings

from .architectures import ARCHITECTURES, Architecture
from .hub import fetch
from .records import Extractor

FORMAT = 2
#: The threshold of a model that names none, as no format 1 model does.
USUAL_THRESHOLD = 0.8
MANIFEST = "factmill.json"
WEIGHTS = "weights.safetensors"
DEFAULT_MODEL = Path(__file__).with_name("default")


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    #: `format`, `architecture`, `relations`, `files`, and whatever the architecture needs.
    manifest: dict[str, Any]

    @cached_property
    def id(self) -> str:
        """A hash of the model's content."""
        digest = hashlib.sha256(json.dumps(self.manifest, sort_keys=True).encode())
        with (self.path / WEIGHTS).open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest()[:16]

    @cached_property
    def schema(self) -> Schema:
        return parse_schema(self.manifest["relations"])

    @property
    def threshold(self) -> float:
        """The confidence from which its evidence counts, unless the user gives another."""
        return self.manifest.get("threshold", USUAL_THRESHOLD)

    def threshold_for(self, settings: Settings) -> float:
        return settings.graph.min_confidence if "graph.min_confidence" in settings.given else self.threshold

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.manifest["architecture"]]

    def bundle(self) -> Path:
        """Return a copy of the model that needs no network and no compiling, making it on first use."""
        if all((self.path / file).is_file() for file in self.architecture.runtime.COMPILED):
            return self.path
        bundle = cache_folder() / "models" / self.id
        if not bundle.is_dir():
            try:
                bundle.parent.mkdir(parents=True, exist_ok=True)
                scratch = tempfile.TemporaryDirectory(dir=bundle.parent)
            except OSError as error:
                raise UsageError(f"Cannot write to {bundle.parent}: {error.strerror}. Set XDG_CACHE_HOME.") from error
            with scratch:
                self._build(Path(scratch.name) / "bundle", bundle)
        return bundle

    def load(self, threads: int, gpu: str | None = None, gpu_batch_tokens: int = 0) -> Extractor:
        """Return the extractor, on `threads` processor cores or on the card with the address `gpu`."""
        return self.architecture.runtime.load(ModelFolder(self.bundle(), self.manifest), threads, gpu, gpu_batch_tokens)

    def _build(self, draft: Path, bundle: Path) -> None:
        draft.mkdir()
        for file in (MANIFEST, *self.manifest["files"]):
            shutil.copyfile(self.path / file, draft / file)
        self.architecture.runtime.compile_into(ModelFolder(draft, self.manifest))
        try:
            draft.rename(bundle)
        except OSError:
            # Another process got there first.
            if not bundle.is_dir():
                raise


def find_model(name: str | Path | None = None) -> ModelFolder:
    """Return the model in a folder or under a hub name, or else the default model."""
    name = str(name or DEFAULT_MODEL)
    kind, _, variant = name.partition(":")
    if kind in ARCHITECTURES and not ARCHITECTURES[kind].trained and not Path(name, MANIFEST).is_file():
        return ARCHITECTURES[kind].runtime.built_in(variant)
    path = fetch(name, [MANIFEST])
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        version, architecture, files = manifest["format"], manifest["architecture"], manifest["files"]
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path / MANIFEST} is damaged. Copy or train the model again.") from error
    if version > FORMAT or architecture not in ARCHITECTURES:
        raise UsageError(f"The model {name} was made by a later factmill (format {version}). Upgrade factmill.")
    if any(Path(file).name != file for file in files):
        raise UsageError(f"{path / MANIFEST} lists a file outside its folder. Copy or train the model again.")
    return ModelFolder(fetch(name, [MANIFEST, *files]), manifest)


def write_manifest(path: Path, architecture: str, schema: Schema, files: list[str], **details: Any) -> ModelFolder:
    """Finish a model folder that already holds `files`."""
    relations = schema_tables(schema)
    manifest = {"format": FORMAT, "architecture": architecture, "files": files, **details, "relations": relations}
    (path / MANIFEST).write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", "utf-8")
    return find_model(path)
