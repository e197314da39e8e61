"""Which nodes of one block, from all documents, are one entity."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .name import ID_LENGTH, Shape, digest
from .notes import LONE, Mark
from .pins import Pins
from .votes import Tally, akin, precedence, vote

_CLAIMS = (Mark.FULLER, Mark.EXPANSION, Mark.LEGAL, Mark.RIVAL)


class Heard(NamedTuple):
    """The part of a `Note` that its block needs, and how many documents made it."""

    node: str
    kind: str
    mark: str
    barred: int
    detail: str
    documents: int


def link_block(block: str, notes: Iterable[Heard], pins: Pins) -> Iterator[tuple[str, str]]:
    """Yield, for each node that does not keep its own id, the id or the node of another block that it goes to."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    nodes: dict[str, Heard] = {}
    others: dict[str, list[Heard]] = defaultdict(list)
    for note in notes:
        if note.mark in (*_CLAIMS, Mark.TIE, Mark.SURNAME):
            others[note.mark].append(note)
        else:
            nodes[note.node] = note
            tallies[note.kind].add(note.documents, note.barred, note.mark)
    if not nodes:
        return
    is_surname = Mark.SURNAME in others or any(note.mark == Shape.PARTIAL for note in nodes.values())
    local = {node for node, note in nodes.items() if is_surname and note.mark in LONE}
    shared = {note.kind: node for node, note in nodes.items() if node not in local}
    if block in pins.whole:
        winners, local = dict.fromkeys(tallies, min(tallies, key=precedence)), set()
    elif block in pins.unvoted:
        winners = {kind: kind for kind in tallies}
    else:
        winners = vote(tallies, None if "Person" in shared else "Person")
    # A single name's id is not the block's, and so it is left alone when a place of that name turns up.
    targets = {kind: node[:ID_LENGTH] for kind, node in shared.items() if not node.startswith(block)}
    plain = sorted({kind for kind in winners.values() if kind in shared} - set(targets), key=precedence)
    targets |= {kind: digest(block, kind) if position else block for position, kind in enumerate(plain)}
    if block in pins.whole:
        targets = dict.fromkeys(winners.values(), block)
    if block not in pins.apart and (claims := [note for mark in _CLAIMS for note in others[mark]]):
        for kind in targets:
            marks = {mark for minor in tallies if winners[minor] == kind for mark in tallies[minor].marks}
            marks |= {Mark.ACRONYM} if block in pins.whole else set()
            targets[kind] = _fuller(kind, marks, claims) or targets[kind]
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
    # A town does not go to the club or the company that is named after it.
    kinds = {claim.kind for claim in claims if not (kind and claim.kind) or akin(kind, claim.kind)}
    kinds &= {kind} if kind in ("Place", "Other") else kinds
    return min((claim.node for claim in claims if sure.get(claim.mark) and claim.kind in kinds), default=None)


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
