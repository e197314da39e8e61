"""Sentences per second on one core: factmill's models against a shared RoBERTa-base with beam 4.

    python bench/seq2seq.py SEQ2SEQ_MODEL DATA [--joint MODEL] [--sentences N]

RoBERTa runs in plain transformers with its starting weights, and is made to write as many tokens as the
seq2seq model does for the same sentences. It reads only a sample of them.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from generators import shared_roberta, tokenizer

from factmill.models.evaluation.scoring import documents_of
from factmill.models.folder import find_model
from factmill.models.records import Document
from factmill.udfs.readers.labelled import read_part


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seq2seq", help="a trained seq2seq model")
    parser.add_argument("data", type=Path, help="labelled sentences, or a folder with a test set")
    parser.add_argument("--joint", help="a joint model (default: the default model)")
    parser.add_argument("--sentences", type=int, default=700)
    parser.add_argument("--sample", type=int, default=64, help="how many of them RoBERTa reads")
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
    roberta, lengths = shared_roberta(), [len(tokenizer().tokenize(text)) + 1 for text in written]
    rates = {
        "shared RoBERTa-base": rate(lambda some: roberta.write([d.text for d in some], lengths[: len(some)]), sample),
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


if __name__ == "__main__":
    main()
