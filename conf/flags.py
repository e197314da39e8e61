"""The settings that commands have a flag for, as the keywords of the commands' functions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypedDict

from .settings import Settings, load_settings


class ReadFlags(TypedDict, total=False):
    text_column: str
    id_column: str
    title_column: str
    date_column: str
    url_column: str
    keep_columns: str | list[str]


class GraphFlags(TypedDict, total=False):
    min_confidence: float
    base_iri: str


class ExtractFlags(ReadFlags, GraphFlags):
    pass


_SECTIONS = dict.fromkeys(ReadFlags.__annotations__, "read") | dict.fromkeys(GraphFlags.__annotations__, "graph")


def with_flags(settings: Settings | None, flags: Mapping[str, Any]) -> Settings:
    """Return the settings, or the defaults, with these flags laid over them. A flag that is None is not given."""
    if unknown := flags.keys() - _SECTIONS.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    given = {name: value for name, value in flags.items() if value is not None}
    given |= {name: ",".join(value) for name, value in given.items() if isinstance(value, list | tuple)}
    checked = load_settings(f"{_SECTIONS[name]}.{name}={value}" for name, value in given.items())
    if settings is None:
        return checked
    for name in given:
        section = _SECTIONS[name]
        value = getattr(getattr(checked, section), name)
        settings = replace(settings, **{section: replace(getattr(settings, section), **{name: value})})
    return replace(settings, given=settings.given | checked.given)
