"""Sentences per second on one core: factmill's models against the thesis's, shared RoBERTa-base with beam 4.

    python bench/seq2seq.py SEQ2SEQ_MODEL [--joint MODEL] [--data FILE] [--sentences N]

The thesis's model runs in plain transformers with its starting weights, and is made to write as many tokens as the
seq2seq model does for the same sentences. It reads only a sample of them.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from transformers import AutoTokenizer, EncoderDecoderModel
from transformers.utils import logging

from factmill.models.folder import find_model
from factmill.models.records import Document
from factmill.models.seq2seq.network import share_weights
from factmill.models.training.scoring import documents_of
from factmill.udfs.labelled import read_part

THESIS, BEAMS, BATCH = "FacebookAI/roberta-base", 4, 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seq2seq", help="a trained seq2seq model")
    parser.add_argument("--joint", help="a joint model (default: the default model)")
    parser.add_argument("--data", type=Path, default=Path("../shared/data/benchmarks/webnlg-star"))
    parser.add_argument("--sentences", type=int, default=700)
    parser.add_argument("--sample", type=int, default=64, help="how many of them the thesis's model reads")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    documents = documents_of(read_part(arguments.data, "test")[0][: arguments.sentences])
    folder = find_model(arguments.seq2seq)
    seq2seq, joint = folder.load(1), find_model(arguments.joint).load(1)

    sample = sorted(documents, key=lambda each: len(each.text))[:: max(len(documents) // arguments.sample, 1)]
    written = [
        " and ".join(f"{each.head} {folder.schema[each.relation].phrase} {each.tail}" for each in evidence)
        for evidence in seq2seq.extract(sample, 0.8)
    ]
    rates = {
        "shared RoBERTa-base": rate(thesis_model(dict(zip(sample, written, strict=True))), sample),
        "seq2seq": rate(lambda some: seq2seq.extract(some, 0.1), documents),
        "joint": rate(lambda some: joint.extract(some, 0.1), documents),
    }
    print(f"{'Model':<20}{'Sentences/s':>12}{'Times':>8}")
    for name, each in rates.items():
        print(f"{name:<20}{each:>12.1f}{each / rates['shared RoBERTa-base']:>8.0f}")


def rate(run: Callable[[Sequence[Document]], object], documents: Sequence[Document]) -> float:
    run(documents[:1])
    started = time.process_time()
    run(documents)
    return len(documents) / (time.process_time() - started)


def thesis_model(written: dict[Document, str]) -> Callable[[Sequence[Document]], None]:
    """Each batch writes the mean length of what is `written` about its sentences."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(THESIS)
    model = EncoderDecoderModel.from_encoder_decoder_pretrained(THESIS, THESIS).eval()
    names = [name for name, _ in model.encoder.named_parameters() if not name.startswith("pooler")]
    share_weights(model.encoder, model.decoder.roberta, names)
    markers = {"decoder_start_token_id": tokenizer.bos_token_id, "pad_token_id": tokenizer.pad_token_id}

    def run(documents: Sequence[Document]) -> None:
        for first in range(0, len(documents), BATCH):
            batch = documents[first : first + BATCH]
            length = round(sum(len(tokenizer.tokenize(written[each])) + 1 for each in batch) / len(batch))
            inputs = tokenizer([each.text for each in batch], padding=True, return_tensors="pt")
            model.generate(**inputs, **markers, num_beams=BEAMS, min_new_tokens=length, max_new_tokens=length)

    return run


if __name__ == "__main__":
    main()
