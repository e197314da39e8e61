"""The file formats: which one a name asks for, whether it may be written there, and writing it."""

import os
import re
from contextlib import ExitStack
from typing import NamedTuple

from pyspark.sql import DataFrame

from factmill.conf.errors import UsageError

from ..graph.rows import Graph
from ..runtime import files
from ..runtime.cluster import delivered
from ..runtime.parts import join_parts, replace, sample, scratch_beside, write_text
from .rdf import Syntax, rdf_sections
from .records import graphml, json_lines, neo4j_nodes, neo4j_relationships

_SIGNATURE = "# Exported by factmill\n"
_RDF = re.escape(_SIGNATURE.strip().encode())
#: Each format, and what tells an earlier export in it from a file of the user's own.
_MARKS = {
    "ttl": _RDF,
    "nt": _RDF,
    "nq": _RDF,
    "jsonl": rb'\{"head":".*","head_id":".*","relation_label":',
    "parquet": rb'(?s).*"name":"relation_label".*"name":"tail_value"',
    "csv": rb":START_ID,:TYPE,:END_ID,head:IGNORE,|id:ID,name,type,aliases,value,",
    "graphml": rb'(?s).*<graph id="factmill"',
}


class Text(NamedTuple):
    header: str
    sections: list[DataFrame]
    footer: str = ""


def file_format(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    _, dot, extension = name.removesuffix(".gz").rpartition(".")
    if not dot or extension not in _MARKS or name.endswith(".parquet.gz"):
        shown = re.sub(r"(?<=/)[^/]*:.*@|[?].*", "", files.shown(path))  # A mistyped URL may hold credentials.
        raise UsageError(
            f"Cannot tell a format from the name {shown}. End it in .{', .'.join(_MARKS)} "
            "(all but .parquet may add .gz), or give the http(s) URL of a SPARQL store."
        )
    return extension


def output_paths(path: str) -> list[str]:
    """Return the files of an export to `path`: Neo4j takes its nodes from a file of their own."""
    return [re.sub(r"(?i)\.csv(\.gz)?$", r".nodes\g<0>", path), path] if file_format(path) == "csv" else [path]


def check_file(spark: files.Spark, path: str) -> None:
    """Refuse a path that cannot be written, or that holds anything but an earlier export."""
    format = file_format(path)
    if local := files.local_path(path):
        folder = next(parent for parent in local.parents if os.path.exists(parent))  # noqa: PTH110 (never raises)
        if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
            raise UsageError(f"Cannot write {local}: {folder} is not a folder that you may write to. Give another.")
    elif spark is None:
        return
    for output in output_paths(path):
        if files.exists(spark, output):
            found = sample(spark, output, from_end=format == "parquet")
            if found is None or (found and not re.match(_MARKS[format], found)):
                raise UsageError(
                    f"{files.shown(output)} is there already, and is not a file that factmill exported. "
                    "Give another name, or remove it."
                )


def write_file(graph: Graph, path: str, named_graph: str, parts_beside: str) -> None:
    """Write `graph` to `path`. The executors leave their parts next to `parts_beside`."""
    spark, format, compress = graph.facts.sparkSession, file_format(path), path.lower().endswith(".gz")
    with ExitStack() as stack:
        drafts = {output: stack.enter_context(scratch_beside(spark, path)) for output in output_paths(path)}
        if format == "parquet":
            with scratch_beside(spark, parts_beside) as folder:
                table = graph.table().repartition(1).sortWithinPartitions(*graph.key)
                with delivered(table, folder) as rows:
                    rows.write.option("maxRecordsPerFile", 0).parquet(folder, compression="snappy")
                join_parts(spark, folder, drafts[path])
        else:
            for draft, text in zip(drafts.values(), _texts(graph, format, named_graph), strict=True):
                with scratch_beside(spark, parts_beside) as folder:
                    write_text(text.sections, folder, compress=compress)
                    join_parts(spark, folder, draft, text.header, text.footer, compress=compress)
        for output, draft in drafts.items():
            replace(spark, draft, output)


def _texts(graph: Graph, format: str, named_graph: str) -> list[Text]:
    match format:
        case "jsonl":
            return [Text("", [json_lines(graph)])]
        case "csv":
            return [Text(header, [lines]) for header, lines in (neo4j_nodes(graph), neo4j_relationships(graph))]
        case "graphml":
            return [Text(*graphml(graph))]
    syntax = Syntax(graph.base_iri, turtle=format == "ttl", graph=named_graph if format == "nq" else None)
    return [Text(_SIGNATURE + syntax.header(), rdf_sections(graph, syntax))]
