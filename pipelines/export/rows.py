"""The names that `sync` takes from the graph's rows."""

from ..graph.columns import concat
from ..graph.rows import Graph

__all__ = ["Graph", "concat"]
