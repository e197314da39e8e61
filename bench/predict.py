"""`predict` against a bare BERT-base forward pass and against its own encoder alone, on the same text and cores.

python bench/predict.py CORPUS [--mb 2] [--bert-share 0.1]
"""

import argparse
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import torch
from job import first, megabytes, sample, write
from processes import measure, print_rows
from safetensors.numpy import load_file
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from factmill.models.base import EMBEDDINGS, TOKENIZER
from factmill.models.folder import find_model
from factmill.models.onnx import open_session
from factmill.models.sentences import split_sentences
from factmill.models.windows import WINDOW_TOKENS, Windower

BERT = "google-bert/bert-base-uncased"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="documents in any format that factmill reads")
    parser.add_argument("--mb", type=float, default=2, help="the text that `predict` reads")
    parser.add_argument("--bert-share", type=float, default=0.1, help="the part of it that BERT-base reads")
    arguments = parser.parse_args()
    documents = sample(arguments.corpus, arguments.mb)
    with tempfile.TemporaryDirectory() as scratch:
        one = write(Path(scratch, "one.jsonl"), [{"text": "Ada Quill was born in Leeds."}])
        start_up = median(measure("factmill", "predict", one).seconds for _ in range(5))
        ours = words(documents) / measure("factmill", "predict", write(Path(scratch, "all.jsonl"), documents)).seconds
    encoder = encoder_rate(documents)
    bert = bert_rate(first(documents, megabytes(documents) * arguments.bert_share))
    print_rows(
        [
            ("predict on one sentence, start-up included", f"{start_up:.2f} s", "1.5 s"),
            ("predict, words a second, start-up included", f"{ours:,.0f}", ""),
            ("Our encoder alone, on tokens made beforehand", f"{encoder:,.0f}, {ours / encoder:.0%}", ""),
            ("BERT-base alone, PyTorch float32", f"{bert:,.0f}, {ours / bert:.1f}x", "15x with VNNI, else 5x"),
        ]
    )


def words(documents: list[dict]) -> int:
    return sum(len(document["text"].split()) for document in documents)


def encoder_rate(documents: list[dict]) -> float:
    bundle = find_model().bundle()
    windower, embeddings = Windower(Tokenizer.from_file(str(bundle / TOKENIZER))), load_file(bundle / EMBEDDINGS)
    texts = [document["text"] for document in documents]
    windows = [window for text in texts for window in windower.windows(text, split_sentences(text))]
    session = open_session(bundle / "encoder.int8.onnx", threads=1)

    def encode(window) -> None:
        session.run(None, {"vectors": embeddings["embeddings"][window.ids[None]], "shapes": window.shapes[None]})

    began = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(encode, windows))
    return words(documents) / (time.perf_counter() - began)


def bert_rate(documents: list[dict]) -> float:
    """Windows of our size with no overlap and no padding, tokenized beforehand: the least that it could cost."""
    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()
    tokens = tokenizer([document["text"] for document in documents], verbose=False)["input_ids"]
    windows = [window[None] for ids in tokens for window in torch.tensor(ids).split(WINDOW_TOKENS)]
    with torch.inference_mode():
        model(windows[0])
        began = time.perf_counter()
        for window in windows:
            model(window)
    return words(documents) / (time.perf_counter() - began)


if __name__ == "__main__":
    main()
