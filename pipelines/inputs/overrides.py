"""A user's own decisions about names and facts, which win over every rule."""

from collections.abc import Sequence
from pathlib import Path

from factmill.conf.errors import UsageError
from factmill.conf.text import read_text
from factmill.models.resolution.pins import Pins
from factmill.udfs.readers.formats.tables import read_records

#: Rows of (action, name, relation, other). Plain lists, so that a knowledge base can keep them as JSON.
Overrides = Sequence[Sequence[str]]
#: Each column, and what else it may be called.
_COLUMNS = (("action",), ("name", "head"), ("relation",), ("other", "tail"))
_ACTIONS = ("same", "different", "drop")
_NO_HEADER = "the columns have no names that fit; name them action, name, relation and other in a first line"


def read_overrides(path: str | Path) -> Overrides:
    """Read and check a table with the columns action, name and other, and relation if it drops facts."""
    found: dict[str, list[str]] = {}
    for position, fields, problem in read_records(path, [name for names in _COLUMNS for name in names]):
        row = [str(next((fields[name] for name in names if fields.get(name)), "")).strip() for names in _COLUMNS]
        row[0] = row[0].lower()
        if not problem and "action" not in fields:
            problem = _NO_HEADER
        if problem := problem or _problem(*row):
            raise UsageError(f"{path}, {position}: {problem}.")
        if any(row):
            found[position] = row
    if not found and read_text(Path(path)).lstrip('" ').lower().startswith(_ACTIONS):
        raise UsageError(f"{path}: {_NO_HEADER}.")
    rows = list(found.values())
    pins = Pins(rows)
    for position, (action, name, _, other) in found.items():
        if action == "different" and pins.same(name, other):
            raise UsageError(
                f"{path}, {position}: {name!r} and {other!r} differ here, but other rows make them the same. Keep one."
            )
    return rows


def _problem(action: str, name: str, relation: str, other: str) -> str:
    if not (action or name or relation or other):
        return ""
    if action not in _ACTIONS:
        return f"the action is {action!r}; give same, different or drop"
    if not (name and other):
        return f"{action} needs both a name and an other"
    return "drop needs a relation" if action == "drop" and not relation else ""
