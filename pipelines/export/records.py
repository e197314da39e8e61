"""A graph as JSON Lines, as CSV for Neo4j's importer and as GraphML."""

from dataclasses import replace

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.conf.cells import FORMULA
from factmill.models.resolution.qualifiers import KEYS

from ..graph.columns import SPARK_TYPES, concat, json_array, json_object, public_id, typed_qualifiers
from ..graph.fields import EVIDENCE
from ..graph.ranks import with_ranks
from ..graph.rows import Graph

_MEASURES = {"weight": "long", "documents": "long", "confidence": "double", "new": "boolean"}
#: The properties of nodes and edges in Neo4j and GraphML, with their types.
_RANKS = {"degree": "long", "pagerank": "double", "component": "string"}
_NODE = dict.fromkeys(("name", "type", "aliases", "value"), "string") | _RANKS | {"currency": "string"}
_EDGE = {"relation": "string", "label": "string", **_MEASURES}
_EDGE |= dict.fromkeys(("evidence", "status", "first_seen", "last_seen", "qualifiers"), "string")
#: A fact with one period or deed also has that one's values as properties.
_EDGE |= {key: SPARK_TYPES[kind] for key, kind in KEYS.items()}
#: Neo4j's importer allows a field 4 MiB, and CSV doubles each quote in it.
_FIELD_BYTES = 2_000_000
#: XML 1.0 has no way to write these characters, so they are shown by their pictures.
_NOT_XML = {chr(code): chr(0x2400 + code) for code in range(32) if chr(code) not in "\t\n\r"}
_NOT_XML |= dict.fromkeys("\ufffe\uffff", "\ufffd")
_XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def json_lines(graph: Graph) -> DataFrame:
    records = graph.records().drop("head_type", "tail_type")
    if graph.evidence is not None:
        records = records.withColumn("evidence", json_array(_evidence_texts()))
    return records.select(json_object(F.col, records.columns, ("qualifiers", "evidence")))


def neo4j_nodes(graph: Graph) -> tuple[str, DataFrame]:
    """Return the header and the lines of the importer's file of nodes."""
    header = _typed(_NODE) | {"id": "id:ID", "labels": ":LABEL"}
    rows = _nodes(graph).withColumn("labels", concat("Entity;", _identifier("type")))
    return _csv(rows, header, ["id", *_NODE, "labels"])


def neo4j_relationships(graph: Graph) -> tuple[str, DataFrame]:
    """Return the header and the lines of the importer's file of relationships. The names are for people."""
    properties = _EDGE | {"left_out": "long"}
    header = _typed(properties)
    header |= {"head": "head:IGNORE", "tail": "tail:IGNORE", "head_id": ":START_ID", "tail_id": ":END_ID"}
    # What is only planned or denied has a type of its own, so that no query for the fact finds it.
    kind = F.upper(F.concat_ws("_", graph.doubt(), _identifier("label")))
    rows = _edges(graph, _FIELD_BYTES).withColumn("kind", kind)
    order = ["head_id", "kind", "tail_id", "head", "tail", *properties]
    return _csv(rows, header | {"kind": ":TYPE"}, order)


def graphml(graph: Graph) -> tuple[str, list[DataFrame], str]:
    """Return the text before the nodes and edges, their sections, and the text after them."""
    keys = "".join(
        f'<key id="{kind}_{name}" for="{kind}" attr.name="{name}" attr.type="{datatype}"/>\n'
        for kind, properties in (("node", {"label": "string", **_NODE}), ("edge", _EDGE))
        for name, datatype in properties.items()
    )
    header = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'{keys}<graph id="factmill" edgedefault="directed">\n'
    )
    node = concat('<node id="', _xml("id"), '">', _data("node", {"label": "string", **_NODE}), "</node>")
    edge = concat(
        '<edge source="', _xml("head_id"), '" target="', _xml("tail_id"), '">', _data("edge", _EDGE), "</edge>"
    )
    nodes = _nodes(graph).withColumn("label", F.col("name"))
    return header, [nodes.select(node), _edges(graph).select(edge)], "</graph>\n</graphml>\n"


def _nodes(graph: Graph) -> DataFrame:
    asserted = graph.facts.where(graph.doubt().isNull())
    nodes = replace(graph, entities=with_ranks(graph.entities, asserted)).nodes()
    return nodes.withColumns({"id": public_id(), "aliases": _xml_safe(F.to_json("aliases"))}).select("id", *_NODE)


def _typed(properties: dict[str, str]) -> dict[str, str]:
    return {name: f"{name}:{kind}".removesuffix(":string") for name, kind in properties.items()}


def _edges(graph: Graph, most_bytes: int | None = None) -> DataFrame:
    """Return the properties of edges. `left_out` counts the items that their lists lost to `most_bytes`."""
    evidence = F.lit(None).cast("array<string>") if graph.evidence is None else _evidence_texts()
    lists = {"evidence": evidence, "qualifiers": F.from_json("qualifiers", "array<string>")}
    edges = graph.records().withColumns(lists | {"entries": typed_qualifiers(), "status": graph.doubt()})
    edges = edges.withColumn("only", F.when(F.size("entries") == 1, F.get("entries", 0)))
    if most_bytes:
        edges = edges.withColumns({f"{name}_fit": _fitting(name, most_bytes) for name in lists})
        left_out = " + ".join(f"coalesce(array_size({name}) - {name}_fit, 0)" for name in lists)
        kept = {name: F.expr(f"slice({name}, 1, {name}_fit)") for name in lists}
        edges = edges.withColumns(kept | {"left_out": F.expr(f"nullif({left_out}, 0)")})
    texts = {name: _xml_safe(json_array(F.col(name))) for name in lists}
    values = {key: F.col("only")[key] for key in KEYS}
    return edges.withColumns(texts | values).withColumnRenamed("relation_label", "label")


def _evidence_texts() -> Column:
    return F.transform("evidence", lambda piece: json_object(piece.getField, EVIDENCE))


def _fitting(texts: str, most_bytes: int) -> Column:
    """Return how many of the first texts in an array fit in this many bytes, with a comma after each."""
    size = "so_far.bytes + octet_length(text) + 1"
    step = f"struct({size} as bytes, so_far.texts + int({size} <= {most_bytes}) as texts)"
    return F.expr(f"aggregate({texts}, struct(0L as bytes, 0 as texts), (so_far, text) -> {step}).texts")


def _xml_safe(text: Column) -> Column:
    """Return JSON that XML can hold as it is."""
    for character in "\ufffe\uffff":
        text = F.replace(text, F.lit(character), F.lit(f"\\u{ord(character):x}"))
    return text


def _identifier(column: str) -> Column:
    return F.regexp_replace(column, r"[^\p{L}\p{N}]+|\A\z", "_")


def _csv(rows: DataFrame, header: dict[str, str], order: list[str]) -> tuple[str, DataFrame]:
    def cell(name: str) -> Column:
        if header[name].endswith((":long", ":double", ":boolean")):
            return F.coalesce(F.col(name).cast("string"), F.lit(""))
        text = F.replace(F.regexp_replace(name, FORMULA, "'$0"), F.lit('"'), F.lit('""'))
        return F.coalesce(concat('"', text, '"'), F.lit(""))

    return ",".join(header[name] for name in order) + "\n", rows.select(F.concat_ws(",", *map(cell, order)))


def _data(kind: str, properties: dict[str, str]) -> Column:
    values = {name: _xml(name) if type == "string" else F.col(name).cast("string") for name, type in properties.items()}
    return F.concat_ws("", *(concat(f'<data key="{kind}_{name}">', value, "</data>") for name, value in values.items()))


def _xml(name: str) -> Column:
    column = f"`{name}`"
    for character, escape in _XML_ESCAPES.items():
        column = f"replace({column}, chr({ord(character)}), '{escape}')"
    return F.translate(F.expr(column), "".join(_NOT_XML), "".join(_NOT_XML.values()))
