"""The peers that write their facts as text, in plain transformers.

Their trained weights are not used. Each is made to write a given number of tokens, which costs the same with any.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration, EncoderDecoderModel
from transformers.utils import logging

from factmill.models.extractors.seq2seq.network import share_weights

ROBERTA, BATCH = "FacebookAI/roberta-base", 8
logging.set_verbosity_error()
logging.disable_progress_bar()


@cache
def tokenizer() -> Any:
    """BART has RoBERTa's."""
    return AutoTokenizer.from_pretrained(ROBERTA)


class Generator(NamedTuple):
    model: Any
    beams: int

    def write(self, sentences: Sequence[str], lengths: Sequence[int]) -> None:
        """Read sentences of like length together. Each batch writes the mean of its `lengths`."""
        markers = {"decoder_start_token_id": tokenizer().bos_token_id, "pad_token_id": tokenizer().pad_token_id}
        ordered = sorted(zip(sentences, lengths, strict=True), key=lambda pair: len(pair[0]))
        for first in range(0, len(ordered), BATCH):
            texts, tokens = zip(*ordered[first : first + BATCH], strict=True)
            inputs = tokenizer()(list(texts), padding=True, truncation=True, return_tensors="pt")
            length = round(sum(tokens) / len(tokens))
            self.model.generate(**inputs, **markers, num_beams=self.beams, min_new_tokens=length, max_new_tokens=length)


def shared_roberta() -> Generator:
    """Shared RoBERTa-base with beam 4."""
    model = EncoderDecoderModel.from_encoder_decoder_pretrained(ROBERTA, ROBERTA).eval()
    names = [name for name, _ in model.encoder.named_parameters() if not name.startswith("pooler")]
    share_weights(model.encoder, model.decoder.roberta, names)
    return Generator(model, 4)


def rebel_model() -> Generator:
    """BART-large, which is the default configuration, with beam 3."""
    return Generator(BartForConditionalGeneration(BartConfig()).eval(), 3)
