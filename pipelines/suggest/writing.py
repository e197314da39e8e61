"""Suggestions as JSON Lines and as Turtle, in forms that cannot pass for facts."""

import json
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ..store import Version

_SIGNATURE = "# Suggested by factmill complete\n"
#: What tells an earlier file of suggestions from any other.
MARKS = {".jsonl": rb'\{"score": [^,]+, "head": ', ".ttl": re.escape(_SIGNATURE.encode())}


def as_json_lines(records: Sequence[dict[str, Any]]) -> str:
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)


def as_turtle(version: Version, entities: Sequence[dict[str, Any]], records: Sequence[dict[str, Any]]) -> str:
    """Describe each suggestion, under the IRIs that `export` gives, without stating its triple."""
    from ..export.rdf import VOCABULARY, XSD
    from ..graph.iris import is_iri, namespace

    base, by_id = namespace(version.base_iri), {entity["seed_iri"] or entity["id"]: entity for entity in entities}

    def thing(id: str) -> str:
        return f"<{id}>" if by_id[id]["seed_iri"] else f"<{base}entity/{id}>"

    def predicate(relation: str) -> str:
        iri = (known := version.schema.get(relation)) and known.iri
        if iri or (is_iri(relation) and re.match("[^:]*://|urn:|tag:", relation)):
            return f"<{iri or relation}>"
        encoded = re.sub("^[-.]|[.]$|~", lambda match: f"%{ord(match[0]):02X}", quote(relation, safe=""))
        return f"<{base}relation/{encoded}>"

    def describe(record: dict[str, Any]) -> str:
        tail = by_id[record["tail_id"]]
        value = f'"{tail["value"]}"^^<{XSD}{tail["datatype"]}>' if tail["value"] else thing(record["tail_id"])
        return (
            f"\n[] a fm:Suggestion ; fm:score {record['score']:.6f} ;\n    fm:subject {thing(record['head_id'])} ;\n"
            f"    fm:predicate {predicate(record['relation'])} ;\n    fm:object {value} .\n"
        )

    return f"{_SIGNATURE}@prefix fm: <{VOCABULARY}> .\n{''.join(map(describe, records))}"
