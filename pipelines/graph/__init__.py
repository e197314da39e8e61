"""A published version as a graph: its facts, their ranks, and their IRIs and labels."""

from .frame import load_facts, load_graph

__all__ = ["load_facts", "load_graph"]
