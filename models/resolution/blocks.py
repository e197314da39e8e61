"""Which nodes of one block, from all documents, are one entity."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from .name import ID_LENGTH, Shape, digest
from .notes import LONE, Mark
from .pins import Pins
from .votes import Tally, akin, strongest_first, vote

_CLAIMS = (Mark.FULLER, Mark.EXPANSION, Mark.LEGAL, Mark.MIDDLE, Mark.RIVAL)
_LONGER_FIRMS = (Mark.TRADE, Mark.BEGINS, Mark.SHORTENED)


class Heard(NamedTuple):
    """The part of a `Note` that its block needs, and how many documents made it."""

    node: str
    kind: str
    mark: str
    barred: int
    detail: str
    likely: bool
    documents: int


def link_block(block: str, notes: Iterable[Heard], pins: Pins) -> Iterator[tuple[str, str]]:
    """Yield, for each node that does not keep its own id, the id or the node of another block that it goes to."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    nodes: dict[str, Heard] = {}
    others: dict[str, list[Heard]] = defaultdict(list)
    for note in notes:
        if note.mark in (*_CLAIMS, *_LONGER_FIRMS, Mark.TIE, Mark.SURNAME):
            others[note.mark].append(note)
        else:
            nodes[note.node] = note
            tallies[note.kind].add(note.documents, note.barred, note.mark, note.likely)
            if note.mark == Shape.PARTIAL:
                others[Mark.SURNAME].append(note)
    if not nodes:
        return
    if all(note.mark == Shape.LOCAL for note in nodes.values()):  # One document id, in one source or in several.
        yield from ((node, digest(node)) for node in nodes if len(nodes) > 1)
        return
    is_likely_person = "Person" in tallies and tallies["Person"].likely
    is_surname = any(note.likely or not is_likely_person for note in others[Mark.SURNAME])
    local = {node for node, note in nodes.items() if note.mark in (LONE if is_surname else [Shape.PARTIAL])}
    is_person_shared = any(note.kind == "Person" for node, note in nodes.items() if node not in local)
    if block in pins.whole:
        winners, local = dict.fromkeys(tallies, strongest_first(tallies)[0]), set()
    elif block in pins.unvoted:
        winners = {kind: kind for kind in tallies}
    else:
        winners = vote(tallies, None if is_person_shared else "Person")
    own_ids = {note.kind: node[:ID_LENGTH] for node, note in sorted(nodes.items()) if node not in local}
    targets = {kind: own_ids[kind] for kind in winners.values() if kind in own_ids}
    claims = [note for mark in _CLAIMS for note in others[mark]]
    claims = [claim for claim in claims if claim.likely] or claims
    if claims and block not in pins.apart:
        for kind in targets:
            marks = {mark for minor in tallies if winners[minor] == kind for mark in tallies[minor].marks}
            marks |= {Mark.ACRONYM} if block in pins.whole else set()
            targets[kind] = _fuller(kind, marks, claims) or targets[kind]
    elif "Organization" in targets and block not in pins.apart and block not in pins.whole:
        targets["Organization"] = _longer_firm(others, nodes) or targets["Organization"]
    ids = _local_ids(local, others[Mark.TIE]) if winners.get("Person") == "Person" else {}
    for node, note in nodes.items():
        target = ids.get(node) or targets[winners[note.kind]]
        if target != node[:ID_LENGTH]:
            yield node, target


def _fuller(kind: str, marks: set[str], claims: list[Heard]) -> str | None:
    """Return the node of the only fuller name that this one has in the corpus."""
    claims = [claim for claim in claims if not (kind and claim.kind) or (kind == "Person") == (claim.kind == "Person")]
    if len({claim.detail for claim in claims}) != 1 or not marks.isdisjoint((Shape.COUNTRY, Shape.SINGLE)):
        return None
    sure = {Mark.FULLER: True, Mark.EXPANSION: Mark.ACRONYM in marks, Mark.LEGAL: kind == "Organization"}
    sure[Mark.MIDDLE] = kind in ("Person", "")
    # A town does not go to the club or the company that is named after it.
    kinds = {claim.kind for claim in claims if not (kind and claim.kind) or akin(kind, claim.kind)}
    kinds &= {kind} if kind in ("Place", "Other") else kinds
    return min((claim.node for claim in claims if sure.get(claim.mark) and claim.kind in kinds), default=None)


def _longer_firm(others: dict[str, list[Heard]], own: Collection[str]) -> str | None:
    """Return the node of the only organization that this name begins, if a document or a shared tie says they are one.

    Nissan Motor is the only one whatever else begins with Nissan, but Pernod Ricard must be the only one of all.
    """
    longer = [note for note in others[Mark.TRADE] if note.likely]
    longer = longer or [note for note in others[Mark.BEGINS] if note.likely]
    if len({note.detail for note in longer}) != 1:
        return None
    said = {tie.detail for tie in others[Mark.TIE] if tie.node in own}
    agreeing = {tie.node for tie in others[Mark.TIE] if tie.detail in said}
    shortened = {note.node for note in others[Mark.SHORTENED] if note.likely}
    return min({note.node for note in longer} & (agreeing | shortened), default=None)


def _local_ids(nodes: set[str], ties: list[Heard]) -> dict[str, str]:
    """Return an id for each lone name: its document's, or the first of those documents' that say the same of it."""
    homes = {node: node[ID_LENGTH + 1 :] for node in nodes}
    first: dict[str, str] = {}
    links = [(homes[tie.node], first.setdefault(tie.detail, homes[tie.node])) for tie in ties if tie.node in homes]
    groups = components(links)
    leaders = {node: groups.get(home, home) for node, home in homes.items()}
    sources = Counter(leader[:ID_LENGTH] for leader in set(leaders.values()))
    return {
        node: leader[:ID_LENGTH] if sources[leader[:ID_LENGTH]] == 1 else digest(leader)
        for node, leader in leaders.items()
    }


def components(edges: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the least vertex of each vertex's connected component."""
    parents: dict[str, str] = {}

    def find(vertex: str) -> str:
        while (parent := parents.setdefault(vertex, vertex)) != vertex:
            parents[vertex] = vertex = parents[parent]
        return vertex

    for edge in edges:
        least, other = sorted(map(find, edge))
        parents[other] = least
    return {vertex: find(vertex) for vertex in parents}
