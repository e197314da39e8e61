"""A published version of a knowledge base as a file, or as a named graph in a SPARQL store."""

from .target import ExportSummary, check_target, export

__all__ = ["ExportSummary", "check_target", "export"]
