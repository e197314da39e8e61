"""Universal Dependencies trees and entity types, from Stanza or spaCy."""

from .folder import ParserFolder, find_parser
from .tree import Parser, Tree, Word

__all__ = ["Parser", "ParserFolder", "Tree", "Word", "find_parser"]
