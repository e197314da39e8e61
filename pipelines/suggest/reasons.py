"""The chains behind suggestions, with names and sentences in place of numbers."""

from collections.abc import Sequence
from typing import Any

from factmill.models.completion.paths import Reason

from ..explore.quotes import quotes_of
from ..graph.labels import relation_label
from ..store import Version
from .hints import Hints
from .numbering import Numbered

#: `head`, `relation`, `relation_label`, `tail` and `sentence`.
Step = dict[str, Any]


def explain(
    version: Version, graph: Numbered, hints: Hints, reasons: Sequence[Sequence[Reason]]
) -> list[list[list[Step]]]:
    """Return each suggestion's chains. A step from text has no `relation`, and one from the seed base no `sentence`."""
    subjects = [subject.strip(" <>") for subject in graph.subjects]
    names = [*(entity["label"] or entity["name"] for entity in graph.entities), *subjects, *hints.words]
    ids = [entity["id"] for entity in graph.entities]
    stated = {
        (head, kind, tail): (ids[head], graph.relations[kind], ids[tail])
        for chains in reasons
        for chain in chains
        for head, kind, tail in chain
        if max(head, tail) < len(ids) and kind < graph.own_relations
    }
    quotes = quotes_of(version, set(stated.values()), most=1) if stated else None

    def step(head: int, kind: int, tail: int) -> Step:
        if kind < len(graph.relations):
            relation = graph.relations[kind]
            label = relation_label(version.schema, relation)
            found = quotes.of(key) if quotes and (key := stated.get((head, kind, tail))) else []
            sentence = next((quote.text for quote in found if quote.status == "asserted"), "") or None
        else:
            relation, label = None, hints.labels[kind - len(graph.relations)]
            sentence = hints.sentences.get((head, label, tail))
        return {
            "head": names[head],
            "relation": relation,
            "relation_label": label,
            "tail": names[tail],
            "sentence": sentence,
        }

    return [[[step(*edge) for edge in chain] for chain in chains] for chains in reasons]
