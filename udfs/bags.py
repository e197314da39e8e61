"""The workers' part of making bags: keys for names, passages with the names that they may hold, and parses."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyspark import Broadcast, SparkFiles, TaskContext

from factmill.models.extractors.bag.data import Instance
from factmill.models.extractors.bag.matching import Sieve, candidates, name_keys
from factmill.models.extractors.bag.parses import annotated
from factmill.models.records import Span
from factmill.models.text.parsing import Parser, ParserFolder, Word
from factmill.models.text.sentences import split_sentences

Batches = Iterable[pa.RecordBatch]
#: A passage is whole sentences up to this length, which is about what a `joint` model reads at once.
PASSAGE_CHARACTERS = 2000
_PASSAGES_PER_BATCH = 128


def keyed_names(output: pa.Schema, batches: Batches) -> Batches:
    """Take rows whose last column is a name. Yield each with each of its keys."""
    for batch in batches:
        owners, keys, _ = name_keys(batch.columns[-1].to_pylist())
        yield pa.record_batch([*batch.take(owners).columns, keys], schema=output)


def sieve_of(size: int, output: pa.Schema, batches: Batches) -> Batches:
    """Take names. Yield one row, with their sieve."""
    sieve = Sieve.empty(size)
    for batch in batches:
        for keys in name_keys(batch.column(0).to_pylist())[1:]:
            sieve.add(keys)
    yield pa.record_batch([[sieve.words.tobytes()]], schema=output)


def passages_of(words: Broadcast, output: pa.Schema, batches: Batches) -> Batches:
    """Take (id, text). Yield (id, text, sentences, candidates) for each passage that may hold a name."""
    sieve = Sieve(words.value)
    documents = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    passages = ((id, *passage) for id, text in documents for passage in cut(text))
    while chunk := list(islice(passages, _PASSAGES_PER_BATCH)):
        ids, texts, sentences = zip(*chunk, strict=True)
        owners, *fields = candidates(texts, sieve)
        kind = output.field(3).type
        found = pa.StructArray.from_arrays(fields, kind.value_type.names).cast(kind.value_type)
        lists = pa.ListArray.from_arrays(np.searchsorted(owners, range(len(chunk) + 1)), found, kind)
        yield pa.record_batch([ids, texts, sentences, lists], schema=output).take(np.unique(owners))


def cut(text: str) -> Iterator[tuple[str, list[Span]]]:
    """Yield a document's passages, each with the spans of its sentences."""
    held: list[Span] = []
    origin = 0
    for start, end in _sentences(text):
        if held and end - origin > PASSAGE_CHARACTERS:
            yield text[origin : origin + held[-1][1]], held
            held = []
        if not held:
            origin = start
        held.append((start - origin, end - origin))
    if held:
        yield text[origin : origin + held[-1][1]], held


def _sentences(text: str) -> Iterator[Span]:
    """A sentence that is longer than a passage counts as several."""
    for start, end in split_sentences(text):
        while end - start > PASSAGE_CHARACTERS:
            space = text.rfind(" ", start + 1, start + PASSAGE_CHARACTERS)
            stop = space if space > 0 else start + PASSAGE_CHARACTERS
            yield start, stop
            start = stop
        yield start, end


def parse_sentences(library: str, folder: str, output: pa.Schema, batches: Batches) -> Batches:
    """Take (sentence, text). Yield (sentence, tree), with the tree as JSON."""
    context = TaskContext.get()
    assert context is not None
    gpu = context.resources().get("gpu")
    found = ParserFolder(library, Path(SparkFiles.getRootDirectory(), folder))
    for batch in batches:
        trees = _parser(found, context.cpus(), gpu and gpu.addresses[0]).parse(batch.column(1).to_pylist())
        yield pa.record_batch([batch.column(0), [json.dumps(tree) for tree in trees]], schema=output)


def simplify_sentences(output: pa.Schema, batches: Batches) -> Batches:
    """Take rows that end in (text, head_span, tail_span, tree). Yield them with (types, kept) in place of the tree."""
    for batch in batches:
        rows = zip(*(column.to_pylist() for column in batch.columns[-4:]), strict=True)
        done = [annotated(Instance(*ends), [Word(*word) for word in json.loads(tree)]) for *ends, tree in rows]
        yield pa.record_batch([*batch.columns[:-1], [i.types for i in done], [i.kept for i in done]], schema=output)


@lru_cache(maxsize=1)
def _parser(folder: ParserFolder, threads: int, gpu: str | None) -> Parser:
    return folder.load(threads, gpu)
