"""The relations to teach, as the user's schema file tells of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from factmill.conf.errors import UsageError

from ..training.examples import occurrences
from ..training.schemas import Descriptions, schema_of

#: The examples in a schema file are sentences. A teacher reads no more than this at once.
LONGEST_PASSAGE = 700


class Sample(NamedTuple):
    """An example of the user's. One of what does not count may lack its ends, and then stands for every pair."""

    text: str
    head: str = ""
    tail: str = ""


@dataclass(frozen=True)
class Wanted:
    id: str
    #: Each makes a sentence between a head and a tail.
    phrases: tuple[str, ...]
    head: tuple[str, ...] = ()
    tail: tuple[str, ...] = ()
    not_phrases: tuple[str, ...] = ()
    description: str = ""
    examples: tuple[Sample, ...] = ()
    not_examples: tuple[Sample, ...] = ()


def wanted_relations(descriptions: Descriptions, path: Path) -> list[Wanted]:
    if not descriptions:
        raise UsageError(f"{path} has no relation. See docs/own-relations.md for the format.")
    wanted = []
    for id, relation in schema_of(descriptions, descriptions).items():
        table, place = descriptions[id], f"{path}: {id}"
        if "|" in id or id.startswith("^") or id != id.strip() or not id:
            raise UsageError(f"{path}: {id!r} cannot be a relation's id. Leave out |, ^ and outer spaces.")
        phrases = tuple(filter(None, (relation.phrase, *table.get("phrases", ()))))
        if not phrases:
            raise UsageError(f'{place} has no phrase. Give the words between head and tail, as in phrase = "owns".')
        hints: dict[str, Any] = {key: table[key] for key in ("not_phrases", "description") if key in table}
        hints |= {
            key: tuple(_sample(each, place) for each in table.get(key, ())) for key in ("examples", "not_examples")
        }
        wanted.append(Wanted(id, phrases, relation.head, relation.tail, **hints))
    return wanted


def _sample(given: str | dict[str, str], place: str) -> Sample:
    parts = {"text": given} if isinstance(given, str) else given
    sample = Sample(**{key: " ".join(value.split()) for key, value in parts.items()})
    if len(sample.text) > LONGEST_PASSAGE:
        raise UsageError(f"{place} has an example of {len(sample.text):,} characters; give at most {LONGEST_PASSAGE}.")
    for name in filter(None, (sample.head, sample.tail)):
        if not occurrences(name, sample.text):
            raise UsageError(f"{place}: {name!r} is not in the example {sample.text!r:.80}. Spell it as the text does.")
    return sample
