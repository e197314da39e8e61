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

from factmill.conf.schema import BASIC_TYPES, FINER_TYPES, TYPES, Schema, own_types
from factmill.models.folder import USUAL_THRESHOLD, WEIGHTS, ModelFolder, write_manifest
from factmill.models.nn.base import EMBEDDINGS, TOKENIZER, Base
from factmill.models.nn.onnx import export_graph
from factmill.models.text.windows import Windower

from .confidence import Calibration
from .extractor import JointExtractor
from .labels import DETAILER_INPUTS, RELATOR_OUTPUTS, Details
from .network import WIDTH, Network
from .reading import Habits
from .runtime import PARTS
from .torch_runner import TorchRunner

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
#: The weights that have a row for each relation.
_BY_RELATION = (
    *(f"relator.{layer}.{part}" for layer in ("holds", "stated") for part in ("weight", "bias")),
    "detailer.relations.weight",
)
_BY_TYPE = ("relator.types.weight", "relator.types.bias")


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
    threshold: float = USUAL_THRESHOLD
    habits: Habits = field(default_factory=Habits)

    @classmethod
    def start(cls, base: Base, schema: Schema) -> "JointModel":
        config = {key: value for key, value in base.config().items() if not key.startswith("_")}
        config["attention_probs_dropout_prob"] = 0.0
        network = _network(config, torch.from_numpy(base.embeddings()), schema)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        pretrained = AutoModel.from_pretrained(base.path).state_dict()
        network.encoder.body.load_state_dict({name: pretrained[name] for name in network.encoder.body.state_dict()})
        return cls(network, Tokenizer.from_file(str(base.path / TOKENIZER)), schema, config, base.reference)

    @classmethod
    def load(cls, folder: ModelFolder) -> "JointModel":
        path, manifest = folder.bundle(), folder.manifest
        network = _network(manifest["encoder"], load_file(path / EMBEDDINGS)["embeddings"], folder.schema)
        weights = load_file(path / WEIGHTS)
        network.load_state_dict(_from_format_1(weights, network) if manifest["format"] == 1 else weights)
        tokenizer, calibration = Tokenizer.from_file(str(path / TOKENIZER)), Calibration(**manifest["calibration"])
        details = manifest["encoder"], manifest["base"], calibration, manifest.get("verbatim", False), folder.threshold
        return cls(network.eval(), tokenizer, folder.schema, *details, Habits(**manifest.get("habits", {})))

    def with_schema(self, schema: Schema, akin: dict[str, str] | None = None) -> "JointModel":
        """Return a copy that scores these relations. Each starts as itself, or its `akin`, if this model knows that."""
        sources = [(akin or {}).get(id, id) for id in schema]
        network = _network(self.config, self.network.embeddings, schema)
        weights, fresh = self.network.state_dict(), network.state_dict()
        types = [*TYPES, *own_types(self.schema)], [*TYPES, *own_types(schema)]
        for names, known, wanted in ((_BY_RELATION, list(self.schema), sources), (_BY_TYPE, *types)):
            for name in names:
                rows = [
                    weights[name][known.index(id)] if id in known else fresh[name][row] for row, id in enumerate(wanted)
                ]
                weights[name] = torch.stack([row.cpu() for row in rows])
        network.load_state_dict(weights)
        # Other relations may hold between words that are no names.
        habits = self.habits._replace(skips_nameless=False)
        return JointModel(network, self.tokenizer, schema, self.config, self.base, habits=habits)

    def windower(self) -> Windower:
        return Windower(self.tokenizer, self.habits.sentences_by_names)

    def runner(self) -> TorchRunner:
        return TorchRunner(self.network.eval(), _BATCH_TOKENS[self.network.embeddings.device.type])

    def extractor(self) -> JointExtractor:
        return JointExtractor(self.runner(), self.tokenizer, self.schema, self.calibration, self.habits, self.verbatim)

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
        details: dict[str, Any] = {"base": self.base, "encoder": self.config, "calibration": self.calibration._asdict()}
        details |= {"verbatim": self.verbatim, "threshold": self.threshold, "habits": self.habits._asdict()}
        return write_manifest(path, "joint", self.schema, files, **details)


def _network(config: dict[str, Any], embeddings: torch.Tensor, schema: Schema) -> Network:
    return Network(config, embeddings, len(schema), len(own_types(schema)))


def _export_graphs(network: Network, path: Path) -> None:
    hidden, ids, tokens = torch.zeros(1, 7, network.encoder.width), torch.zeros(1, 7, dtype=torch.long), {1: "tokens"}
    spans = torch.tensor([[[1, 1, 0], [2, 3, 0], [5, 5, 1]]])
    network.encoder.body.set_attn_implementation("eager")
    inputs = {"vectors": (hidden.half(), tokens), "shapes": (ids, tokens)}
    export_graph(network.encoder, inputs, ["hidden", "tags"], path / "encoder.onnx")
    inputs = {"hidden": (hidden, tokens), "ids": (ids, tokens), "spans": (spans, {1: "mentions"})}
    export_graph(network.relator, inputs, RELATOR_OUTPUTS, path / "relator.onnx")
    pair, thirds = (torch.zeros(2, WIDTH), {0: "facts"}), (torch.zeros(2, 3, WIDTH), {0: "facts", 1: "thirds"})
    relations = torch.zeros(2, dtype=torch.long), {0: "facts"}
    inputs = dict(zip(DETAILER_INPUTS, (pair, pair, relations, thirds, thirds), strict=True))
    export_graph(network.detailer, inputs, Details._fields, path / "detailer.onnx")


def _from_format_1(weights: dict[str, torch.Tensor], network: Network) -> dict[str, torch.Tensor]:
    """Add an untrained detailer, and each finer type as a far less likely copy of its basic one."""
    rows = [*range(len(BASIC_TYPES)), *map(BASIC_TYPES.index, FINER_TYPES.values())]
    types = {name: weights[name][rows] for name in _BY_TYPE}
    types["relator.types.bias"][len(BASIC_TYPES) :] -= 5
    return network.state_dict() | weights | types
