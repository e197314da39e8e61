"""The public data sets behind the default model, each with only the labels that it really covers."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from factmill.conf.schema import wikidata_schema

from ..training.examples import Example, Fact, Mention, with_inverses, without_overlaps
from ..training.formats import PRONOUNS, from_docred, from_knowledgenet
from ..training.tokens import Detokenized

_FINE_TYPES = {
    "person": "Person",
    "organization": "Organization",
    "location": "Place",
    "building": "Building",
    "event": "Event",
    "product": "Product",
    "art": "Work",
    "other": "Other",
}
_GUM_BRACKET = re.compile(r"\((\d+)-[^()]*(\))?|(\d+)\)")
_GUM_WORDS = 220


def re_docred(folder: Path) -> list[Example]:
    """Its facts, with model labels for those that the text does not state."""
    unstated = json.loads(
        Path(__file__).parents[1].joinpath("training", "written", "re-docred-unstated.json").read_bytes()
    )
    examples = map(from_docred, _json(folder / "re-docred/dev_revised.json"))
    return [
        replace(example, facts=tuple(f._replace(stated=float(n not in guesses)) for n, f in enumerate(example.facts)))
        for example, guesses in zip(examples, unstated, strict=True)
    ]


def docred_facts(folder: Path) -> list[Example]:
    examples = map(from_docred, _json(folder / "docred/rebuilt.json"))
    sparse = (replace(example, complete=frozenset({"links", "holds"}), sparse=True) for example in examples)
    return [with_inverses(example, wikidata_schema()) for example in sparse]


def docred_entities(folder: Path) -> list[Example]:
    records = [*_json(folder / "docred/entities_only.json"), *_json(folder / "docred/gold200.json")]
    return [replace(from_docred(record), facts=(), complete=frozenset({"names", "links"})) for record in records]


def knowledgenet(folder: Path) -> list[Example]:
    with (folder / "knowledgenet/passages.jsonl").open(encoding="utf-8") as lines:
        return [from_knowledgenet(json.loads(line)) for line in lines]


def fewrel(folder: Path) -> Iterator[Example]:
    """The cased sentences whose one labelled pair is of two names and a default relation."""
    with gzip.open(folder / "fewrel/instances.jsonl.gz", "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            words = Detokenized(record["tokens"])
            mentions = without_overlaps(Mention(*words.span(*record[end]), entity) for entity, end in enumerate("ht"))
            named = len(mentions) == 2 and not any(words.text[m.start : m.end].islower() for m in mentions)
            if named and record["r"] in wikidata_schema():
                example = Example(words.text, mentions, (Fact(0, record["r"], 1),), frozenset(), sparse=True)
                yield with_inverses(example, wikidata_schema())


def few_nerd(folder: Path) -> Iterator[Example]:
    """Types alone: each file marks only some kinds of name."""
    for path in sorted(folder.glob("entities/few-nerd-*.bio.gz")):
        for rows in _blocks(path):
            words, mentions = Detokenized([row[0] for row in rows]), []
            for first, (_, tag) in enumerate(rows):
                if tag.startswith("B-"):
                    stop = next((n for n in range(first + 1, len(rows)) if rows[n][1][:2] != "I-"), len(rows))
                    mentions.append(Mention(*words.span(first, stop), first, (_FINE_TYPES[tag[2:].partition("_")[0]],)))
            if named := tuple(m for m in mentions if not words.text[m.start : m.end].islower()):
                yield Example(words.text, named, complete=frozenset())


def gum(folder: Path) -> Iterator[Example]:
    """Anaphors and the names that they refer to, in passages of a few sentences."""
    rows: list[list[str]] = []
    for block in _blocks(folder / "treebanks/gum-open.conllu.gz"):
        if rows and (block[0][0].startswith("# newdoc") or len(rows) > _GUM_WORDS):
            yield _gum_passage(rows)
            rows = []
        rows += [row for row in block if row[0].isdigit()]


def _gum_passage(rows: list[list[str]]) -> Example:
    words, mentions = Detokenized([row[1] for row in rows]), []
    opened: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        for begun, closed, ended in _GUM_BRACKET.findall(row[9].partition("Entity=")[2].partition("|")[0]):
            if begun:
                opened.setdefault(begun, []).append(index)
            if (closed or ended) and opened.get(entity := begun or ended):
                first = opened[entity].pop()
                if found := _gum_mention(rows[first : index + 1]):
                    span = words.span(first + found[0], first + found[1])
                    mentions.append(Mention(*span, int(entity), anaphor=found[2]))
    example = Example(words.text, without_overlaps(reversed(mentions)), complete=frozenset({"anaphors", "links"}))
    return example.crop(0, len(words.text))


def _gum_mention(rows: list[list[str]]) -> tuple[int, int, bool] | None:
    """Return the part of a noun phrase that is a name or an anaphor, and whether it is the latter."""
    forms, classes = [row[1] for row in rows], [row[3] for row in rows]
    if (len(rows) == 1 and forms[0].lower() in PRONOUNS) or (forms[0].lower() == "the" and classes[1:] == ["NOUN"]):
        return 0, len(rows), True
    inside = {row[0] for row in rows}
    head = next((index for index, row in enumerate(rows) if row[6] not in inside), 0)
    if classes[head] != "PROPN":
        return None
    named = [row[1][:1].isupper() and row[3] != "DET" and row[7] != "nmod:desc" for row in rows]
    named = [
        name or (form in ("of", "-") and any(named[index:][1:2]))
        for index, (name, form) in enumerate(zip(named, forms, strict=True))
    ]
    first = next((index + 1 for index in range(head - 1, -1, -1) if not named[index]), 0)
    return first, next((index for index in range(head + 1, len(rows)) if not named[index]), len(rows)), False


def _json(path: Path) -> list[dict]:
    return json.loads(path.read_bytes())


def _blocks(path: Path) -> Iterator[list[list[str]]]:
    """Yield the tab-separated rows between blank lines."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for filled, block in groupby(lines, lambda line: bool(line.strip())):
            if filled:
                yield [line.rstrip("\n").split("\t") for line in block]
