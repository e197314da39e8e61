"""A `joint` model in PyTorch: made from a base encoder, opened from a folder, or saved to one."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import logging

from factmill.conf.schema import Schema
from factmill.models.folder import WEIGHTS, ModelFolder, write_manifest
from factmill.models.nn.base import EMBEDDINGS, TOKENIZER, Base
from factmill.models.nn.onnx import export_graph
from factmill.models.text.windows import Windower

from .confidence import Calibration
from .extractor import JointExtractor
from .labels import Scores
from .network import Network
from .runtime import PARTS
from .torch_runner import TorchRunner

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}


@dataclass
class JointModel:
    network: Network
    tokenizer: Tokenizer
    schema: Schema
    #: The base encoder's configuration, and its hub name and commit if it has them.
    config: dict[str, Any]
    base: dict[str, str] | None
    calibration: Calibration = field(default_factory=Calibration)
    #: It learnt from data without coreference. See `JointExtractor`.
    verbatim: bool = False

    @classmethod
    def start(cls, base: Base, schema: Schema) -> "JointModel":
        config = {key: value for key, value in base.config().items() if not key.startswith("_")}
        config["attention_probs_dropout_prob"] = 0.0
        network = Network(config, torch.from_numpy(base.embeddings()), len(schema))
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        pretrained = AutoModel.from_pretrained(base.path).state_dict()
        network.encoder.body.load_state_dict({name: pretrained[name] for name in network.encoder.body.state_dict()})
        return cls(network, Tokenizer.from_file(str(base.path / TOKENIZER)), schema, config, base.reference)

    @classmethod
    def load(cls, folder: ModelFolder) -> "JointModel":
        path, manifest = folder.bundle(), folder.manifest
        network = Network(manifest["encoder"], load_file(path / EMBEDDINGS)["embeddings"], len(folder.schema))
        network.load_state_dict(load_file(path / WEIGHTS))
        tokenizer, calibration = Tokenizer.from_file(str(path / TOKENIZER)), Calibration(**manifest["calibration"])
        details = manifest["encoder"], manifest["base"], calibration, manifest.get("verbatim", False)
        return cls(network.eval(), tokenizer, folder.schema, *details)

    def with_schema(self, schema: Schema, akin: dict[str, str] | None = None) -> "JointModel":
        """Return a copy that scores these relations. Each starts as itself, or its `akin`, if this model knows that."""
        sources = [(akin or {}).get(id, id) for id in schema]
        network = Network(self.config, self.network.embeddings, len(schema))
        weights, fresh, known = self.network.state_dict(), network.state_dict(), list(self.schema)
        for name in (f"relator.{layer}.{part}" for layer in ("holds", "stated") for part in ("weight", "bias")):
            rows = [
                weights[name][known.index(id)] if id in known else fresh[name][row] for row, id in enumerate(sources)
            ]
            weights[name] = torch.stack([row.cpu() for row in rows])
        network.load_state_dict(weights)
        return JointModel(network, self.tokenizer, schema, self.config, self.base)

    def windower(self) -> Windower:
        return Windower(self.tokenizer)

    def runner(self, *others: "JointModel") -> TorchRunner:
        """Return a runner for this model, or for its ensemble with `others`."""
        networks = [model.network.eval() for model in (self, *others)]
        return TorchRunner(networks, _BATCH_TOKENS[self.network.embeddings.device.type])

    def extractor(self) -> JointExtractor:
        return JointExtractor(self.runner(), self.windower(), self.schema, self.calibration, self.verbatim)

    def save(self, path: Path) -> ModelFolder:
        path.mkdir(parents=True, exist_ok=True)
        network = deepcopy(self.network).cpu()
        (path / WEIGHTS).write_bytes(save({name: tensor.half() for name, tensor in network.state_dict().items()}))
        _export_graphs(network, path)
        files = [WEIGHTS, *(f"{part}.onnx" for part in PARTS)]
        if self.base is None:
            self.tokenizer.save(str(path / TOKENIZER))
            (path / EMBEDDINGS).write_bytes(save({"embeddings": network.embeddings.half()}))
            files += [TOKENIZER, EMBEDDINGS]
        details = {"base": self.base, "encoder": self.config, "calibration": self.calibration._asdict()}
        return write_manifest(path, "joint", self.schema, files, **details, verbatim=self.verbatim)


def _export_graphs(network: Network, path: Path) -> None:
    hidden, ids, tokens = torch.zeros(1, 7, network.encoder.width), torch.zeros(1, 7, dtype=torch.long), {1: "tokens"}
    spans = torch.tensor([[[1, 1, 0], [2, 3, 0], [5, 5, 1]]])
    network.encoder.body.set_attn_implementation("eager")
    inputs = {"vectors": (hidden.half(), tokens), "shapes": (ids, tokens)}
    export_graph(network.encoder, inputs, ["hidden", "tags"], path / "encoder.onnx")
    inputs = {"hidden": (hidden, tokens), "ids": (ids, tokens), "spans": (spans, {1: "mentions"})}
    export_graph(network.relator, inputs, [*Scores._fields, "pairs"], path / "relator.onnx")
