"""Typed settings: the defaults, overlaid by a file and by single assignments."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from .errors import UsageError
from .text import read_text


@dataclass(frozen=True)
class ReadSettings:
    text_column: str
    id_column: str
    title_column: str
    date_column: str
    url_column: str
    keep_columns: str
    date_order: str
    max_document_mb: int
    max_record_mb: int
    max_archive_mb: int
    english_only: bool


@dataclass(frozen=True)
class ModelSettings:
    floor: float
    gpu_batch_tokens: int


@dataclass(frozen=True)
class GraphSettings:
    min_confidence: float
    base_iri: str


@dataclass(frozen=True)
class StoreSettings:
    slice_mb: float
    lease_seconds: int


@dataclass(frozen=True)
class SyncSettings:
    batch_triples: int
    retries: int
    timeout_seconds: int


@dataclass(frozen=True)
class BagsSettings:
    size: int
    sentences_per_pair: int
    na_ratio: float
    test_share: float
    max_bags: int
    max_passages: int


@dataclass(frozen=True)
class ClassifierSettings:
    encoder: str
    pooling: str
    simplify: bool
    types: bool
    parser: str
    vectors: str
    #: A model folder of format 1 does not name it.
    denoise: str = "none"


@dataclass(frozen=True)
class Seq2seqSettings:
    decoder: str
    shared: bool
    layers: int
    width: int
    beams: int


@dataclass(frozen=True)
class TeachSettings:
    finder: str
    judge: str
    parallel: int
    retries: int
    timeout_seconds: int


@dataclass(frozen=True)
class Settings:
    read: ReadSettings
    model: ModelSettings
    graph: GraphSettings
    store: StoreSettings
    sync: SyncSettings
    seq2seq: Seq2seqSettings
    bags: BagsSettings
    classifier: ClassifierSettings
    teach: TeachSettings
    #: The dotted names that the user gave, which win over what a knowledge base remembers. A setting that differs from
    #: its default is among them however it was set, such as by `dataclasses.replace`.
    given: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        changed = {name for name, default in _defaults().items() if attrgetter(name)(self) != _checked(name, default)}
        object.__setattr__(self, "given", self.given | changed)


_SECTIONS: dict[str, Any] = {field.name: field.type for field in fields(Settings) if field.name != "given"}
_TYPES = {f"{name}.{field.name}": field.type for name, section in _SECTIONS.items() for field in fields(section)}
_PROBABILITIES = {"bags.test_share", "model.floor", "graph.min_confidence"}
_KINDS = {str: "text", bool: "true or false", int: "a whole number above 0", float: "a number above 0"}


def load_settings(assignments: Iterable[str] = (), file: str | Path | None = None) -> Settings:
    """Return the defaults, overlaid by a TOML `file` and then by `section.key=value` assignments."""
    given = _read(Path(file)) if file else {}
    given |= dict(map(_assignment, assignments))
    values = _defaults() | given
    checked = {name: _checked(name, value) for name, value in values.items()}
    sections = {
        name: section(**{field.name: checked[f"{name}.{field.name}"] for field in fields(section)})
        for name, section in _SECTIONS.items()
    }
    return Settings(**sections, given=frozenset(given))


@cache
def _defaults() -> dict[str, Any]:
    return _read(Path(__file__).with_name("defaults.toml"))


def _read(path: Path) -> dict[str, Any]:
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    flat: dict[str, Any] = {}
    for name, table in tables.items():
        flat |= {f"{name}.{key}": value for key, value in table.items()} if isinstance(table, dict) else {name: table}
    return flat


def _assignment(text: str) -> tuple[str, Any]:
    name, _, value = map(str.strip, text.partition("="))
    if _TYPES.get(name) is str:
        return name, value
    try:
        number = f"0{value}" if value.startswith(".") else value  # TOML has no .5
        return name, tomllib.loads(f"value = {number}")["value"]
    except tomllib.TOMLDecodeError:
        return name, value


def _checked(name: str, value: Any) -> Any:
    if name not in _TYPES:
        near = get_close_matches(name, _TYPES, n=1)
        fix = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(_TYPES)}."
        raise UsageError(f"Unknown setting {name}. {fix}")
    kind: Any = _TYPES[name]
    if kind is float and type(value) is int:
        value = float(value)
    if name in _PROBABILITIES:
        if type(value) is not float or not 0 <= value <= 1:
            raise UsageError(f"{name} is {value!r}; give a number from 0 to 1.")
    elif name == "read.date_order":
        if value not in ("", "dmy", "mdy"):
            raise UsageError(f"{name} is {value!r}; give dmy (day first) or mdy (month first).")
    elif name.endswith(".retries"):
        if type(value) is not int or value < 0:
            raise UsageError(f"{name} is {value!r}; give a whole number from 0.")
    elif type(value) is not kind or (kind in (int, float) and not value > 0):
        raise UsageError(f"{name} is {value!r}; give {_KINDS[kind]}.")
    return value
