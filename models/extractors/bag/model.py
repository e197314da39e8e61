"""A `bag` model: made from word vectors or a base encoder, opened from a folder, or saved to one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer

from factmill.conf.errors import UsageError
from factmill.conf.schema import Schema
from factmill.conf.settings import ClassifierSettings
from factmill.models.folder import WEIGHTS, ModelFolder, write_manifest
from factmill.models.nn.base import DEFAULT_BASE, TOKENIZER, find_base
from factmill.models.nn.padding import by_budget, padded
from factmill.models.text.parsing.folder import keep_parser

from .branches import BranchReader
from .data import Bag, Instance
from .encoders import FROM_VECTORS
from .network import Network
from .objectives import OBJECTIVES
from .tokens import MAX_TOKENS, Reader, read_glove

_CHOICES = {"encoder": (*FROM_VECTORS, "transformer"), "pooling": ("attention", "best"), "denoise": tuple(OBJECTIVES)}
#: The encoders over the parse, with how many steps from the path between the mentions each reads.
_STEPS = {"path": 0, "gcn": 1, "tree": MAX_TOKENS}
_BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}


def _check(design: ClassifierSettings) -> None:
    for name, choices in _CHOICES.items():
        if (value := getattr(design, name)) not in choices:
            raise UsageError(f"classifier.{name} is {value!r}; give one of {', '.join(choices)}.")
    if design.vectors and design.encoder == "transformer":
        raise UsageError(
            "A transformer has its own word vectors. Leave out classifier.vectors, or choose another encoder."
        )


@dataclass
class BagModel:
    network: Network
    tokenizer: Tokenizer
    schema: Schema
    #: The transformer's configuration, or nothing.
    config: dict[str, Any]

    @classmethod
    def start(cls, design: ClassifierSettings, schema: Schema, base: str | None) -> "BagModel":
        """Word vectors come from the design's GloVe file, or else from the encoder `base`."""
        _check(design)
        config: dict[str, Any] = {}
        if design.vectors:
            tokenizer, embeddings = read_glove(Path(design.vectors).expanduser())
        else:
            found = find_base(base or DEFAULT_BASE)
            tokenizer, embeddings = Tokenizer.from_file(str(found.path / TOKENIZER)), found.embeddings()
        if design.encoder == "transformer":
            config = {key: value for key, value in found.config().items() if not key.startswith("_")}
            config["attention_probs_dropout_prob"] = 0.0
        network = Network(design, torch.from_numpy(embeddings), config, len(schema))
        if config:
            from transformers import AutoModel, logging

            logging.set_verbosity_error()
            logging.disable_progress_bar()
            body, pretrained = network.encoder.body, AutoModel.from_pretrained(found.path).state_dict()
            body.load_state_dict({name: pretrained[name] for name in body.state_dict()})
        return cls(network, tokenizer, schema, config)

    @classmethod
    def load(cls, folder: ModelFolder) -> "BagModel":
        weights, config = load_file(folder.path / WEIGHTS), folder.manifest["encoder"]
        design = ClassifierSettings(**folder.manifest["design"])
        network = Network(design, weights.pop("embeddings"), config, len(folder.schema))
        network.load_state_dict(weights)
        return cls(network.eval(), Tokenizer.from_file(str(folder.path / TOKENIZER)), folder.schema, config)

    def save(self, path: Path) -> ModelFolder:
        path.mkdir(parents=True, exist_ok=True)
        weights = self.network.state_dict() | {"embeddings": self.network.embeddings}
        (path / WEIGHTS).write_bytes(save({name: tensor.cpu().half() for name, tensor in weights.items()}))
        self.tokenizer.save(str(path / TOKENIZER))
        design = self.network.design
        parser, files = keep_parser(design.parser, path)
        details = {
            "design": asdict(replace(design, parser=parser, vectors=Path(design.vectors).name)),
            "encoder": self.config,
        }
        return write_manifest(path, "bag", self.schema, [WEIGHTS, TOKENIZER, *files], **details)

    @property
    def reads_trees(self) -> bool:
        return self.network.design.encoder in _STEPS

    @cached_property
    def reader(self) -> Reader:
        if self.reads_trees:
            return BranchReader(self.tokenizer, _STEPS[self.network.design.encoder])
        return Reader(self.tokenizer, self.network.design.simplify, markers=bool(self.config))

    @torch.inference_mode()
    def encode(self, instances: Sequence[Instance]) -> torch.Tensor:
        """Return `Network.encode` of each instance."""
        device, arrays = self.network.embeddings.device, [self.reader.arrays(each) for each in instances]
        encodings = torch.empty(len(instances), len(self.schema), 3)
        for rows in by_budget([len(each["tokens"]) for each in arrays], _BATCH_TOKENS[device.type]):
            tokens, types = (padded([arrays[row][name] for row in rows], -1).to(device) for name in ("tokens", "types"))
            encodings[rows] = self.network.encode(tokens, types).cpu()
        return encodings

    def classify(self, bags: Sequence[Bag]) -> np.ndarray:
        """Return bags × relations of probabilities."""
        encodings = self.encode([sentence for bag in bags for sentence in bag.sentences])
        parts = encodings.split([len(bag.sentences) for bag in bags])
        return torch.cat([self.network.pool(part, torch.arange(len(part))[None]) for part in parts]).sigmoid().numpy()
