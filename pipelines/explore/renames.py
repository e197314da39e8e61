"""The entities whose ids changed between two versions."""

from collections import defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .changes import Side, holding
from .unmatched import only_in


def find_renames(old: Side, new: Side) -> list[dict[str, Any]]:
    """Return a line for each entity that merged or split: one of its names has gone to another id, in one document.

    The document tells this from a Smith who left with one document while another Smith came with the next.
    """
    lost, gained = only_in(_aliases(old), _aliases(new), ["id", "alias"])
    lost, gained = (
        lost.filter(holding(lost, ["alias"], gained["alias"])),
        gained.filter(holding(gained, ["alias"], lost["alias"])),
    )
    if not len(lost):
        return []
    place = ["alias", "source", "document"]
    moves = _in_documents(old, lost).join(_in_documents(new, gained), place, join_type="inner", right_suffix="_new")
    # When a document's date changes, its "Saturday" is another day, and not the same day under another id.
    moves = moves.filter(pc.field("value").is_null() | (pc.field("value") == pc.field("value_new")))
    heirs: dict[str, set[str]] = defaultdict(set)
    for move in moves.group_by(["id", "id_new"]).aggregate([]).to_pylist():
        heirs[move["id"]].add(move["id_new"])
    for kept in new.entities["id"].filter(holding(new.entities, ["id"], heirs)).to_pylist():
        heirs[kept].add(kept)
    named = old.entities.filter(holding(old.entities, ["id"], heirs)).select(["id", "name"]).sort_by("id").to_pylist()
    return [
        {"change": "renamed", "name": entity["name"], "old_id": entity["id"], "new_ids": sorted(heirs[entity["id"]])}
        for entity in named
    ]


def _aliases(side: Side) -> pa.Table:
    aliases = side.entities["aliases"]
    owners = side.entities.select(["id", "value"]).take(pc.list_parent_indices(aliases))
    return owners.append_column("alias", pc.list_flatten(aliases))


def _in_documents(side: Side, aliases: pa.Table) -> pa.Table:
    """Return each `id` and `alias` with each `source` and `document` that has the entity."""
    support = side.support(["source", "document"], aliases["id"])
    ends = (
        support.select([end, "source", "document"]).rename_columns(["id", "source", "document"])
        for end in ("head_id", "tail_id")
    )
    places = pa.concat_tables(ends).group_by(["id", "source", "document"]).aggregate([])
    return aliases.join(places, "id", join_type="inner")
