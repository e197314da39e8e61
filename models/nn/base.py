"""The pretrained encoder that a model starts from, whose tokenizer and word embeddings it goes on using."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save
from tokenizers import Tokenizer

from factmill.conf.errors import UsageError

from ..hub import fetch

DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
EMBEDDINGS = "embeddings.safetensors"
_FILES = ("config.json", TOKENIZER, "model.safetensors")


@dataclass(frozen=True)
class Base:
    path: Path
    #: The hub name and commit. A base in a local folder has none, so models keep their own copy of its parts.
    reference: dict[str, str] | None

    def config(self) -> dict[str, Any]:
        return json.loads((self.path / "config.json").read_bytes())

    def embeddings(self) -> np.ndarray:
        import ml_dtypes  # noqa: F401  # It teaches NumPy bfloat16.

        with safe_open(self.path / "model.safetensors", "np") as weights:
            names = [name for name in weights.keys() if name.endswith("embeddings.word_embeddings.weight")]  # noqa: SIM118
            if not names:
                raise UsageError(f"{self.path} is not a BERT-like encoder. Try {DEFAULT_BASE}.")
            return weights.get_tensor(names[0]).astype(np.float16)

    def copy_into(self, folder: Path) -> None:
        shutil.copyfile(self.path / TOKENIZER, folder / TOKENIZER)
        (folder / EMBEDDINGS).write_bytes(save({"embeddings": self.embeddings()}))


def find_base(name: str, revision: str | None = None) -> Base:
    is_users_choice = name != DEFAULT_BASE and not revision
    path = fetch(name, _FILES, revision, newest=is_users_choice)
    reference = {"name": name.partition("@")[0], "revision": path.name}
    return Base(path, None if Path(name).expanduser().is_dir() else reference)


def plain(tokenizer: Tokenizer) -> Tokenizer:
    """Undo the padding and truncation that a checkpoint may have saved, and read "[SEP]" in a document as text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
