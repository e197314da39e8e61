"""Which names are one entity."""

from .linking import index_seed
from .resolve import count_changed_ids, resolve

__all__ = ["count_changed_ids", "index_seed", "resolve"]
