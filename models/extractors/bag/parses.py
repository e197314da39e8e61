"""What a bag model takes from a sentence's parse."""

import gzip
import hashlib
import json
import logging
import os
from collections.abc import Sequence

from factmill.conf.disk import cache_folder
from factmill.models.records import Span
from factmill.models.text.parsing import ParserFolder, Tree, Word
from factmill.models.text.parsing.simplify import simplify
from factmill.models.text.parsing.tree import words_at

from .data import Bag, Instance

log = logging.getLogger("factmill")
_BATCH = 1000


def annotated(instance: Instance, tree: Tree, whole: bool = False) -> Instance:
    """Return the instance with its entity types, and the spans of the runs of words that simplification keeps.

    With `whole` it has the tree too.
    """
    kept: list[Span] = []
    previous = -2
    for index in simplify(tree, instance.head, instance.tail):
        kept.append((kept.pop()[0] if index == previous + 1 else tree[index].start, tree[index].end))
        previous = index
    types = _type(tree, instance.head), _type(tree, instance.tail)
    return instance._replace(types=types, kept=tuple(kept), tree=tuple(tree) if whole else None)


def with_parses(bags: Sequence[Bag], parser: ParserFolder, whole: bool = False) -> list[Bag]:
    """Annotate every sentence. The trees are stored in the cache, so the same sentences are parsed once."""
    texts = sorted({sentence.text for bag in bags for sentence in bag.sentences})
    path = cache_folder() / "parses" / f"{parser.id}-{hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]}.gz"
    if not path.exists():
        log.info("Parsing %s sentences with %s.", f"{len(texts):,}", parser.library)
        import torch

        loaded = parser.load(torch.get_num_threads(), "0" if torch.cuda.is_available() else None)
        parsed = [
            tree for start in range(0, len(texts), _BATCH) for tree in loaded.parse(texts[start : start + _BATCH])
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(gzip.compress(json.dumps(parsed).encode(), 1))
        draft.replace(path)
    stored = json.loads(gzip.decompress(path.read_bytes()))
    trees = {text: [Word(*word) for word in tree] for text, tree in zip(texts, stored, strict=True)}
    return [
        bag._replace(sentences=tuple(annotated(each, trees[each.text], whole) for each in bag.sentences))
        for bag in bags
    ]


def _type(tree: Tree, span: Span) -> str:
    return next((tree[index].entity[2:] for index in words_at(tree, span) if tree[index].entity), "Other")
