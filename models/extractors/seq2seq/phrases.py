"""The words that stand for a relation between its head and its tail."""

import re
from collections import Counter
from dataclasses import replace

from factmill.conf.schema import Schema

_CAMEL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_AUXILIARIES = frozenset("is are was were has have had".split())
_PREPOSITIONS = frozenset("as at by for from in of on to with".split())


def with_phrases(schema: Schema) -> Schema:
    """Give each relation without a phrase one made from its label. Of a path, the last part serves if it is unique."""
    short = {id: phrase_from(relation.label.rstrip("/").rpartition("/")[2]) for id, relation in schema.items()}
    uses = Counter(short.values())
    return {
        id: replace(each, phrase=each.phrase or (short[id] if uses[short[id]] == 1 else phrase_from(each.label)))
        for id, each in schema.items()
    }


def phrase_from(name: str) -> str:
    """Turn "birthPlace" into "has birth place", and "part_of" into "is part of"."""
    words = re.findall(r"[^\W_]+", _CAMEL.sub(" ", name).lower()) or [name]
    if words[0] in _AUXILIARIES or (words[0].endswith("s") and len(words) == 2 and words[1] in _PREPOSITIONS):
        return " ".join(words)
    return " ".join(["is" if words[-1] in _PREPOSITIONS else "has", *words])
