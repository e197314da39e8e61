"""The records inside a JSON value: an API's reply, objects keyed by id, or a table stored by column."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ..columns import find_column, folded, is_sure
from ..fields import DEPTH, Fields, Text, as_text, find_text, value_at
from ..rows import ReadError, Record
from .tables import json_record

#: The usual names of a reply's documents; of what hangs on a document; and of a document's own parts.
_RESULTS = frozenset(
    "data items results result articles documents docs hits records posts entries rows pages news stories".split()
)
_EXTRAS = frozenset(
    "comments replies attachments images media tags labels links categories authors references entities annotations "
    "reviews answers related".split()
)
_FAULTS = frozenset({"errors", "warnings"})
_PARTS = frozenset({"paragraphs", "sentences", "bodytext"})
_Collection = list[Any] | Fields


def inner_records(records: Iterable[Record], given: str, depth: int = 0) -> Iterator[Record]:
    """Replace each record that only holds documents by those. `given` is the user's name for the text."""
    for record in records:
        fields = record.fields
        if "message" in fields and _is_reply(fields, given):
            if not any(isinstance(fields[name], list | dict) for name in _RESULTS & fields.keys()):
                yield Record(record.position, {}, f"a reply with no documents, which says {fields['message']!r:.80}")
                continue
            fields = {name: value for name, value in fields.items() if name not in ("message", "id")}
            record = record._replace(fields=fields)
        is_flat = not any(isinstance(value, dict | list) for value in fields.values())
        is_plain = depth == DEPTH or (is_flat and _own_text(fields, given))
        if is_plain or (inner := _inner(fields, given)) is None:
            yield record
        else:
            items = (json_record(f"{record.position}, item {at}", item) for at, item in enumerate(inner, 1))
            yield from inner_records(items, given, depth + 1)


def _inner(fields: Fields, given: str) -> Iterable[Any] | None:
    if (rows := _by_column(fields, given)) is not None:
        return rows
    if "." in given and (items := _along(fields, given.split("."))) is not None:
        return items
    if _is_bulk_action(fields):
        return []
    own = _own_text(fields, given)
    text = as_text(own.value) if own else None
    if own and len(own.holders) == 1 and _is_document(fields, own, given):
        return None
    if _is_keyed(fields, given):
        return _items(fields, given)
    found = [*_collections(fields, given, 1)]
    main = [(name, held) for name, held in found if name not in _EXTRAS]
    if own and text and not isinstance(own.value, list):
        main = [(name, held) for name, held in main if _outweighs(name, held, fields, text, given)]
    else:
        main = main or [(name, held) for name, held in found if not text]
    return (item for _, held in main for item in _items(held, given)) if main else None


def _own_text(fields: Any, given: str) -> Text | None:
    try:
        return find_text(fields, given) if isinstance(fields, dict) else None
    except ReadError:  # It has text, and the choice between two columns is asked for when the record is read.
        return Text("", "", ())


def _has(fields: Fields, role: str) -> bool:
    try:
        return find_column(tuple(fields), role) is not None
    except ReadError:
        return True


def _is_document(fields: Fields, own: Text, given: str) -> bool:
    """Return whether a record's own text settles that it is one document, whatever else it holds."""
    if isinstance(own.value, list) and any(isinstance(item, dict) for item in own.value):
        return _are_paragraphs(fields, own.name, own.value)
    return bool(given) or is_sure(own.name)


def _are_paragraphs(fields: Fields, name: str, items: list[Any]) -> bool:
    """Paragraphs have no id or title, and what holds them has."""
    are_named = any(_has(item, "id") or _has(item, "title") for item in items[:3] if isinstance(item, dict))
    is_named = _has(fields, "id") or _has(fields, "title")
    return is_named and (folded(name) in _PARTS or not (are_named or folded(name) in _RESULTS))


def _is_reply(fields: Fields, given: str) -> bool:
    """Return whether a record's `message` is an API's word on a request, and no document."""
    own = _own_text({name: value for name, value in fields.items() if not isinstance(value, dict | list)}, given)
    if not own or own.name != "message":
        return False
    results = [fields[name] for name in _RESULTS & fields.keys()]
    if any(isinstance(value, list) and value and _own_text(value[0], given) for value in results):
        return True
    status = str(fields.get("status", fields.get("code")))
    has_failed = fields.get("success") is False or bool(re.fullmatch(r"[45]\d\d|error|fail(ed|ure)?", status))
    is_brief = len(str(own.value).split()) < 4
    return not _has(fields, "id") and (has_failed or (bool(results) and (is_brief or not any(results))))


def _is_bulk_action(fields: Fields) -> bool:
    """Elasticsearch's bulk format has such a line before each document."""
    action = fields.get("index", fields.get("create"))
    return len(fields) == 1 and isinstance(action, dict) and all(name.startswith("_") for name in action)


def _outweighs(name: str, held: _Collection, fields: Fields, text: str, given: str) -> bool:
    """Return whether a record's own `text` is a note about the documents that it holds."""
    if name in _RESULTS and not _has(fields, "id") and (held or len(text) < 80):
        return True
    texts = (_own_text(item, given) for item in islice(_items(held, given), 100))
    return sum(len(as_text(found.value) or "") for found in texts if found) > len(text)


def _collections(fields: Fields, given: str, depth: int) -> Iterator[tuple[str, _Collection]]:
    """Yield the lists and keyed objects of documents, with their names."""
    for key, value in fields.items():
        if not isinstance(value, list | dict) or (name := folded(key)) in _FAULTS:
            continue
        if isinstance(value, list):
            if any(_holds_text(item, given, depth) for item in value[:5]) or (name in _RESULTS and _are_results(value)):
                yield name, value
        elif _is_keyed(value, given) and (name in _RESULTS or not _has(fields, "id")):
            yield name, value
        elif depth < DEPTH and not any(is_sure(inner) and isinstance(value[inner], str) for inner in value):
            for inner, held in _collections(value, given, depth + 1):
                yield name if name in _EXTRAS else inner, held


def _are_results(items: list[Any]) -> bool:
    """Return whether a list is empty, or of bare texts."""
    return all(isinstance(item, str) and item.count(" ") > 2 for item in items[:5])


def _holds_text(item: Any, given: str, depth: int) -> bool:
    if _own_text(item, given):
        return True
    return isinstance(item, dict) and depth < DEPTH and any(held for _, held in _collections(item, given, depth + 1))


def _is_keyed(fields: Fields, given: str) -> bool:
    """Return whether an object's keys are the ids of documents."""
    first = dict(islice(fields.items(), 5))
    are_numbered = bool(first) and all(any(map(str.isdigit, key)) for key in first)
    if all(isinstance(value, str) for value in fields.values()):
        return are_numbered and not given and all(" " in value for value in first.values())
    if _has(fields, "id") or _has(fields, "title") or _own_text(dict.fromkeys(fields), given):
        return False
    objects = islice((value for value in fields.values() if isinstance(value, dict)), 5)
    names = [found.name for value in objects if (found := _own_text(value, given))]
    if are_numbered or len(names) < 2:
        return are_numbered and bool(names)
    return len(set(names)) == 1 or all(map(is_sure, names))


def _items(held: _Collection, given: str) -> Iterator[Any]:
    """Yield a collection's documents. Those in an object have their keys for ids."""
    if isinstance(held, list):
        yield from ({"text": item} if isinstance(item, str) and not given else item for item in held)
        return
    # Keys that count from 0 are a table's row numbers, which other files have too and which shift.
    are_ids = any(key != str(at) for at, key in enumerate(held))
    for key, value in held.items():
        is_numbered = any(map(str.isdigit, key))
        item = {"text": value} if isinstance(value, str) and is_numbered else value
        if isinstance(item, dict) and (is_numbered or _own_text(item, given)):
            yield {"id": key} | item if are_ids and not _has(item, "id") else item


def _by_column(fields: Fields, given: str) -> Iterable[Any] | None:
    """Return the rows of a table as pandas writes it by default or with `orient="split"`, or of equal lists."""
    names, rows = fields.get("columns"), fields.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return (dict(zip(map(str, names), row, strict=False)) for row in rows)
    first = next(iter(fields.values()), None)
    if not isinstance(first, dict | list) or not _own_text(dict.fromkeys(fields), given):
        return None
    if not all(type(column) is type(first) and len(column) == len(first) for column in fields.values()):
        return None
    if isinstance(first, list):
        is_table = len(fields) > 1 and not any(isinstance(column[0], dict) for column in fields.values() if column)
        rows = zip(*fields.values(), strict=True)
        return (dict(zip(fields, row, strict=True)) for row in rows) if is_table else None
    is_one_record = _own_text(dict.fromkeys(islice(first, 50)), given) or "rendered" in first
    if is_one_record or any(column.keys() != first.keys() for column in fields.values()):
        return None
    return _items({key: {name: column[key] for name, column in fields.items()} for key in first}, given)


def _along(fields: Fields, steps: list[str]) -> Iterable[Any] | None:
    """Return a record for each item of a list that a dotted path goes through, in which that path still holds."""
    holder = fields
    for at, step in enumerate(steps[:-1], 1):
        value = value_at(holder, step) if step else None
        if isinstance(value, list) and not steps[at].isdecimal() and not _are_paragraphs(holder, step, value):
            return (_nested(steps[:at], item) for item in value)
        if not isinstance(value, dict):
            break
        holder = value
    return None


def _nested(steps: list[str], value: Any) -> Any:
    return {steps[0]: _nested(steps[1:], value)} if steps else value
