"""Where an encoder and a decoder start: at a pretrained checkpoint, or at random."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer
from tokenizers.implementations import ByteLevelBPETokenizer
from transformers import AutoModel, PreTrainedModel
from transformers.utils import logging

from factmill.conf.errors import UsageError
from factmill.conf.settings import Seq2seqSettings
from factmill.models.nn.base import TOKENIZER, find_base

from .network import LOADING, Config, build_parts, share_weights

RANDOM = "random"
#: The checkpoints that can be either part, each with its name for the number of layers, and those that are both.
_STACKS = {"bert": "num_hidden_layers", "roberta": "num_hidden_layers", "gpt2": "n_layer"}
_PAIRS = ("t5", "bart")
_VOCABULARY = 8000
_HEAD_WIDTH = 32


class Parts(NamedTuple):
    encoder: PreTrainedModel
    decoder: PreTrainedModel
    configs: tuple[Config, Config | None]
    tokenizers: tuple[Tokenizer, Tokenizer]
    #: The decoder's parameters that are the encoder's.
    shared: list[str]


class _Start(NamedTuple):
    config: Config
    tokenizer: Tokenizer
    path: Path | None


def start_parts(base: str, settings: Seq2seqSettings, texts: Sequence[str], freeze: bool) -> Parts:
    """`texts` give a random part its vocabulary. With `freeze`, pretrained word embeddings stay as they are."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    first = _start(base, settings, texts)
    second = first if settings.decoder in ("", base) else _start(settings.decoder, settings, texts)
    paired = first.config["model_type"] in _PAIRS
    if second is not first and (paired or settings.shared or second.config["model_type"] in _PAIRS):
        raise UsageError(
            f"The decoder cannot start from {settings.decoder} with the encoder from {base}: shared weights, T5 and "
            "BART need one checkpoint for both. Give it as --base, and leave seq2seq.decoder empty."
        )
    if paired:
        if settings.shared:
            raise UsageError(f"{base} has a decoder of its own, which cannot share weights. Unset seq2seq.shared.")
        whole = AutoModel.from_pretrained(first.path, **LOADING)
        encoder, decoder, config, shared = whole.get_encoder(), whole.get_decoder(), None, []
    else:
        config = second.config | {"is_decoder": True, "add_cross_attention": True}
        if not (settings.decoder or settings.shared):
            layers = _STACKS[second.config["model_type"]]
            config[layers] = min(config[layers], settings.layers)
        encoder, decoder = build_parts(first.config, config)
        for part, start in ((encoder, first), (decoder, second)):
            if start.path:
                part.load_state_dict(AutoModel.from_pretrained(start.path).state_dict(), strict=False)
        words = encoder.get_input_embeddings().weight
        named = encoder.named_parameters()
        shared = [name for name, each in named if settings.shared or (second is first and each is words)]
        share_weights(encoder, decoder, shared)
    for part, start in ((encoder, first), (decoder, second)):
        part.get_input_embeddings().requires_grad_(not (freeze and start.path))
    return Parts(encoder, decoder, (first.config, config), (first.tokenizer, second.tokenizer), shared)


def _start(name: str, settings: Seq2seqSettings, texts: Sequence[str]) -> _Start:
    if name == RANDOM:
        return _random(settings, texts)
    base = find_base(name)
    config = {key: value for key, value in base.config().items() if not key.startswith("_")}
    if (kind := config.get("model_type")) not in (*_STACKS, *_PAIRS):
        raise UsageError(f"{name} is a {kind} model. Give a BERT, RoBERTa, GPT-2, T5 or BART checkpoint, or {RANDOM}.")
    # Dropout inside attention is costly on a processor.
    config |= dict.fromkeys(config.keys() & {"attention_probs_dropout_prob", "attn_pdrop"}, 0.0)
    return _Start(config, Tokenizer.from_file(str(base.path / TOKENIZER)), base.path)


def _random(settings: Seq2seqSettings, texts: Sequence[str]) -> _Start:
    if settings.width % _HEAD_WIDTH:
        raise UsageError(f"seq2seq.width is {settings.width}; give a multiple of {_HEAD_WIDTH}.")
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator(iter(texts), _VOCABULARY, show_progress=False, special_tokens=["<pad>"])
    config = {
        "model_type": "bert",
        "vocab_size": learner.get_vocab_size(),
        "hidden_size": settings.width,
        "intermediate_size": 4 * settings.width,
        "num_attention_heads": settings.width // _HEAD_WIDTH,
        "num_hidden_layers": settings.layers,
        "attention_probs_dropout_prob": 0.0,
    }
    return _Start(config, Tokenizer.from_str(learner.to_str()), None)
