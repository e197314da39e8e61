"""What a change of documents reaches.

Each step of resolution works on groups: a block, a component, an entity. It asks a `Reach` for the whole of each group
that has changed, and tells it the rows that result. In a first build the change is all there is.

Entities are reached by *family*: the start of an id, which an entity shares with its namesakes.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.models.resolution.namesakes import SHARED_ID

from .. import tables
from ..runtime.batches import Cache
from ..runtime.keys import Keys, having, unmatched
from ..store.manifest import ROW_ID
from .statements import as_stated, with_id

_NOTE = tables.columns(tables.without(tables.NOTES, ["documents"]))
_LINK = ["block", "src", "dst"]
#: What a note is about.
_SUBJECT = "coalesce(node, block)"
#: The column that linking may change in a row which nothing else has reached.
_LINKED = {"entities": "seed_iri", "support": "new"}


class Replacement(NamedTuple):
    #: The stored rows that go, or None for all.
    old: DataFrame | None
    new: DataFrame


class Reach:
    """Everything."""

    def __init__(self, tasks: int | None = None, subjects: DataFrame | None = None) -> None:
        #: How many tasks read the documents' statements.
        self.tasks = tasks
        #: The seed base's index (`tables.SUBJECTS`), if it is stored.
        self.subjects = subjects
        #: By table, what resolution has made of all that was reached.
        self.results: dict[str, Replacement] = {}
        #: The families that overrides name.
        self.named: list[str] = []

    def heard(self, notes: DataFrame, notes_of: Callable[[DataFrame], DataFrame]) -> DataFrame:
        """Take the new documents' notes. Return all notes of the blocks that change."""
        self.results["notes"] = Replacement(None, notes)
        return notes.where("block is not null")

    def joined(self, links: DataFrame) -> DataFrame:
        """Take the links of those blocks. Return all links of the components that change."""
        return links

    def spellings(self, links: DataFrame, moved: DataFrame | None) -> tuple[DataFrame, DataFrame | None]:
        """Take those links and the nodes that they move. Return the named notes of the entities that may change.

        Each has its `id`. With them come the ids of their nodes, at least where that is not the node's own.
        """
        self.results["links"] = Replacement(None, _with_ids(links, moved))
        return with_id(self.results["notes"].new.where("name is not null"), "node", "id", moved), moved

    def statements(self, new: DataFrame, spellings: DataFrame, unsettled: DataFrame) -> DataFrame:
        """Return the new statements, and each stored one that may change. `unsettled` entities need all of theirs."""
        return new

    def with_rest(self, table: str, rows: DataFrame) -> DataFrame:
        """Return the whole of "entities" or "support", given the rows that were reached."""
        return rows

    def settle(self, table: str, rows: DataFrame) -> None:
        """Take the rows of "entities" or "support" that were reached."""
        self.results[table] = Replacement(None, rows)

    def settle_all(self, table: str, rows: DataFrame) -> None:
        """Take the rows of `with_rest`, linked to the seed base."""
        self.settle(table, rows)


@dataclass(frozen=True)
class Stored:
    """The last version's tables, with `ROW_ID`."""

    notes: DataFrame
    links: DataFrame
    entities: DataFrame
    support: DataFrame
    named: Collection[str]


class ChangeReach(Reach):
    """What is reached when some documents (`source`, `document`) go, with their `retracted` statements."""

    def __init__(
        self,
        stored: Stored,
        going: DataFrame,
        retracted: DataFrame | None,
        cached: Cache,
        tasks: int,
        subjects: DataFrame | None,
    ) -> None:
        super().__init__(tasks, subjects)
        self._stored, self._going, self._retracted, self._cached = stored, going, retracted, cached
        self._old: dict[str, DataFrame] = {}

    def heard(self, notes: DataFrame, notes_of: Callable[[DataFrame], DataFrame]) -> DataFrame:
        if self._retracted is not None:
            notes = notes.union(notes_of(self._retracted).withColumn("documents", -F.col("documents")))
        #: How many more documents make each note. It has those that an edit leaves as they were, too.
        self._gained = self._cached(_added_up(notes))
        self._noted = self._keys(self._gained.selectExpr(_SUBJECT))
        self.results["notes"] = Replacement(
            self._noted.among(self._stored.notes, _SUBJECT), self._notes(self._noted, _SUBJECT)
        )
        self._blocks = self._keys(self._gained.where("documents != 0").select("block"))
        return self._notes(self._blocks, "block")

    def joined(self, links: DataFrame) -> DataFrame:
        stored = self._stored.links
        changed = self._cached(unmatched(self._blocks.among(stored, "block").select(_LINK), links.select(_LINK)))
        ends = self._keys(changed.selectExpr("explode(array(src, dst))"))
        self._components = self._keys(ends.among(stored, "src", "dst").select("id")) if ends else ends
        self._old["links"] = self._cached(self._components.among(stored, "id"))
        staying = self._old["links"].join(changed, _LINK, "left_anti")
        return staying.select(_LINK).union(changed.where("is_new").select(_LINK))

    def spellings(self, links: DataFrame, moved: DataFrame | None) -> tuple[DataFrame, DataFrame | None]:
        old, new = self._old["links"], _with_ids(links, moved)
        self.results["links"] = Replacement(old, new)
        old_moves, new_moves, other_moves = (
            own.selectExpr("src node", "id") for own in (old, new, self._components.apart(self._stored.links, "id"))
        )
        moves = other_moves.union(new_moves)
        self._shifted = self._cached(unmatched(old_moves, new_moves))
        touched = [
            self._shifted.selectExpr(f"explode(array({_family('node')}, {_family('id')}))"),
            self._gained.selectExpr(_family("node")),
            self._noted.among(moves, "node").selectExpr(_family("id")),
            self._named(),
        ]
        families = self._keys(*touched)
        # A node's family is that of its id, unless it has moved. So a node is wanted by either.
        homes = self._keys(families.among(moves, _family("id")).selectExpr(_family("node")), *touched)
        notes = self._notes(homes, _family("node")).where("name is not null")
        spellings = with_id(notes, "node", "id", homes.among(moves, _family("node")))
        spellings = self._cached(families.among(spellings, _family("id")))
        self._old["entities"] = self._cached(families.among(self._stored.entities, _family("id")))
        return spellings, spellings.select("node", "id").distinct()

    def statements(self, new: DataFrame, spellings: DataFrame, unsettled: DataFrame) -> DataFrame:
        ids = unsettled.select("id").union(self._old["entities"].where("label is not null").select("id"))
        families = ids.selectExpr(f"{_family('id')} family").union(self._named())
        of_families = spellings.join(families, F.expr(f"{_family('id')} = family"), "left_semi")
        nodes = self._keys(self._shifted.select("node"), of_families.select("node"))
        wanted = {"document": self._keys(self._going.select("document")), "head_node": nodes, "tail_node": nodes}
        # A fact that the user added has no nodes.
        self._old["support"] = old = self._cached(having(self._stored.support, wanted, "head_node is null"))
        staying = old.where("head_node is not null").join(self._going, ["source", "document"], "left_anti")
        return new.unionByName(as_stated(staying), allowMissingColumns=True)

    def with_rest(self, table: str, rows: DataFrame) -> DataFrame:
        rest = getattr(self._stored, table).join(self._old[table].select(ROW_ID), ROW_ID, "left_anti")
        return rows.unionByName(rest.withColumn("was", F.col(_LINKED[table])), allowMissingColumns=True)

    def settle(self, table: str, rows: DataFrame) -> None:
        self.results[table] = Replacement(self._old[table], rows)

    def settle_all(self, table: str, rows: DataFrame) -> None:
        old, column = self._old[table], _LINKED[table]
        changed = self._cached(rows.where(f"{ROW_ID} is null or not {column} <=> was"))
        as_stored = changed.where(f"{ROW_ID} is not null").withColumn(column, F.col("was")).select(old.columns)
        self.results[table] = Replacement(old.union(as_stored), changed)

    def _notes(self, keys: Keys, column: str) -> DataFrame:
        """Return the notes that have these keys, as they are now."""
        stored, gained = (
            keys.among(own, column).select(self._gained.columns) for own in (self._stored.notes, self._gained)
        )
        return _added_up(stored.union(gained)).where("documents > 0")

    def _named(self) -> DataFrame:
        listed = F.split(F.lit(" ".join(self._stored.named)), " ")
        return self._going.sparkSession.range(1, numPartitions=1).select(F.explode(listed).alias("family"))

    def _keys(self, *values: DataFrame) -> Keys:
        return Keys(*values, cached=self._cached)


def family_of(id: str) -> str:
    return id[:SHARED_ID]


def _family(column: str) -> str:
    return f"left({column}, {SHARED_ID})"


def _added_up(notes: DataFrame) -> DataFrame:
    return notes.groupBy(_NOTE).agg(F.sum("documents").alias("documents"))


def _with_ids(links: DataFrame, moved: DataFrame | None) -> DataFrame:
    """Return `tables.LINKS`."""
    return with_id(links, "src", "id", moved).select(*_LINK, "id")
