"""The whole `extract` job against other extractors, and against its own encoder alone, on the same cores.

    python bench/peers.py CORPUS [--mb 24]

Only factmill's time includes starting, reading and storing. The others are loaded and warm, and each reads a random
sample of the same documents, sized to take it about a minute. CoreNLP (GPL, 480 MB) is fetched with Maven.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from corpus import EXAMPLES, first, megabytes, sample, words, write
from generators import Generator, rebel_model, shared_roberta
from processes import measure, print_rows
from safetensors.numpy import load_file
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from factmill.conf.disk import cache_folder
from factmill.models.extractors.joint.extractor import page_of
from factmill.models.folder import find_model
from factmill.models.nn.base import EMBEDDINGS, TOKENIZER
from factmill.models.nn.onnx import open_session
from factmill.models.records import Document
from factmill.models.text.sentences import split_sentences
from factmill.models.text.windows import WINDOW_TOKENS, Windower

HERE = Path(__file__).parent
BERT = "google-bert/bert-base-uncased"
OPENIE, KBP = "tokenize,pos,lemma,depparse,natlog,openie", "tokenize,pos,lemma,ner,depparse,coref,kbp"
#: What a generator writes about a sentence: two facts.
WRITTEN_TOKENS = 24
SENTENCES = 96


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="documents in any format that factmill reads")
    parser.add_argument("--mb", type=float, default=24, help="the text that `extract` reads")
    arguments = parser.parse_args()
    documents = sample(arguments.corpus, arguments.mb)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        measure("factmill", "extract", EXAMPLES, "--kb", folder / "first")  # Fills the caches.
        job = measure("factmill", "extract", write(folder / "corpus.jsonl", documents), "--kb", folder / "kb")
        openie, kbp = corenlp_rate(OPENIE, documents, 0.8, folder), corenlp_rate(KBP, documents, 0.25, folder)
    ours, encoder = words(documents) / job.seconds, encoder_rate(first(documents, 3))
    peers = [
        ("CoreNLP OpenIE", openie),
        ("CoreNLP KBP", kbp),
        ("BERT-base, a bare forward pass", bert_rate(first(documents, 0.1))),
        ("A shared RoBERTa-base encoder and decoder, beam 4", generator_rate(shared_roberta(), documents)),
        ("REBEL's architecture: BART-large, beam 3", generator_rate(rebel_model(), documents)),
    ]
    print_rows(
        [
            (f"extract on {megabytes(documents):.1f} MB in {job.seconds:.0f} s: words a second", f"{ours:,.0f}"),
            ("Our encoder alone, on tokens made beforehand", f"{encoder:,.0f}, {ours / encoder:.0%}"),
            *((name, f"{rate:,.0f}, {ours / rate:.1f}x") for name, rate in peers),
        ]
    )


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def corenlp_rate(annotators: str, documents: list[dict], mb: float, folder: Path) -> float:
    """It warms up on half as much other text. The longest documents go first, so that its threads end together."""
    jars = cache_folder() / "corenlp"
    measure("mvn", "-q", "-f", HERE / "corenlp.xml", "dependency:copy-dependencies", f"-DoutputDirectory={jars}")
    timed = first(documents, mb)
    for name, some in (("warm", first(documents[::-1], mb / 2)), ("timed", timed)):
        (folder / name).write_text("\0".join(sorted((each["text"] for each in some), key=len, reverse=True)), "utf-8")
    java = ("java", "-Xms8g", "-Xmx8g", "-XX:+UseParallelGC", "-XX:+AlwaysPreTouch", "-cp", jars / "*")
    took, triples = measure(*java, HERE / "CoreNlp.java", annotators, folder / "warm", folder / "timed").output.split()
    assert int(triples)
    return words(timed) / float(took)


def encoder_rate(documents: list[dict]) -> float:
    bundle = find_model().bundle()
    windower = Windower(Tokenizer.from_file(str(bundle / TOKENIZER)), by_names=True)
    embeddings = load_file(bundle / EMBEDDINGS)
    pages = [page_of(Document("", each["text"], each["title"] or ""), windower) for each in documents]
    windows = [window for page in pages for window in windower.windows(page.text, page.sentences, page.title_end)]
    session = open_session(bundle / "encoder.int8.onnx", threads=1)

    def encode(window) -> None:
        session.run(None, {"vectors": embeddings["embeddings"][window.ids[None]], "shapes": window.shapes[None]})

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return words(documents) / seconds(lambda: list(pool.map(encode, windows)))


@torch.inference_mode()
def bert_rate(documents: list[dict]) -> float:
    """Windows of our size with no overlap and no padding, tokenized beforehand: the least that it could cost."""
    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()
    tokens = tokenizer([document["text"] for document in documents], verbose=False)["input_ids"]
    windows = [window[None] for ids in tokens for window in torch.tensor(ids).split(WINDOW_TOKENS)]
    model(windows[0])
    return words(documents) / seconds(lambda: [model(window) for window in windows])


def generator_rate(generator: Generator, documents: list[dict]) -> float:
    """Headings and other lines of under six words are left out, to the generator's gain."""
    texts = (each["text"] for each in first(documents, 3))
    sentences = [text[start:end] for text in texts for start, end in split_sentences(text)]
    chosen = random.Random(0).sample([each for each in sentences if each.count(" ") >= 5], SENTENCES)
    generator.write(chosen[:8], [WRITTEN_TOKENS] * 8)
    return len(" ".join(chosen).split()) / seconds(lambda: generator.write(chosen, [WRITTEN_TOKENS] * SENTENCES))


if __name__ == "__main__":
    main()
