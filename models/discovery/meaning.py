"""Vectors for short phrases, from the sentence encoder that the default model starts from."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import logging

from ..nn.base import DEFAULT_BASE, TOKENIZER, find_base

_BATCH = 256


class PhraseVectors:
    def __init__(self) -> None:
        folder = find_base(DEFAULT_BASE).path
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self._encoder = AutoModel.from_pretrained(folder).eval()
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.enable_padding()

    @torch.no_grad()
    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        """Return the mean token state of each phrase, read between two placeholders, scaled to length 1."""
        sums = [torch.empty(0, self._encoder.config.hidden_size)]
        for start in range(0, len(phrases), _BATCH):
            batch = self._tokenizer.encode_batch([f"X {phrase} Y" for phrase in phrases[start : start + _BATCH]])
            ids, mask = (
                torch.tensor([each.ids for each in batch]),
                torch.tensor([each.attention_mask for each in batch]),
            )
            sums.append((self._encoder(ids, mask).last_hidden_state * mask[..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(sums)).numpy()
