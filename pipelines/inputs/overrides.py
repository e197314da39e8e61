"""A user's own decisions about names and facts, which win over every rule."""

from pathlib import Path

from factmill.conf.cells import unguarded
from factmill.conf.errors import UsageError
from factmill.conf.text import read_text
from factmill.models.resolution.overrides import Override
from factmill.models.resolution.pins import Pins
from factmill.udfs.readers.formats.tables import read_records

#: Each column, and what else it may be called.
_COLUMNS = (("action",), ("name", "head"), ("relation",), ("other", "tail"), ("document",), ("to", "new_relation"))
_ACTIONS = ("same", "different", "drop", "add", "replace")
_NO_HEADER = "the columns have no names that fit; name them action, name, relation and other in a first line"


def read_overrides(path: str | Path) -> list[Override]:
    """Read and check a table with the columns action, name and other, and relation, document and to where needed."""
    rows = []
    for position, fields, problem in read_records(path, [name for names in _COLUMNS for name in names]):
        cells = [
            str(next((fields[name] for name in names if fields.get(name) not in (None, "")), "")) for names in _COLUMNS
        ]
        action, *rest = (unguarded(cell.strip()) for cell in cells)
        row = Override._make([action.lower(), *rest, position])
        if not problem and "action" not in fields:
            problem = _NO_HEADER
        if not problem and not any(row[:-1]):
            continue
        if problem := problem or _problem(row):
            raise UsageError(f"{path}, {position}: {problem}.")
        rows.append(row)
    if not rows and read_text(Path(path)).lstrip('" ').lower().startswith(_ACTIONS):
        raise UsageError(f"{path}: {_NO_HEADER}.")
    pins = Pins(rows)
    for row in rows:
        if row.action == "different" and pins.same(row.name, row.other):
            raise UsageError(
                f"{path}, {row.position}: {row.name!r} and {row.other!r} differ here, but other rows make them the "
                "same. Keep one."
            )
    return rows


def _problem(row: Override) -> str:
    if row.action not in _ACTIONS:
        return f"the action is {row.action!r}; give same, different, drop, add or replace"
    if not (row.name and row.other):
        return f"{row.action} needs both a name and an other"
    if row.action in ("drop", "add", "replace") and not row.relation:
        return f"{row.action} needs a relation"
    if row.action == "replace" and not row.to:
        return "replace needs the new relation, in a column called to"
    if row.document and row.action not in ("drop", "replace"):
        return f"{row.action} holds in every document; leave its document empty"
    return ""
