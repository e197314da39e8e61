"""Vectors for sentences and phrases, from the sentence encoder that the default model starts from."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import logging

from ..nn.base import DEFAULT_BASE, TOKENIZER, find_base, plain
from ..nn.devices import best_device, has_bfloat16
from ..nn.padding import by_budget, padded

_BATCH_TOKENS, _LONGEST = 2048, 128


class SentenceVectors:
    def __init__(self) -> None:
        folder = find_base(DEFAULT_BASE).path
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        precision = torch.bfloat16 if has_bfloat16() else torch.float32
        self._encoder = AutoModel.from_pretrained(folder, dtype=precision).to(best_device()).eval()
        self._tokenizer = plain(Tokenizer.from_file(str(folder / TOKENIZER)))

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Return the mean token state of the start of each text, scaled to length 1."""
        tokens = [np.array(each.ids[:_LONGEST]) for each in self._tokenizer.encode_batch_fast(list(texts))]
        sums = torch.empty(len(texts), self._encoder.config.hidden_size)
        for rows in by_budget(list(map(len, tokens)), _BATCH_TOKENS):
            ids = padded([tokens[row] for row in rows], -1).to(best_device())
            states = self._encoder(ids.clamp(min=0), ids >= 0).last_hidden_state
            sums[rows] = (states.float() * (ids >= 0)[..., None]).sum(1).cpu()
        return torch.nn.functional.normalize(sums).numpy()


class PhraseVectors(SentenceVectors):
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Read each phrase between two placeholders."""
        return super().__call__([f"X {phrase} Y" for phrase in texts])
