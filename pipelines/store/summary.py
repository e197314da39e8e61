"""What a run did, for people and programs. Nothing reads it to decide."""

from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(frozen=True)
class Report:
    """What came of the overrides and of the seed base. A count is None where there are none."""

    overrides_applied: int | None = None
    #: A sentence, after its line, for each row that matched nothing or made something new.
    override_problems: list[str] = field(default_factory=list)
    linked: int | None = None
    #: Why no entity is linked.
    seed_problem: str | None = None

    @classmethod
    def of(cls, summary: dict[str, Any]) -> "Report":
        """Return the report in a version's summary."""
        return cls(**{part.name: summary[part.name] for part in fields(cls) if part.name in summary})


@dataclass(frozen=True)
class Summary:
    """`docs/scheduling.md` explains each field."""

    kb: str = ""
    run: int = 0
    version: int = 0
    published: bool = False
    # The documents in the input, by how they compare with the last version.
    read: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    metadata_changed: int = 0
    duplicates: int = 0
    # The documents of this run's sources that were not in the input.
    removed: int = 0
    missing: int = 0
    held: int = 0
    # The input that gave no evidence, and the run under whose number it is listed.
    skipped: int = 0
    rejected: int = 0
    unreadable: int = 0
    failed: int = 0
    listed_in: int | None = None
    #: The columns in which the records' texts were found.
    text_columns: list[str] = field(default_factory=list)
    #: The fields of loaded records that were not stored.
    left_out: list[str] = field(default_factory=list)
    #: The texts that the model read.
    extracted: int = 0
    # The graph.
    documents: int = 0
    entities: int = 0
    facts: int = 0
    changed_ids: int = 0
    # The fields of `Report`.
    overrides_applied: int | None = None
    override_problems: list[str] = field(default_factory=list)
    linked: int | None = None
    seed_problem: str | None = None
    # Against the version before, as `diff` counts them. None where they were not counted.
    facts_added: int | None = None
    facts_removed: int | None = None
    facts_changed: int | None = None
    #: What this release does otherwise than the last version's did: "format", "extractor" and "names".
    upgraded: list[str] = field(default_factory=list)
    newer_model: bool = False
    seconds: float = 0
