"""One reader per file format, shared by Spark's workers and by `predict`."""

from .documents import read_inputs
from .formats.tables import read_table
from .inputs import InputFile, check_inputs
from .rows import Row

__all__ = ["InputFile", "Row", "check_inputs", "read_inputs", "read_table"]
