"""The tables' schemas for pyarrow, where Spark's own parser would need a JVM."""

from functools import cache

import pyarrow as pa

_TYPES = {"string": pa.string(), "int": pa.int32(), "long": pa.int64(), "double": pa.float64(), "boolean": pa.bool_()}


@cache
def arrow_schema(schema: str) -> pa.Schema:
    """Return one of the schemas in `pipelines.tables`."""
    return pa.schema((name, _arrow_type(kind)) for name, kind in map(str.split, schema.split(", ")))


def _arrow_type(kind: str) -> pa.DataType:
    if kind.startswith("array<"):
        return pa.list_(pa.field("element", _arrow_type(kind.removeprefix("array<").removesuffix(">"))))
    return _TYPES[kind]
