"""The values in a record, however deep they lie and whichever way a tool wrapped them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from factmill.conf.text import to_text

from .columns import find_column, is_sure
from .rows import ReadError

Fields = dict[str, Any]
#: What `value_at` returns for a path that leads nowhere.
ABSENT: Any = object()
#: Objects are searched down to this depth.
DEPTH = 4
#: The key under which WordPress, MongoDB, Blogger, Drupal and converters from XML put a plain value.
_WRAPPERS = ("rendered", "$oid", "$date", "$numberLong", "$numberInt", "$uuid", "$t", "#text", "value")


class Text(NamedTuple):
    """Where a record's text is."""

    name: str
    value: Any
    #: The objects around it, from the record itself inwards.
    holders: tuple[Fields, ...]


def unwrapped(value: Any) -> Any:
    """Return the value in an object such as `{"$oid": ...}`, or else the value itself."""
    while isinstance(value, dict) and len(value) < 6 and (key := next(filter(value.__contains__, _WRAPPERS), None)):
        if key == "value" and not isinstance(value[key], str):
            break
        value = value[key]
    return value


def value_at(fields: Any, path: str, role: str = "text") -> Any:
    """Return the value of a column, or at a dotted path. A step into a list is a number, or goes to each item."""
    return _follow(fields, path, role, ())[0]


def _follow(value: Any, path: str, role: str, holders: tuple[Fields, ...]) -> tuple[Any, tuple[Fields, ...]]:
    step, _, rest = path.partition(".")
    if isinstance(value, list):
        if not step.isdecimal():
            found = [each for item in value if (each := value_at(item, path, role)) is not ABSENT]
            return found or ABSENT, holders
        value = value[int(step)] if int(step) < len(value) else ABSENT
    elif isinstance(value, dict):
        holders, names = (*holders, value), tuple(value)
        if (name := find_column(names, role, path)) is not None:
            return value[name], holders
        name = find_column(names, role, step) if rest and step else None
        value = ABSENT if name is None else value[name]
    else:
        return None if value is None else ABSENT, holders
    return _follow(value, rest, role, holders) if rest else (value, holders)


def find_text(fields: Fields, given: str) -> Text | None:
    """Return the text at the path `given`, or under a sure name; or else the longest with a usual name at any depth."""
    if given:
        value, holders = _follow(fields, given, "text", ())
        return None if value is ABSENT else Text(given, unwrapped(value), holders)
    if "_source" in fields and "highlight" in fields:  # Elasticsearch's excerpts have the names of the whole texts.
        fields = fields | {"highlight": None}
    texts = [*_texts((fields,))]
    if len(texts) < 2:
        return texts[0] if texts else None
    depth = len(texts[0].holders)
    if depth > 1 and sum(is_sure(text.name) and len(text.holders) == depth for text in texts) > 1:
        raise ReadError("the text could be in several of the record's objects; give its path to --text-column")
    return max(texts, key=lambda text: len(as_text(text.value) or ""))


def _texts(holders: tuple[Fields, ...]) -> Iterator[Text]:
    fields = holders[-1]
    objects = [name for name, value in fields.items() if isinstance(value, dict) and unwrapped(value) is value]
    name = find_column(tuple(name for name in fields if name not in objects) if objects else tuple(fields), "text")
    if name is not None:
        yield Text(name, unwrapped(fields[name]), holders)
        if is_sure(name):
            return
    for inner in objects if len(holders) < DEPTH else ():
        try:
            yield from _texts((*holders, fields[inner]))
        except ReadError:
            if name is None:  # Otherwise an unclear side object would cost the record its own text.
                raise


def as_text(value: Any) -> str | None:
    """Return a text, or a list of paragraphs or of words as one text. Return None for anything else."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bytes):
        return to_text(value)
    if not isinstance(value, list):
        return None
    parts = [_paragraph(item) for item in value]
    texts = [part for part in parts if part]
    if _are_runs(value):
        return "".join(texts)
    if not texts and None in parts:
        return None
    return ("\n\n" if any(" " in text for text in texts) else " ").join(texts)


def _are_runs(items: list[Any]) -> bool:
    """Return whether these are the stretches of one paragraph, as editors of rich text store them."""
    return any(isinstance(item, dict) and item.get("type") == "text" and "marks" in item for item in items)


def _paragraph(item: Any) -> str | None:
    if not isinstance(item := unwrapped(item), dict):
        return as_text(item)
    found = find_text(item, "")
    return as_text(found.value) if found else None


def as_label(value: Any) -> str:
    """Return an id or a title, spelled the same whichever type a table gave it."""
    value = unwrapped(value)
    if isinstance(value, list) and len(value) == 1:  # Solr puts any field in a list.
        value = value[0]
    if value is None or value is ABSENT or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value).strip()
