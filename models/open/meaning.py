"""Vectors for short phrases, from the word embeddings that the default model already has."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ..base import EMBEDDINGS, TOKENIZER
from ..folder import find_model


class PhraseVectors:
    def __init__(self) -> None:
        folder = find_model().bundle()
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._embeddings = load_file(folder / EMBEDDINGS)["embeddings"].astype(np.float32)

    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        """Return the sum of each phrase's token vectors, scaled to length 1."""
        vectors = np.zeros((len(phrases), self._embeddings.shape[1]), np.float32)
        for vector, phrase in zip(vectors, phrases, strict=True):
            vector += self._embeddings[self._tokenizer.encode(phrase, add_special_tokens=False).ids].sum(0)
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
