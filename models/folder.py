"""The folder that holds a model of any architecture."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from factmill.conf.disk import cache_folder, caching, checksum, remove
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
#: Raise it when any architecture compiles the same model into other files than before.
COMPILE_VERSION = 1
#: Written last in a compiled folder: that version, and a checksum of each file.
SEAL = "compiled.json"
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
        """Return a copy of the model that needs no network and no compiling, making it if there is no sound one."""
        if self._is_compiled():
            return self.path
        if WEIGHTS in (_damaged(self.path) or ()):
            raise UsageError(f"{self.path / WEIGHTS} is damaged. Copy the model's folder there again.")
        bundle = cache_folder() / "models" / f"{self.id}-{COMPILE_VERSION}"
        if _damaged(bundle) != []:
            with caching(bundle) as draft:
                self._compile(draft)
                if _damaged(bundle) != []:  # Another process may have mended it by now, and be reading it.
                    remove(bundle)
        return bundle

    def load(self, threads: int, gpu: str | None = None, gpu_batch_tokens: int = 0) -> Extractor:
        """Return the extractor, on `threads` processor cores or on the card with the address `gpu`."""
        return self.architecture.runtime.load(ModelFolder(self.bundle(), self.manifest), threads, gpu, gpu_batch_tokens)

    def _is_compiled(self) -> bool:
        has_files = all((self.path / file).is_file() for file in self.architecture.runtime.COMPILED)
        # A folder without a seal was compiled before there were any, by the first version.
        version = _read_seal(self.path).get("version", 1)
        is_current = version == COMPILE_VERSION or not self.architecture.runtime.COMPILED
        return has_files and is_current and not _damaged(self.path)

    def _compile(self, draft: Path) -> None:
        draft.mkdir()
        for file in (MANIFEST, *self.manifest["files"]):
            shutil.copyfile(self.path / file, draft / file)
        self.architecture.runtime.compile_into(ModelFolder(draft, self.manifest))
        checksums = {str(path.relative_to(draft)): checksum(path) for path in draft.rglob("*") if path.is_file()}
        (draft / SEAL).write_text(json.dumps({"version": COMPILE_VERSION, "checksums": checksums}, sort_keys=True))


def _read_seal(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / SEAL).read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        return {"version": None}


def _damaged(folder: Path) -> list[str] | None:
    """Return the files of a compiled folder that are not as they were made, or None if it has no seal to say."""
    checksums = _read_seal(folder).get("checksums")
    return checksums and [name for name, known in checksums.items() if checksum(folder / name) != known]


def find_model(name: str | Path | None = None) -> ModelFolder:
    """Return the model in a folder or under a hub name, which may be NAME@REVISION, or else the default model."""
    name = str(name or DEFAULT_MODEL)
    kind, _, variant = name.partition(":")
    if kind in ARCHITECTURES and not ARCHITECTURES[kind].trained and not Path(name, MANIFEST).is_file():
        return ARCHITECTURES[kind].runtime.built_in(variant)
    path = fetch(name, [MANIFEST], newest=True)
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        version, architecture, files = manifest["format"], manifest["architecture"], manifest["files"]
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path / MANIFEST} is damaged. Copy or train the model again.") from error
    if version > FORMAT or architecture not in ARCHITECTURES:
        raise UsageError(f"The model {name} was made by a later factmill (format {version}). Upgrade factmill.")
    if any(Path(file).name != file for file in files):
        raise UsageError(f"{path / MANIFEST} lists a file outside its folder. Copy or train the model again.")
    return ModelFolder(fetch(name, [MANIFEST, *files], revision=path.name), manifest)


def write_manifest(path: Path, architecture: str, schema: Schema, files: list[str], **details: Any) -> ModelFolder:
    """Finish a model folder that already holds `files`."""
    relations = schema_tables(schema)
    manifest = {"format": FORMAT, "architecture": architecture, "files": files, **details, "relations": relations}
    (path / MANIFEST).write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", "utf-8")
    return find_model(path)
