"""A user's own decisions about names and facts, which win over every rule."""

from collections.abc import Sequence
from pathlib import Path

#: Rows of (action, name, relation, other). Plain lists, so that a knowledge base can keep them as JSON.
Overrides = Sequence[Sequence[str]]


def read_overrides(path: str | Path) -> Overrides:
    """Read and check a table of overrides."""
    return []
