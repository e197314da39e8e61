"""What a published version is made of, and what the knowledge base remembers with it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Remembered:
    """The settings that a knowledge base keeps until they are given again."""

    min_confidence: float
    base_iri: str
    floor: float
    #: One table of `conf.schema.Relation` fields per relation id.
    schema: dict[str, dict]
    #: The id of the model, whose copy is in `models/`, and whether it was factmill's default at the time.
    model: str | None = None
    default_model: bool = False
    #: The folder of the seed base's copy, and a digest of its triples.
    seed: str | None = None
    seed_digest: str | None = None
    overrides: list[list[str]] = field(default_factory=list)
    #: For each source, the `read` settings that were given for it.
    read: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    version: int
    #: The run that published it, with a digest of its input and its summary.
    run: int
    input_digest: str | None
    summary: dict[str, Any]
    #: The version of the `documents` table, and the folder of each derived table.
    documents: int
    folders: dict[str, str]
    remembered: Remembered
