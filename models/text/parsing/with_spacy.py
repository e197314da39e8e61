"""Parsing with spaCy, on a processor."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError

from .tree import Tree, Word, appended, entity_tag, parts
from .universal import to_universal

_MODEL = "en_core_web_sm"


def english() -> Path:
    spec = find_spec(_MODEL)
    if spec is None or spec.origin is None:
        raise UsageError(f"spaCy has no English model. Run `python -m spacy download {_MODEL}`, or give a folder.")
    return next(Path(spec.origin).parent.glob("*/config.cfg")).parent


def load(path: Path, threads: int, gpu: str | None) -> "SpacyParser":
    import spacy

    return SpacyParser(spacy.load(path))


class SpacyParser:
    def __init__(self, nlp: Any) -> None:
        self._nlp = nlp
        self._finders = [name for name in nlp.pipe_names if name in ("ner", "entity_ruler")]
        self._others = [name for name in nlp.pipe_names if name not in self._finders]
        # In some pipelines the name finder reads what an earlier component has computed.
        if "Listener" in str(nlp.config["components"].get("ner")):
            self._finders, self._others = nlp.pipe_names, []

    def parse(self, texts: Sequence[str], least_names: int = 0) -> list[Tree]:
        pieces = [(number, offset, part) for number, text in enumerate(texts) for offset, part in parts(text)]
        named = list(self._nlp.pipe((self._words(part) for *_, part in pieces), disable=self._others, batch_size=64))
        counts = [0] * len(texts)
        for (number, *_), document in zip(pieces, named, strict=True):
            counts[number] += len(document.ents)
        wanted = [index for index, (number, *_) in enumerate(pieces) if counts[number] >= least_names]
        parsed = self._nlp.pipe((named[index] for index in wanted), disable=self._finders, batch_size=64)
        trees: list[Tree] = [[] for _ in texts]
        for index, document in zip(wanted, parsed, strict=True):
            number, offset, part = pieces[index]
            trees[number] = appended(trees[number], _tree(document, part), offset)
        return trees

    def _words(self, text: str) -> Any:
        """spaCy would make words of repeated spaces."""
        return self._nlp.make_doc(" ".join(text.split()))


def _tree(document: Any, text: str) -> Tree:
    words, end = [], 0
    for token in document:
        start = text.index(token.text, end)
        end = start + len(token.text)
        head = -1 if token.head.i == token.i else token.head.i
        entity = entity_tag(token.ent_type_, token.ent_iob_ == "B")
        words.append(Word(token.text, start, end, token.lemma_ or token.text, token.pos_, head, token.dep_, entity))
    return to_universal(words)
