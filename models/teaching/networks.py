"""The two pretrained networks behind the local teacher."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from factmill.conf.errors import UsageError

from ..hub import fetch
from ..nn.devices import best_device, has_bfloat16
from ..nn.padding import by_budget
from .answers import Answers

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_NO_ANSWER = "unanswerable"
_ANSWER_TOKENS = 20


class _Network:
    """It is downloaded at once, and loaded when a question comes that the cache cannot answer."""

    _loader: Any

    def __init__(self, name: str) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self._path = fetch(name, _FILES)
        self._config, self._tokenizer = (
            AutoConfig.from_pretrained(self._path),
            AutoTokenizer.from_pretrained(self._path),
        )
        self._answers = Answers(f"{self._path.resolve()} {(self._path / _FILES[-1]).stat().st_mtime}")

    @cached_property
    def _model(self) -> Any:
        precision = torch.bfloat16 if has_bfloat16() else torch.float32
        return self._loader.from_pretrained(self._path, dtype=precision).to(best_device()).eval()

    def _ask(self, questions: Sequence[Any], read: Callable[[Any], Sequence[Any]]) -> list[Any]:
        """Return what `read` makes of each question, which is a text or a pair of texts, in batches of like length."""

        @torch.inference_mode()
        def ask(new: list[Any]) -> list[Any]:
            answers: dict[int, Any] = {}
            lengths = list(map(len, self._tokenizer(new).input_ids))
            for rows in by_budget(lengths, 16384 if torch.cuda.is_available() else 1536):
                batch = self._tokenizer([new[row] for row in rows], padding=True, return_tensors="pt")
                answers |= dict(zip(rows, read(batch.to(best_device())), strict=True))
            return [answers[row] for row in range(len(new))]

        return self._answers.of(questions, ask)


class Finder(_Network):
    """An instruction-tuned model like FLAN-T5, which answers short questions about a text."""

    _loader = AutoModelForSeq2SeqLM

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if self._config.model_type != "t5":
            raise UsageError(f"teach.finder is {name}, which is no T5 model. Give one such as google/flan-t5-base.")

    def answers(self, questions: Sequence[tuple[str, str]]) -> list[tuple[str, float]]:
        """Return the best answer to each text's question, and the chance that there is one at all."""
        none = self._first_token(_NO_ANSWER)

        def read(batch: Any) -> list[tuple[str, float]]:
            options = {"max_new_tokens": _ANSWER_TOKENS, "begin_suppress_tokens": [none], "output_logits": True}
            output = self._model.generate(**batch, **options, return_dict_in_generate=True)
            chances = 1 - output.logits[0].float().softmax(-1)[:, none]
            answers = self._tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
            return list(zip(answers, chances.tolist(), strict=True))

        return self._ask(
            [f'{text}\n\n{asked} If there is none, say "{_NO_ANSWER}".' for text, asked in questions], read
        )

    def agrees(self, questions: Sequence[str]) -> list[float]:
        """Return the logit of "yes" for each question."""
        yes = self._first_token("yes")

        def read(batch: Any) -> list[float]:
            start = torch.full_like(batch.input_ids[:, :1], self._config.decoder_start_token_id)
            return _logit(self._model(**batch, decoder_input_ids=start, use_cache=False).logits[:, 0], yes)

        return self._ask([f"{question} yes or no" for question in questions], read)

    def _first_token(self, word: str) -> int:
        return self._tokenizer(word).input_ids[0]


class Judge(_Network):
    """An entailment model."""

    _loader = AutoModelForSequenceClassification

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._classes = {label.lower(): number for number, label in self._config.id2label.items()}
        if "entailment" not in self._classes:
            raise UsageError(f"teach.judge is {name}, which is no entailment model. Give one that is trained on MNLI.")

    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return the logit that each text entails its sentence."""
        return self._ask(pairs, lambda batch: _logit(self._model(**batch).logits, self._classes["entailment"]))


def _logit(logits: torch.Tensor, column: int) -> list[float]:
    return logits.float().softmax(-1)[:, column].logit(1e-6).tolist()
