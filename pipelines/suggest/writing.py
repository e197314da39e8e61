"""Suggestions as JSON Lines and as Turtle, in forms that cannot pass for facts."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..graph.fields import CURRENCY
from ..graph.iris import VOCABULARY, XSD, entity_iri, relation_iri
from ..store import Version

_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_SIGNATURE = "# Suggested by factmill complete\n"
#: What tells an earlier file of suggestions from any other.
MARKS = {".jsonl": rb'\{"score": [^,]+, "head": ', ".ttl": re.escape(_SIGNATURE.encode())}


def as_json_lines(records: Sequence[dict[str, Any]]) -> str:
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)


def in_words(step: dict[str, Any]) -> str:
    """Return a suggestion, or a step of its reasons, as one line."""
    return f"{step['head']} | {step['relation_label']} | {step['tail']}"


def as_turtle(version: Version, entities: Sequence[dict[str, Any]], records: Sequence[dict[str, Any]]) -> str:
    """Describe each suggestion, under the IRIs that `export` gives, without stating its triple."""
    import pyoxigraph as ox

    by_id = {entity["seed_iri"] or entity["id"]: entity for entity in entities}

    def thing(entity: dict[str, Any]) -> ox.NamedNode:
        return ox.NamedNode(entity_iri(version.base_iri, entity["id"], entity["seed_iri"]))

    def describe(number: int, record: dict[str, Any]) -> Iterator[ox.Triple]:
        head, tail, node = by_id[record["head_id"]], by_id[record["tail_id"]], ox.BlankNode(f"s{number}")
        is_literal = tail["value"] and not re.match(CURRENCY, tail["datatype"])
        values: dict[str, ox.NamedNode | ox.Literal] = {
            "score": ox.Literal(f"{record['score']:.6f}", datatype=ox.NamedNode(f"{XSD}decimal")),
            "subject": thing(head),
            "predicate": ox.NamedNode(relation_iri(version.base_iri, version.schema, record["relation"])),
            "object": ox.Literal(tail["value"], datatype=ox.NamedNode(XSD + tail["datatype"]))
            if is_literal
            else thing(tail),
        }
        yield ox.Triple(node, ox.NamedNode(_TYPE), ox.NamedNode(f"{VOCABULARY}Suggestion"))
        reasons = [("because", ox.Literal("; ".join(map(in_words, chain)))) for chain in record["because"]]
        for name, value in (*values.items(), *reasons):
            yield ox.Triple(node, ox.NamedNode(VOCABULARY + name), value)

    triples = (triple for number, record in enumerate(records, 1) for triple in describe(number, record))
    turtle = ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes={"fm": VOCABULARY})
    return _SIGNATURE + (turtle or b"").decode()
