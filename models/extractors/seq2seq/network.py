"""An encoder and a decoder from any two checkpoints, which choose among a grammar's words and a passage's tokens."""

from inspect import signature
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel

Config = dict[str, Any]
#: On passages this short, plain attention trains a third faster on a processor than the fused kernel does.
LOADING: Config = {"dtype": torch.float32, "attn_implementation": "eager"}


def build_parts(encoder: Config, decoder: Config | None) -> tuple[PreTrainedModel, PreTrainedModel]:
    """Return an untrained encoder and decoder. Without `decoder`, the first configuration describes both."""
    first = AutoModel.from_config(AutoConfig.for_model(**encoder), **LOADING)
    if decoder is None:
        return first.get_encoder(), first.get_decoder()
    second = AutoModel.from_config(AutoConfig.for_model(**decoder), **LOADING)
    first.pooler = second.pooler = None
    return first, second


def share_weights(encoder: nn.Module, decoder: nn.Module, names: list[str]) -> None:
    """Make the decoder use the encoder's own parameters. transformers 5 ignores `tie_encoder_decoder`."""
    for name in names:
        module, _, parameter = name.rpartition(".")
        setattr(decoder.get_submodule(module), parameter, encoder.get_parameter(name))


class Network(nn.Module):
    """Scores only the columns that a `Writer` knows, which spares the product with a whole vocabulary."""

    words: Tensor

    def __init__(self, encoder: PreTrainedModel, decoder: PreTrainedModel, words: list[int]) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder
        self.register_buffer("words", torch.tensor(words), persistent=False)
        source, self.width = encoder.config.hidden_size, decoder.config.hidden_size
        self.bridge = nn.Identity() if source == self.width else nn.Linear(source, self.width)
        # What a token's place in the passage adds to its embedding, when it is scored and when it is read back.
        self.copies = nn.Linear(self.width, 2 * self.width)
        nn.init.zeros_(self.copies.weight)
        nn.init.zeros_(self.copies.bias)
        self.word_keys = nn.Parameter(torch.zeros(len(words), self.width))
        self.word_values = nn.Parameter(torch.zeros(len(words), self.width))
        # T5 scales its output down before the product with its embeddings.
        self._scale = self.width**-0.5 if "t5" in decoder.config.model_type else 1.0
        # transformers renamed it in the course of version 5.
        self._cache_argument = "cache" if "cache" in signature(decoder.forward).parameters else "past_key_values"

    def encode(self, ids: Tensor) -> Tensor:
        """Return the encoder's states for a batch padded with id -1."""
        hidden = self.encoder(input_ids=ids.clamp(min=0), attention_mask=(ids >= 0).long()).last_hidden_state
        return self.bridge(hidden)

    def word_columns(self) -> tuple[Tensor, Tensor]:
        """Return the vectors that score the grammar's words, and those that the decoder reads after writing them."""
        embedded = self.decoder.get_input_embeddings()(self.words)
        return self._scale * embedded + self.word_keys, embedded + self.word_values

    def copy_columns(self, memory: Tensor, tokens: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        """The same for the decoder's `tokens` of the passage, which stand at `places` among the encoder's."""
        embedded = self.decoder.get_input_embeddings()(tokens)
        keys, values = self.copies(memory.gather(1, places[..., None].expand(-1, -1, self.width))).chunk(2, -1)
        return self._scale * embedded + keys * self.width**-0.5, embedded + values * self.width**-0.5

    def decode(self, inputs: Tensor, memory: Tensor, mask: Tensor, cache: Any = None) -> Tensor:
        """Return the decoder's states. With a `cache`, `inputs` are those after the ones that it holds."""
        arguments = {self._cache_argument: cache}
        if cache is not None and "roberta" in self.decoder.config.model_type:
            # Given vectors in place of ids, RoBERTa would count their positions from the start at every step.
            first = self.decoder.config.pad_token_id + 1 + cache.get_seq_length()
            arguments["position_ids"] = torch.arange(first, first + inputs.shape[1], device=inputs.device)[None]
        return self.decoder(
            inputs_embeds=inputs,
            encoder_hidden_states=memory,
            encoder_attention_mask=mask,
            use_cache=cache is not None,
            **arguments,
        ).last_hidden_state

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        """Return the mean log loss of the batch's sentences, among the columns that the grammar allows."""
        memory, right, size = self.encode(batch["ids"]), batch["right"], len(self.words)
        word_keys, word_values = self.word_columns()
        keys, values = self.copy_columns(memory, batch["tokens"], batch["places"])
        shares = (right / right.sum(-1, keepdim=True).clamp(min=1))[:, :-1]
        written = shares[..., :size] @ word_values + shares[..., size:] @ values
        inputs = torch.cat([word_values[:1].expand(len(right), 1, -1), written], 1)
        hidden = self.decode(inputs, memory, (batch["ids"] >= 0).long())
        with torch.autocast(hidden.device.type, enabled=False):
            logits = torch.cat([hidden.float() @ word_keys.T, hidden.float() @ keys.float().mT], -1)
        allowed, chosen = (logits.masked_fill(~mask, -1e4).logsumexp(-1) for mask in (batch["allowed"], right))
        return (allowed - chosen).sum() / right.any(-1).sum()
