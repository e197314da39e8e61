"""What the overrides do to entities and facts once names are resolved, and which of their rows match nothing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from factmill.conf.schema import Schema

from .blocks import components
from .name import ID_LENGTH, plain_key, read_name, value_key
from .notes import node_of
from .overrides import USER, Override
from .predicates import read_xsd_date
from .roles import BITS, Relations, Role
from .values import read_date


class Entity(NamedTuple):
    """A row of `tables.ENTITIES`."""

    id: str
    name: str
    type: str
    aliases: list[str]
    seed_iri: str | None = None
    value: str | None = None
    datatype: str | None = None
    label: str | None = None


class Stated(NamedTuple):
    """A fact that has support. `document` is "" for all the documents that no row names."""

    head_id: str
    relation_key: str
    tail_id: str
    document: str


class Edit(NamedTuple):
    """What becomes of such support: it takes the relation `to`, perhaps `turned` round, or without one it goes."""

    to: str | None = None
    turned: bool = False


class Problem(NamedTuple):
    position: str
    text: str
    #: The name that no entity has, whose nearest names are worth telling.
    unknown: str = ""


def keys_of(text: str) -> set[str]:
    """Return the keys by which a cell finds entities: as an id, a name or a date."""
    date = read_xsd_date(text) or read_date(text)
    return {text, plain_key(text), *([value_key(date)] if date else ())}


def entity_keys(id: str, aliases: Iterable[str], label: str | None) -> set[str]:
    return {id, *map(plain_key, aliases), *([plain_key(label)] if label else ())}


def new_entity(text: str, role: Role) -> Entity:
    """Return the entity for a name that only the user gives."""
    name = read_name(text, role.type or None, role)
    datatype, value = name.value or (None, None)
    id = node_of(name, USER, USER)[:ID_LENGTH]
    return Entity(id, name.country or name.text, name.type or "Other", [name.text], None, value, datatype)


def wanted_keys(rows: Sequence[Override], schema: Schema) -> set[str]:
    """Return the keys of all the entities that `Corrections` needs."""
    roles = Relations(schema).roles
    added = (zip((row.name, row.other), roles(row.relation), strict=True) for row in rows if row.action == "add")
    ids = {new_entity(*end).id for ends in added for end in ends}
    return ids.union(*(keys_of(text) for row in rows for text in (row.name, row.other)))


class Corrections:
    """The rows' effects. It takes the entities that have a wanted key, and `read_facts` those facts that join two."""

    def __init__(self, rows: Sequence[Override], schema: Schema, named: Iterable[Entity]) -> None:
        self._rows, self._schema, self._relations = rows, schema, Relations(schema)
        self._known = {entity.id: entity for entity in named}
        self._ids: dict[str, set[str]] = defaultdict(set)
        for entity in self._known.values():
            for key in entity_keys(entity.id, entity.aliases, entity.label):
                self._ids[key].add(entity.id)
        self._problems: dict[str, Problem] = {}
        self._failed: set[str] = set()
        #: The entities that are new, or have taken in others.
        self.entities: dict[str, Entity] = {}
        #: The id that each of those others goes to.
        self.merged: dict[str, str] = {}
        self.edits: dict[Stated, Edit] = {}
        #: The user's own facts: head, relation and tail.
        self.added: set[tuple[str, str, str]] = set()
        self._merge([row for row in rows if row.action in ("same", "different") and self._has_both(row)])

    @property
    def problems(self) -> list[Problem]:
        return [self._problems[row.position] for row in self._rows if row.position in self._problems]

    @property
    def applied(self) -> int:
        return len(self._rows) - len(self._failed)

    @property
    def named_ids(self) -> set[str]:
        """The entities that a row names, or makes."""
        return self._known.keys() | self.entities.keys()

    def edited_ids(self) -> set[str]:
        """Return the ids between which `read_facts` needs the facts."""
        editing = (row for row in self._rows if row.action in ("drop", "replace"))
        return {id for row in editing for text in (row.name, row.other) for id in self._find(text)}

    def read_facts(self, facts: Iterable[Stated], graph_relations: Callable[[], Collection[str]]) -> None:
        """Work out the rows about facts. The keys of the graph's relations are asked for only if a row needs them."""
        by_head: dict[str, list[Stated]] = defaultdict(list)
        for fact in facts:
            by_head[fact.head_id].append(fact)
        # A drop wins over a replace, and neither touches what the user adds.
        for action in ("replace", "drop"):
            for row in self._rows:
                if row.action == action and self._has_both(row):
                    self._edit(row, by_head)
        for row in self._rows:
            if row.action == "add":
                self._add(row)
            given = {"add": row.relation, "replace": row.to}.get(row.action)
            if given and (key := self._relations.key(given)) not in self._schema and key not in graph_relations():
                self._note(row, f"{given!r} is a new relation{self._near_relations(given)}")

    def _find(self, text: str) -> set[str]:
        return {self.merged.get(id, id) for key in keys_of(text) for id in self._ids.get(key, ())}

    def _note(self, row: Override, text: str, unknown: str = "") -> None:
        self._problems.setdefault(row.position, Problem(row.position, text, unknown))

    def _fail(self, row: Override, text: str, unknown: str = "") -> None:
        self._failed.add(row.position)
        self._problems[row.position] = Problem(row.position, text, unknown)

    def _has_both(self, row: Override) -> bool:
        missing = [text for text in (row.name, row.other) if not self._find(text)]
        if missing:
            self._fail(row, f"no entity is called {missing[0]!r}", missing[0])
        return not missing

    def _merge(self, rows: list[Override]) -> None:
        """Join namesakes, which only have their labels by now. `Pins` has joined all other names."""
        labels = {plain_key(entity.label) for entity in self._known.values() if entity.label}
        joining = [row for row in rows if row.action == "same" and labels & {plain_key(row.name), plain_key(row.other)}]
        links = [(id, min(self._find(row.other))) for row in joining for id in self._find(row.name)]
        groups, leaving = components(links), {id for id, target in links if id != target}
        kept = {groups[id]: id for id in sorted(groups, key=lambda id: (id in leaving, id), reverse=True)}
        self.merged = {id: kept[group] for id, group in groups.items() if id != kept[group]}
        for id, target in self.merged.items():
            entity = self.entities.get(target, self._known[target])
            self.entities[target] = entity._replace(aliases=sorted({*entity.aliases, *self._known[id].aliases}))

    def _edit(self, row: Override, by_head: dict[str, list[Stated]]) -> None:
        heads, tails, key = self._find(row.name), self._find(row.other), self._relations.key(row.relation)
        inverse = self._schema.get(self._schema[key].inverse or "") if key in self._schema else None
        mirror = inverse.id if inverse and inverse.inverse == key else None
        forward = [fact for id in heads for fact in by_head[id] if fact.tail_id in tails]
        backward = [fact for id in tails for fact in by_head[id] if fact.tail_id in heads]
        stated = [(fact, True) for fact in backward if fact.relation_key == mirror]
        stated += [(fact, False) for fact in forward if fact.relation_key == key]
        chosen = [(fact, turned) for fact, turned in stated if row.document in ("", fact.document)]
        for fact, turned in chosen:
            self.edits[fact] = Edit(self._relations.stored(row.to), turned) if row.action == "replace" else Edit()
            if row.action == "replace":
                head, tail = (fact.tail_id, fact.head_id) if turned else (fact.head_id, fact.tail_id)
                self.added.add((head, self._relations.stored(row.to), tail))
        if stated and not chosen:
            self._fail(row, f"the document {row.document!r} does not state this fact")
        elif not chosen:
            others = [self._label(fact.relation_key) for fact in forward]
            others += [f"{self._label(fact.relation_key)} (the other way round)" for fact in backward]
            hint = f"; they have {', '.join(sorted(set(others)))}" if others else self._near_relations(row.relation)
            self._fail(row, f"{row.name!r} and {row.other!r} have no fact {row.relation!r}{hint}")

    def _add(self, row: Override) -> None:
        ends = []
        for text, role in zip((row.name, row.other), self._relations.roles(row.relation), strict=True):
            found = self._candidates(text, role) or [new_entity(text, role)]
            if len(found) > 1:
                choices = sorted(f"{entity.label or entity.name} ({entity.type}, id {entity.id})" for entity in found)
                self._fail(row, f"{text!r} may be {' or '.join(choices[:5])}; give one's label or id")
                return
            ends.append(found[0])
        for entity in ends:
            if entity.id not in self._known:
                self.entities.setdefault(entity.id, entity)
                if not entity.value:
                    self._note(row, f"{entity.name!r} was added as a new entity", entity.name)
        head, tail = (self.merged.get(entity.id, entity.id) for entity in ends)
        self.added.add((head, self._relations.stored(row.relation), tail))

    def _candidates(self, text: str, role: Role) -> list[Entity]:
        """Return the entities of this name, and of several those that the relation allows and that are called so."""
        found = [self._known[id] for id in self._find(text)]
        allowed = [entity for entity in found if not role.barred & BITS.get(entity.type, 0)]
        found = allowed or [entity for entity in found if not entity.value]
        return [entity for entity in found if entity.name == text] or found

    def _label(self, key: str) -> str:
        return self._schema[key].label if key in self._schema else key

    def _near_relations(self, text: str) -> str:
        if self._relations.key(text) in self._schema:
            return ""
        near = get_close_matches(text.lower(), sorted({relation.label for relation in self._schema.values()}))
        return f"; the nearest relations are {', '.join(near)}" if near else ""
