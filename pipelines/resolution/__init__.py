"""Which names are one entity."""

from .resolve import count_changed_ids, resolve

__all__ = ["count_changed_ids", "resolve"]
