"""Parsing with Stanza, on a processor or a GPU."""

import json
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from factmill.conf.disk import cache_folder
from factmill.conf.errors import UnreachableError, UsageError, describe

from .tree import Tree, Word, appended, entity_tag, parts

_FINDERS = ("tokenize", "mwt", "ner")
_PARSERS = ("pos", "lemma", "depparse")


def english() -> Path:
    """Return a folder with the English models, which are downloaded once."""
    folder = cache_folder() / "parsers" / f"stanza-{version('stanza')}"
    if not folder.is_dir():
        import stanza

        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "models")
            try:
                stanza.download("en", str(draft), None, dict.fromkeys(_FINDERS + _PARSERS, "default"), verbose=False)
            except Exception as error:
                raise UnreachableError(
                    f"Cannot download Stanza's English models ({type(error).__name__}). "
                    "Check the network, or choose spacy or a folder of models as the parser."
                ) from error
            if not folder.is_dir():
                draft.rename(folder)
    return folder


def load(path: Path, threads: int, gpu: str | None) -> "StanzaParser":
    import stanza
    import torch

    from factmill.models.nn.devices import card

    torch.set_num_threads(threads)
    try:
        listed = json.loads((path / "resources.json").read_bytes())["en"]
        processors = ",".join(name for name in _FINDERS + _PARSERS if name != "mwt" or name in listed)
        device = "cpu" if gpu is None else str(card(gpu))
        # Without `download_method=None`, Stanza reaches for the network at every start.
        pipeline = stanza.Pipeline(
            "en", str(path), processors=processors, device=device, download_method=None, verbose=False
        )
    except UnpicklingError as error:
        raise UsageError(
            f"PyTorch {torch.__version__} refuses the file format of the Stanza models in {path}. "
            "Install torch<2.16, as the `stanza` extra does, or choose spacy as the parser."
        ) from error
    except (KeyError, OSError, ValueError) as error:
        raise UsageError(
            f"{path} lacks Stanza's English models for {', '.join(_FINDERS + _PARSERS)} ({describe(error)}). "
            "Fill it with stanza.download('en')."
        ) from error
    return StanzaParser(pipeline)


class StanzaParser:
    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline

    def parse(self, texts: Sequence[str], least_names: int = 0) -> list[Tree]:
        import stanza

        pieces = [(number, offset, part) for number, text in enumerate(texts) for offset, part in parts(text)]
        named = self._run([stanza.Document([], text=part) for *_, part in pieces], _FINDERS)
        counts = [0] * len(texts)
        for (number, *_), document in zip(pieces, named, strict=True):
            counts[number] += sum(len(sentence.ents) for sentence in document.sentences)
        wanted = [index for index, (number, *_) in enumerate(pieces) if counts[number] >= least_names]
        trees: list[Tree] = [[] for _ in texts]
        for index, document in zip(wanted, self._run([named[index] for index in wanted], _PARSERS), strict=True):
            number, offset, _ = pieces[index]
            for sentence in document.sentences:
                trees[number] = appended(trees[number], _tree(sentence), offset)
        return trees

    def _run(self, documents: list[Any], steps: Sequence[str]) -> list[Any]:
        for step in steps:
            if documents and step in self._pipeline.processors:
                documents = self._pipeline.processors[step].bulk_process(documents)
        return documents


def _tree(sentence: Any) -> Tree:
    words = []
    for token in sentence.tokens:
        place, _, label = (token.ner or "O").partition("-")
        for number, word in enumerate(token.words):
            # The words of a token such as "don't" have their own offsets only where they spell it.
            owner = token if word.start_char is None else word
            span, entity = (owner.start_char, owner.end_char), entity_tag(label, place in "BS" and not number)
            words.append(Word(word.text, *span, word.lemma or word.text, word.upos, word.head - 1, word.deprel, entity))
    return words
