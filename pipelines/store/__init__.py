"""A knowledge base on disk."""

from .version import Version, open_version

__all__ = ["Version", "open_version"]
