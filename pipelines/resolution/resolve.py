"""Statements to entities, and to the support of facts between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.models.resolution.blocks import Heard
from factmill.models.resolution.overrides import Overrides, parse_overrides
from factmill.models.resolution.pins import Pins
from factmill.udfs import names

from .. import tables
from ..runtime.batches import caching, map_batches, together
from ..store.summary import Report
from ..store.version import shown
from .components import moved_nodes
from .corrections import called, correct
from .linking import index_seed, link_seed
from .namesakes import describe, tell_apart
from .reach import Reach, family_of
from .statements import SPANS, as_support, before_corrections, with_id

_RESOLVED = f"statement struct<{tables.NAMED}>, note struct<{tables.NOTES}>"


class Resolved(NamedTuple):
    #: `tables.ENTITIES` and `tables.SUPPORT`, of all that was reached.
    entities: DataFrame
    support: DataFrame
    report: Report


@contextmanager
def resolve(
    statements: DataFrame,
    schema: Schema,
    seed: DataFrame | None = None,
    overrides: Overrides | None = None,
    reach: Reach | None = None,
) -> Iterator[Resolved]:
    """Resolve the names of `tables.STATEMENTS`, which are read once, and of whatever else they `reach`.

    The rows to store are left in `reach.results`. They rest on caches that last until the block ends.
    """
    reach, rows, report = reach or Reach(), parse_overrides(overrides or ()), Report()
    pins = Pins(rows)
    with caching(cut=True) as cached:
        read = partial(_read_documents, schema, pins, reach.tasks)
        resolved = cached(read(statements))
        heard = reach.heard(_notes(resolved), lambda others: _notes(read(others)))
        links = cached(reach.joined(_link_blocks(heard, pins)))
        spellings, ids = reach.spellings(links, moved_nodes(links.select("src", "dst"), cached))

        described = cached(describe(spellings))
        unsettled = described.where("contested").select("id")
        if rows:
            unsettled = unsettled.union(called(described.drop("contested"), rows, schema).select("id"))
        named = reach.statements(resolved.where("statement is not null").select("statement.*"), spellings, unsettled)
        for end in ("head", "tail"):
            named = with_id(named, f"{end}_node", f"{end}_id", ids)
        entities, named = tell_apart(described, spellings, named, cached)

        named = before_corrections(named)
        if rows:
            entities, named, corrections, problems = correct(cached(entities), named, rows, schema, reach.with_rest)
            reach.named = sorted(set(map(family_of, corrections.named_ids)))
            report = replace(report, overrides_applied=corrections.applied, override_problems=problems)
        support = as_support(named, schema)

        if seed is None:
            reach.settle("entities", entities)
            reach.settle("support", support)
        else:
            subjects = cached(index_seed(seed, schema)) if reach.subjects is None else reach.subjects
            whole = cached(reach.with_rest("entities", entities)), reach.with_rest("support", support)
            entities, support, linked, problem = link_seed(*whole, subjects, cached)
            reach.settle_all("entities", entities)
            reach.settle_all("support", support)
            report = replace(report, linked=linked, seed_problem=problem)
        yield Resolved(shown(entities, tables.ENTITIES), shown(support, tables.SUPPORT), report)


def _read_documents(schema: Schema, pins: Pins, tasks: int | None, statements: DataFrame) -> DataFrame:
    """Return rows that hold either a statement with its nodes, or a note."""
    documents = together(statements, "source", "document", partitions=tasks).selectExpr(
        *(f"coalesce({name}, array()) {name}" if name in SPANS else name for name in statements.columns),
        "head = tail and head_type <=> tail_type same",
    )
    return map_batches(documents, partial(names.resolve_documents, schema, pins), _RESOLVED)


def _notes(resolved: DataFrame) -> DataFrame:
    return resolved.where("note is not null").select("note.*")


def _link_blocks(notes: DataFrame, pins: Pins) -> DataFrame:
    blocks = together(notes.select("block", *Heard._fields), "block")
    return map_batches(blocks, partial(names.link_blocks, pins), tables.without(tables.LINKS, ["id"]))


def count_changed_ids(old: DataFrame, new: DataFrame) -> int:
    """Count the entities of `old` that merged or split: those with a name that has gone to another id in `new`."""
    both = old.selectExpr("id", "aliases", "-1 side").union(new.selectExpr("id", "aliases", "1 side"))
    aliases = both.select(F.explode("aliases").alias("name"), "id", "side")
    changes = aliases.groupBy("name", "id").agg(F.sum("side").alias("side")).where("side != 0")
    by_name = changes.selectExpr("id", "side", "max(side) over (partition by name) gained")
    return by_name.where("side < 0 and gained > 0").select("id").distinct().count()
