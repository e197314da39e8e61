"""A graph as JSON Lines, as a table, as CSV for Neo4j's importer and as GraphML."""

from dataclasses import replace

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ..graph.ranks import with_ranks
from .rows import Graph, concat, public_id

_MEASURES = {"weight": "long", "documents": "long", "confidence": "double", "new": "boolean"}
#: The properties of nodes and edges in Neo4j and GraphML, with their types.
_RANKS = {"degree": "long", "pagerank": "double", "component": "string"}
_NODE = dict.fromkeys(("name", "type", "aliases", "value"), "string") | _RANKS
_EDGE = {"relation": "string", "label": "string", **_MEASURES, "evidence": "string"}
#: What a spreadsheet would run as a formula, even after apostrophes: that keeps the added one reversible.
_FORMULA = r"\A(?![-+][0-9]+([.][0-9]+)?\z)'*\s*[-+=@]"
#: XML 1.0 has no way to write these characters, so they are shown by their pictures.
_NOT_XML = {chr(code): chr(0x2400 + code) for code in range(32) if chr(code) not in "\t\n\r"}
_NOT_XML |= dict.fromkeys("\ufffe\uffff", "\ufffd")
_XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def fact_table(graph: Graph) -> DataFrame:
    """Return one row per fact, with its names, types and value."""
    return graph.edges(with_evidence=True).select(
        F.col("head_name").alias("head"),
        public_id("head_").alias("head_id"),
        "head_type",
        "relation",
        "relation_label",
        F.col("tail_name").alias("tail"),
        public_id("tail_").alias("tail_id"),
        "tail_type",
        "tail_value",
        *_MEASURES,
        *(["evidence"] if graph.evidence is not None else []),
    )


def json_lines(graph: Graph) -> DataFrame:
    records = fact_table(graph).drop("head_type", "tail_type", "tail_value")
    return records.select(F.to_json(F.struct("*"), {"ignoreNullFields": "true"}))


def neo4j_nodes(graph: Graph) -> tuple[str, DataFrame]:
    """Return the header and the lines of the importer's file of nodes."""
    header = _typed(_NODE) | {"id": "id:ID", "labels": ":LABEL"}
    rows = _nodes(graph).withColumn("labels", concat("Entity;", _identifier("type")))
    return _csv(rows, header, ["id", *_NODE, "labels"])


def neo4j_relationships(graph: Graph) -> tuple[str, DataFrame]:
    """Return the header and the lines of the importer's file of relationships. The names are for people."""
    header = _typed(_EDGE)
    header |= {"head": "head:IGNORE", "tail": "tail:IGNORE", "head_id": ":START_ID", "tail_id": ":END_ID"}
    rows = _edges(graph).withColumn("kind", F.upper(_identifier("label")))
    order = ["head_id", "kind", "tail_id", "head", "tail", *_EDGE]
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
    nodes = replace(graph, entities=with_ranks(graph.entities, graph.facts)).nodes()
    return nodes.withColumns({"id": public_id(), "aliases": _json("aliases")}).select("id", *_NODE)


def _typed(properties: dict[str, str]) -> dict[str, str]:
    return {name: f"{name}:{kind}".removesuffix(":string") for name, kind in properties.items()}


def _edges(graph: Graph) -> DataFrame:
    evidence = F.lit(None).cast("string") if graph.evidence is None else _json("evidence")
    return fact_table(graph).withColumnRenamed("relation_label", "label").withColumn("evidence", evidence)


def _json(column: str) -> Column:
    """Return JSON that XML can hold as it is."""
    text = F.to_json(column)
    for character in "\ufffe\uffff":
        text = F.replace(text, F.lit(character), F.lit(f"\\u{ord(character):x}"))
    return text


def _identifier(column: str) -> Column:
    return F.regexp_replace(column, r"[^\p{L}\p{N}]+|\A\z", "_")


def _csv(rows: DataFrame, header: dict[str, str], order: list[str]) -> tuple[str, DataFrame]:
    def cell(name: str) -> Column:
        if (_MEASURES | _RANKS).get(name, "string") != "string":
            return F.expr(f"coalesce(string({name}), '')")
        text = F.replace(F.regexp_replace(name, _FORMULA, "'$0"), F.lit('"'), F.lit('""'))
        return F.coalesce(concat('"', text, '"'), F.lit(""))

    return ",".join(header[name] for name in order) + "\n", rows.select(F.concat_ws(",", *map(cell, order)))


def _data(kind: str, properties: dict[str, str]) -> Column:
    values = {name: _xml(name) if type == "string" else F.col(name).cast("string") for name, type in properties.items()}
    return F.concat_ws("", *(concat(f'<data key="{kind}_{name}">', value, "</data>") for name, value in values.items()))


def _xml(column: str) -> Column:
    for character, escape in _XML_ESCAPES.items():
        column = f"replace({column}, chr({ord(character)}), '{escape}')"
    return F.translate(F.expr(column), "".join(_NOT_XML), "".join(_NOT_XML.values()))
