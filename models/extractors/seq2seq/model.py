"""A `seq2seq` model: made from checkpoints, opened from a folder, or saved to one."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer

from factmill.conf.schema import Schema
from factmill.models.folder import WEIGHTS, ModelFolder, write_manifest

from .extractor import UNCALIBRATED, Seq2seqExtractor
from .network import Network, build_parts, share_weights
from .passages import Cutter
from .starts import Parts
from .targets import Grammar

_TOKENIZERS = ("encoder-tokenizer.json", "decoder-tokenizer.json")
_BATCH_TOKENS = 4096


class Seq2seqModel:
    def __init__(self, parts: Parts, schema: Schema, sentences: int, beams: int) -> None:
        """`sentences` is the most that it reads at once. Every relation of the schema has a phrase."""
        self.parts, self.schema, self.sentences, self.beams = parts, schema, sentences, beams
        self.grammar = Grammar(schema, parts.tokenizers[1])
        self.cutter = Cutter(parts.tokenizers[0], self.grammar, sentences)
        self.network = Network(parts.encoder, parts.decoder, self.grammar.words)
        self.calibration: Sequence[float] = UNCALIBRATED

    @classmethod
    def load(cls, folder: ModelFolder) -> "Seq2seqModel":
        manifest = folder.manifest
        encoder, decoder = build_parts(manifest["encoder"], manifest["decoder"])
        share_weights(encoder, decoder, manifest["shared"])
        first, second = (Tokenizer.from_file(str(folder.path / name)) for name in _TOKENIZERS)
        parts = Parts(encoder, decoder, (manifest["encoder"], manifest["decoder"]), (first, second), manifest["shared"])
        model = cls(parts, folder.schema, manifest["sentences"], manifest["beams"])
        model.calibration = manifest["calibration"]
        weights = load_file(folder.path / WEIGHTS)
        with torch.no_grad():
            for name, parameter in model.network.named_parameters():
                parameter.copy_(weights[name])
        model.network.eval()
        return model

    def with_schema(self, schema: Schema, sentences: int, beams: int) -> "Seq2seqModel":
        """Return a model on the same parts that writes these relations, and keeps what it has learnt of their words."""
        model = Seq2seqModel(self.parts, schema, sentences, beams)
        model.network.bridge, model.network.copies = self.network.bridge, self.network.copies
        rows = {(min(row, 2), token): row for row, token in enumerate(self.grammar.words)}
        with torch.no_grad():
            for row, token in enumerate(model.grammar.words):
                if (known := rows.get((min(row, 2), token))) is not None:
                    model.network.word_keys[row] = self.network.word_keys[known]
                    model.network.word_values[row] = self.network.word_values[known]
        return model

    def extractor(self, batch_tokens: int = _BATCH_TOKENS) -> Seq2seqExtractor:
        return Seq2seqExtractor(self.network, self.cutter, self.schema, self.beams, self.calibration, batch_tokens)

    def save(self, path: Path) -> ModelFolder:
        path.mkdir(parents=True, exist_ok=True)
        weights = {name: each.detach().half().cpu().contiguous() for name, each in self.network.named_parameters()}
        (path / WEIGHTS).write_bytes(save(weights))
        for name, tokenizer in zip(_TOKENIZERS, self.parts.tokenizers, strict=True):
            tokenizer.save(str(path / name), pretty=False)
        return write_manifest(
            path,
            "seq2seq",
            self.schema,
            [WEIGHTS, *_TOKENIZERS],
            encoder=self.parts.configs[0],
            decoder=self.parts.configs[1],
            shared=self.parts.shared,
            sentences=self.sentences,
            beams=self.beams,
            calibration=list(self.calibration),
        )
