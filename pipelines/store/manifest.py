"""What a published version is made of, and what the knowledge base remembers with it.

The default of each field that format 2 added is what a format 1 manifest, which lacks it, means.
"""

from dataclasses import dataclass, field
from typing import Any

#: For each folder, the size of each of its files.
Inventory = dict[str, dict[str, int]]
#: The column of a layer that names a row. It is negative in a tombstone, and null in format 1.
ROW_ID = "row_id"


@dataclass(frozen=True)
class Layer:
    """A folder of Parquet files that holds a part of a table, as `layers.py` describes."""

    folder: str
    #: The last run whose changes it has.
    run: int = 0
    rows: int = 0
    tombstones: int = 0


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
    #: For each source, the `read` settings that were given for it, and the columns that `load` takes as qualifiers.
    read: dict[str, dict[str, Any]] = field(default_factory=dict)
    qualifier_columns: dict[str, list[str]] = field(default_factory=dict)
    #: Whether `min_confidence` is the user's, which no model's threshold replaces.
    threshold_given: bool = False
    #: The versions of the code that reads a text (`Architecture.rules`) and of the code that resolves names.
    extractor_rules: int = 1
    name_rules: int = 1


@dataclass(frozen=True)
class Manifest:
    version: int
    #: The run that published it, with a digest of its input and its summary.
    run: int
    input_digest: str | None
    summary: dict[str, Any]
    #: The version of the `documents` table, and the layers of each derived table, oldest first.
    documents: int
    layers: dict[str, list[Layer]]
    remembered: Remembered
    format: int = 1
    files: Inventory = field(default_factory=dict)
    #: The version that the `evidence` table had reached.
    evidence: int = 0
    #: The number of documents of each source, and the number of all on which the model failed.
    sources: dict[str, int] = field(default_factory=dict)
    failed: int = 0
    #: A digest of the software that resolved the names, and the families of the entities that the overrides name.
    software: str | None = None
    named: list[str] = field(default_factory=list)
    #: How many times `reclaim` has put the same rows into other files.
    revision: int = 0

    @property
    def folders(self) -> list[str]:
        """The folders of the derived tables."""
        return [layer.folder for layers in self.layers.values() for layer in layers]
