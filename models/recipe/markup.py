"""The model-labelled passages in `labels/`, whose README describes their markup."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..records import Status
from ..training.examples import Fact
from .corpora import CorpusDocument

LABELS = Path(__file__).with_name("labels")
TYPE_NAMES = {
    "per": "Person",
    "org": "Organization",
    "loc": "Place",
    "bld": "Building",
    "evt": "Event",
    "prd": "Product",
    "wrk": "Work",
    "awd": "Award",
    "rol": "Title",
    "con": "Kind",
    "dat": "Date",
    "mon": "Money",
    "num": "Number",
}
#: The chance that is given to a fact on which careful readers could differ.
DOUBTFUL = 0.5
_STATUSES: dict[str, Status] = {"!": "negated", "~": "uncertain"}


class Entity(NamedTuple):
    type: str
    names: tuple[str, ...]
    #: The pronouns and phrases that stand for it wherever they occur.
    anaphors: tuple[str, ...] = ()


class Passage(NamedTuple):
    #: The set that it belongs to.
    source: str
    text: str
    entities: dict[int, Entity]
    facts: tuple[Fact, ...]
    #: The name of its file of labels, if it has one.
    file: str = ""


def written_passages() -> Iterator[Passage]:
    """Yield the passages that were written for the project, whose text stands with their labels."""
    for path, _, lines in _blocks("written"):
        text = "\n\n".join(line[2:] for line in lines if line.startswith("> "))
        labels = [line for line in lines if not line.startswith("> ")]
        yield parse_labels(path.stem.partition("-")[0], text, labels, str)._replace(file=path.stem)


def corpus_passages(documents: Mapping[str, CorpusDocument]) -> Iterator[Passage]:
    """Yield the labelled passages of these documents, which are given by their keys."""
    for path, heading, lines in _blocks("corpora"):
        key, start, end = heading.split()
        if document := documents.get(key):
            text = f"{document.title}\n\n{document.text[int(start) : int(end)]}".lstrip()
            yield parse_labels(document.corpus, text, lines, partial(_spelling_at, text))._replace(file=path.stem)


def parse_labels(source: str, text: str, lines: list[str], spelling: Callable[[str], str]) -> Passage:
    """Read one passage's lines of entities and facts. `spelling` gives the words that a name's entry stands for."""
    entities, facts = {}, []
    for line in lines:
        number, type, rest = line.split(" ", 2)
        if type in TYPE_NAMES:
            names, _, anaphors = rest.partition(" = ")
            spelt = (tuple(map(spelling, filter(None, listed.split(" | ")))) for listed in (names, anaphors))
            entities[int(number)] = Entity(TYPE_NAMES[type], *spelt)
        else:
            facts.append(_fact(line))
    return Passage(source, text, entities, tuple(facts))


def _fact(line: str) -> Fact:
    mark = "" if line[0].isdigit() else line[0]
    head, name, tail, *qualifiers = line.removeprefix(mark).split()
    values = tuple((key, int(entity)) for key, _, entity in (each.partition("=") for each in qualifiers) if entity)
    chance, status = DOUBTFUL if mark == "?" else 1.0, _STATUSES.get(mark, "asserted")
    return Fact(int(head), _relation_ids()[name], int(tail), status, chance, chance, "former" in qualifiers, values)


def _spelling_at(text: str, span: str) -> str:
    start, end = map(int, span.split("-"))
    return text[start:end]


def _blocks(folder: str) -> Iterator[tuple[Path, str, list[str]]]:
    """Yield each passage's file, its heading and its other lines."""
    for path in sorted((LABELS / folder).glob("*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            heading, *lines = block.split("\n")
            yield path, heading.removeprefix("# "), lines


@cache
def _relation_ids() -> dict[str, str]:
    return dict(map(str.split, (LABELS / "relations.txt").read_text("utf-8").splitlines()))
