"""Model-labelled verdicts on facts that the teachers found in real text. `written/README.md` has their format."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from factmill.conf.schema import wikidata_schema

from ..training.examples import Example, Fact
from .markup import WRITTEN

_CORRECTIONS: dict[str, dict] = {
    "s": {"holds": 1.0, "stated": 1.0, "status": "asserted"},
    "g": {"stated": 0.0},
    "w": {"holds": 0.0, "stated": 0.0},
    "n": {"holds": 1.0, "stated": 1.0, "status": "negated"},
    "u": {"holds": 1.0, "stated": 1.0, "status": "uncertain"},
}


def passage_key(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def corrected(examples: Iterable[Example]) -> Iterator[Example]:
    """Yield those of the examples that have verdicts, with their facts and those facts' inverses put right."""
    verdicts = json.loads((WRITTEN / "verdicts.json").read_bytes())
    for example in examples:
        if listed := verdicts.get(passage_key(example.text)):
            yield replace(example, facts=_corrected_facts(example, listed))


def _corrected_facts(example: Example, listed: str) -> tuple[Fact, ...]:
    entities = {str(mention.start): mention.entity for mention in example.mentions}
    verdicts = {}
    for head, relation, tail, verdict in map(str.split, listed.split(",")):
        if head in entities and tail in entities:
            verdicts[entities[head], relation, entities[tail]] = verdict
    for (head_entity, relation, tail_entity), verdict in list(verdicts.items()):
        if inverse := wikidata_schema()[relation].inverse:
            verdicts.setdefault((tail_entity, inverse, head_entity), verdict)
    return tuple(fact._replace(**_CORRECTIONS.get(verdicts.get(fact[:3], ""), {})) for fact in example.facts)
