"""The qualifiers of a loaded record, the same whichever format held them."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from math import isfinite
from typing import Any

from factmill.models.records import Qualifiers


def read_qualifiers(fields: Mapping[str, Any], columns: Sequence[str]) -> Qualifiers:
    """Return a record's `qualifiers`, and the values of these `columns`. Raise ValueError if it has no such object."""
    given = _as_mapping(fields.get("qualifiers")) | {name: fields[name] for name in columns if _has(fields.get(name))}
    qualifiers = {str(name): _plain(value) for name, value in given.items() if _has(value)}
    if isinstance(former := qualifiers.get("former"), str):  # A CSV cell has no other way to say it.
        qualifiers["former"] = {"true": True, "false": False}.get(former.lower(), former)
    return qualifiers


def _as_mapping(value: Any) -> dict:
    """Return an object, which a CSV cell holds as JSON, and Arrow's map as a list of pairs."""
    if not _has(value):
        return {}
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        parsed = value
    if parsed is None:
        return {}
    if isinstance(parsed, dict) or (isinstance(parsed, list) and all(isinstance(pair, tuple) for pair in parsed)):
        return dict(parsed)
    raise ValueError(f'the qualifiers are {value!r:.60}; give an object, such as {{"start": "2009"}}')


def _has(value: Any) -> bool:
    if isinstance(value, float | Decimal):
        return isfinite(value)
    return bool(value.strip()) if isinstance(value, str) else value is not None


def _plain(value: Any) -> str | float | bool:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("+00:00").removesuffix("T00:00:00")
    return value if isinstance(value, int) else json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
