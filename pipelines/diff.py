"""What changed between two versions of a knowledge base."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from factmill.conf.disk import drafting
from factmill.conf.errors import UsageError
from factmill.models.resolution.roles import Relations

from .explore.changes import CHANGES, Comparison, Side
from .explore.renames import find_renames
from .explore.search import NameIndex
from .runtime import files
from .runtime.outputs import check_output
from .store import open_version

_MARKS = {".jsonl": rb'\{"change": "(added|removed|changed|renamed)", '}


@dataclass(frozen=True)
class Diff:
    #: The two versions. Version 0 is the empty graph before the first.
    since: int
    version: int
    #: How many facts were added, removed and changed, and how many entities' ids changed.
    added: int
    removed: int
    changed: int
    renamed: int
    to: str | None
    #: The first lines of each kind, as the file has them.
    changes: list[dict[str, Any]]

    def __str__(self) -> str:
        facts = (
            f"{self.added:,} fact{'s' * (self.added != 1)} added, {self.removed:,} removed, {self.changed:,} changed"
        )
        renamed = f"; {self.renamed:,} id{'s' * (self.renamed != 1)} renamed" if self.renamed else ""
        written = f" Wrote {self.to}." if self.to else ""
        return f"From version {self.since} to {self.version}: {facts}{renamed}.{written}"


def diff(
    spark: files.Spark,
    kb: str | Path,
    *,
    since: int | None = None,
    version: int | None = None,
    to: str | Path | None = None,
    entities: str | Sequence[str] = (),
    relations: str | Sequence[str] = (),
    facts: int | None = 20,
    sentences: int = 2,
) -> Diff:
    """Compare a version, by default the newest, with the version `since`, by default the one before it.

    The file `to` gets every change, and the result up to `facts` of each kind, or all if that is None. Names of
    `entities` and of `relations` limit both. `spark` may be None for a knowledge base on the local disk.
    """
    if (facts or 0) < 0 or sentences < 0:
        raise UsageError(f"--facts is {facts} and --sentences is {sentences}; give 0 or more for each.")
    path = None if to is None else check_output(to, _MARKS)
    newer = open_version(spark, kb, version)
    since = newer.number - 1 if since is None else since
    if since > newer.number:
        raise UsageError(f"--since is {since}, which is after version {newer.number}. Give {newer.number} or less.")
    old, new = Side(open_version(spark, kb, since) if since else None), Side(newer)
    renames = find_renames(old, new)
    ids = _find_entities(old, new, _as_list(entities), renames)
    comparison = Comparison(old, new, ids, _find_relations(old, new, _as_list(relations)))
    if ids is not None:
        renames = [rename for rename in renames if rename["old_id"] in ids]
    if relations:
        ends = comparison.removed_ends()
        renames = [rename for rename in renames if rename["old_id"] in ends]

    def lines(most: int | None) -> Iterator[dict[str, Any]]:
        yield from comparison.lines(sentences, most)
        yield from islice(renames, most)

    first = _write(path, lines(None), facts) if path else list(lines(facts))
    added, removed, changed = map(comparison.count, CHANGES)
    return Diff(since, newer.number, added, removed, changed, len(renames), str(path) if path else None, first)


def _write(path: Path, lines: Iterator[dict[str, Any]], most: int | None) -> list[dict[str, Any]]:
    """Write all lines, and return the first of each kind."""
    first, counts = [], Counter[str]()
    with drafting(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for line in lines:
            file.write(f"{json.dumps(line, ensure_ascii=False)}\n")
            counts[line["change"]] += 1
            if most is None or counts[line["change"]] <= most:
                first.append(line)
    return first


def _as_list(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _find_entities(old: Side, new: Side, names: Sequence[str], renames: list[dict[str, Any]]) -> set[str] | None:
    """Return the ids that these names have in either version, and any that those were renamed from or to."""
    if not names:
        return None
    indexes = [(side, NameIndex(side.version)) for side in (new, old) if side.version]
    ids: set[str] = set()
    for name in names:
        errors = []
        for side, index in indexes:
            try:
                ids.update(side.public_ids(index.find(name)))
            except UsageError as error:
                errors.append(error)
        if len(errors) == len(indexes):
            raise errors[0]
    families = ({rename["old_id"], *rename["new_ids"]} for rename in renames)
    return ids.union(*(family for family in families if family & ids))


def _find_relations(old: Side, new: Side, names: Sequence[str]) -> set[str] | None:
    """Return the relations of either version that have one of these ids, labels or IRIs."""
    if not names:
        return None
    schema = old.schema | new.schema
    key = Relations(schema).key
    keys = {relation: key(relation) for relation in {*schema, *old.relations(), *new.relations()}}
    for name in names:
        if key(name) not in keys.values():
            raise UsageError(f'Neither version has a relation called "{name}". Give its id or its label.')
    wanted = set(map(key, names))
    return {relation for relation in keys if keys[relation] in wanted}
