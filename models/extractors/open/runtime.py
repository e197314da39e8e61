"""The model folder of `--model open`, which holds a parser and no weights."""

import tempfile
from pathlib import Path

from safetensors.numpy import save_file

from factmill.models.folder import WEIGHTS, ModelFolder, write_manifest
from factmill.models.text.parsing.folder import BUNDLED, bundle_parser, bundled_parser, find_parser, keep_parser

from .extractor import OpenExtractor

COMPILED = (BUNDLED,)
#: Raised whenever the rules change, so that the model gets a new id.
_RULES = 1


def built_in(parser: str) -> ModelFolder:
    """Return the model that reads with this parser: "spacy", "stanza" or a folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        reference, files = keep_parser(str(find_parser(parser or "spacy").path), folder)
        save_file({}, folder / WEIGHTS)
        model = write_manifest(folder, "open", {}, [WEIGHTS, *files], parser=reference, rules=_RULES)
        return ModelFolder(model.bundle(), model.manifest)


def compile_into(bundle: ModelFolder) -> None:
    bundle_parser(bundle.manifest["parser"], bundle.path)


def load(bundle: ModelFolder, threads: int, gpu: str | None, gpu_batch_tokens: int) -> OpenExtractor:
    return OpenExtractor(bundled_parser(bundle.path).load(threads, gpu))
