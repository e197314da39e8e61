"""A graph as Turtle, N-Triples or N-Quads. Each function returns sections of text, as DataFrames of one column."""

import re
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ..graph.iris import given_iri, is_iri, is_iri_column, local_name, namespace
from ..tables import FACT_KEY
from .rows import EVIDENCE, Graph, concat, lookup

VOCABULARY = "urn:factmill:vocabulary/"
XSD = "http://www.w3.org/2001/XMLSchema#"
_COMMON = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": XSD,
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "dcterms": "http://purl.org/dc/terms/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "fm": VOCABULARY,
}
_OWN = ("entity", "type", "relation", "fact", "evidence", "document")


@dataclass(frozen=True)
class Syntax:
    """How terms and triples are spelt."""

    base_iri: str
    turtle: bool = False
    #: The named graph, for N-Quads.
    graph: str | None = None

    @property
    def prefixes(self) -> dict[str, str]:
        return _COMMON | {prefix: f"{namespace(self.base_iri)}{prefix}/" for prefix in _OWN}

    def header(self) -> str:
        return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in self.prefixes.items() if self.turtle)

    def term(self, name: str) -> str:
        """Spell a prefixed name such as "rdf:type"."""
        prefix, _, local = name.partition(":")
        return name if self.turtle else f"<{_COMMON[prefix]}{local}>"

    def iri(self, iri: str) -> str:
        wikidata = re.fullmatch(re.escape(_COMMON["wdt"]) + "(P[0-9]+)", iri)
        return self.term(f"wdt:{wikidata[1]}") if wikidata else f"<{iri}>"

    def name(self, prefix: str, local: Column) -> Column:
        return concat(f"{prefix}:", local) if self.turtle else concat(f"<{self.prefixes[prefix]}", local, ">")

    def bare(self, value: Column, datatype: str) -> Column:
        """Spell an integer, a decimal or a boolean, which need no quotes in Turtle."""
        text = value.cast("string")
        return text if self.turtle else concat('"', text, f'"^^<{XSD}{datatype}>')

    def has(self, predicate: str, value: Column) -> Column:
        """Return one property of a subject, or null without a value."""
        return concat("a " if self.turtle and predicate == "rdf:type" else f"{self.term(predicate)} ", value)

    def is_a(self, kind: str) -> Column:
        return self.has("rdf:type", F.lit(self.term(kind)))

    def describe(self, subject: Column, *properties: Column) -> Column:
        """Return the triples of one subject. Each of `properties` is one property, an array of them, or null."""
        end = f" <{self.graph}> ." if self.graph else " ."
        between = F.lit(" ;\n    ") if self.turtle else concat(f"{end}\n", subject, " ")
        return concat(subject, " ", F.call_function("concat_ws", between, *properties), end)

    def block(self, *descriptions: Column) -> Column:
        """Return descriptions as one run of lines, which Turtle sets off by a blank line."""
        return F.concat_ws("\n", *([F.lit("")] if self.turtle else []), *descriptions).alias("text")


def rdf_sections(graph: Graph, syntax: Syntax) -> list[DataFrame]:
    sections = [_predicates(graph, syntax), _entities(graph, syntax), _facts(graph, syntax)]
    if graph.evidence is not None:
        sections += [_evidence(graph, graph.evidence, syntax), _documents(graph, graph.evidence, syntax)]
    return sections


def _predicates(graph: Graph, syntax: Syntax) -> DataFrame:
    relations = graph.arrange(graph.facts.select("relation").distinct(), "relation")
    label = syntax.has("rdfs:label", _string(graph.relation_label()))
    return relations.select(syntax.block(syntax.describe(_predicate(graph, syntax), label)))


def _entities(graph: Graph, syntax: Syntax) -> DataFrame:
    """Describe every entity but the dates and numbers that are only ever written as literals."""
    description = syntax.describe(
        F.col("subject"),
        syntax.has("rdf:type", syntax.name("type", local_name("type"))),
        syntax.has("rdfs:label", _string(F.col("name"))),
        F.transform(F.expr("array_remove(aliases, name)"), lambda alias: syntax.has("skos:altLabel", _string(alias))),
        syntax.has("rdf:value", _value(syntax, "")),
    )
    things = graph.nodes().where("value is null or is_head").withColumn("subject", _entity(syntax, ""))
    return things.select(syntax.block(description))


def _facts(graph: Graph, syntax: Syntax) -> DataFrame:
    """State each fact as a plain triple, and again as an `rdf:Statement` that bears its weight."""
    terms = {
        "subject": _entity(syntax, "head_"),
        "predicate": _predicate(graph, syntax),
        "object": F.coalesce(_value(syntax, "tail_"), _entity(syntax, "tail_")),
        "statement": syntax.name("fact", _digest(*FACT_KEY)),
    }
    triple = syntax.describe(F.col("subject"), F.expr("concat(predicate, ' ', object)"))
    statement = syntax.describe(
        F.col("statement"),
        syntax.is_a("rdf:Statement"),
        *(syntax.has(f"rdf:{role}", F.col(role)) for role in ("subject", "predicate", "object")),
        *(syntax.has(f"fm:{count}", syntax.bare(F.col(count), "integer")) for count in ("weight", "documents")),
        _confidence(syntax),
        syntax.has("fm:new", syntax.bare(F.col("new"), "boolean")),
    )
    return graph.edges().withColumns(terms).select(syntax.block(triple, statement))


def _evidence(graph: Graph, evidence: DataFrame, syntax: Syntax) -> DataFrame:
    def offset(predicate: str, value: Column) -> Column:
        return syntax.has(f"fm:{predicate}", syntax.bare(value, "integer"))

    subject = F.col("subject")
    description = syntax.describe(
        subject,
        syntax.is_a("prov:Entity"),
        syntax.has("prov:value", _string(F.col("sentence"))),
        syntax.has("prov:wasQuotedFrom", _document(syntax)),
        F.transform("sentence_spans", lambda span: offset("sentenceStart", F.get(span, 0))),
        F.transform("sentence_spans", lambda span: offset("sentenceEnd", F.get(span, 1))),
        *(
            part
            for end in ("head", "tail")
            for part in (
                syntax.has(f"fm:{end}Mention", _string(F.col(f"{end}_mention"))),
                offset(f"{end}Start", F.get(f"{end}_span", 0)),
                offset(f"{end}End", F.get(f"{end}_span", 1)),
            )
        ),
        _confidence(syntax),
    )
    link = syntax.describe(syntax.name("fact", _digest(*FACT_KEY)), syntax.has("prov:wasDerivedFrom", subject))
    named = evidence.withColumn("subject", syntax.name("evidence", _digest(*FACT_KEY, *EVIDENCE)))
    return graph.arrange(named, *FACT_KEY, "subject").select(syntax.block(link, description))


def _documents(graph: Graph, evidence: DataFrame, syntax: Syntax) -> DataFrame:
    documents = graph.arrange(evidence.select("source", "document", "title").distinct(), "source", "document")
    description = syntax.describe(
        F.col("subject"),
        syntax.is_a("prov:Entity"),
        syntax.has("dcterms:identifier", _string(F.col("document"))),
        syntax.has("dcterms:title", _string(F.col("title"))),
        syntax.has("fm:source", _string(F.col("source"))),
    )
    return documents.withColumn("subject", _document(syntax)).select(syntax.block(description))


def _entity(syntax: Syntax, prefix: str) -> Column:
    return F.coalesce(given_iri(f"{prefix}seed_iri"), syntax.name("entity", F.col(f"{prefix}id")))


def _value(syntax: Syntax, prefix: str) -> Column:
    """Return the typed literal of a date or a number, and null for any other entity."""
    return concat('"', F.col(f"{prefix}value"), '"^^', syntax.name("xsd", F.col(f"{prefix}datatype")))


def _predicate(graph: Graph, syntax: Syntax) -> Column:
    known = {id: syntax.iri(found.iri) for id, found in graph.schema.items() if found.iri and is_iri(found.iri)}
    relation = F.col("relation")
    as_given = F.when(is_iri_column(relation), concat("<", relation, ">"))
    return F.coalesce(lookup(known, relation), as_given, syntax.name("relation", local_name("relation")))


def _document(syntax: Syntax) -> Column:
    return syntax.name("document", _digest("source", "document"))


def _confidence(syntax: Syntax) -> Column:
    decimal = F.expr("regexp_replace(cast(confidence as decimal(7, 6)), '0{1,5}$', '')")
    return syntax.has("fm:confidence", syntax.bare(decimal, "decimal"))


def _digest(*columns: str) -> Column:
    return F.expr(f"substr(sha2(to_json(struct({', '.join(columns)})), 256), 1, 32)")


def _string(text: Column) -> Column:
    """Quote text as JSON does, since every escape of JSON's writer is one of Turtle's and N-Triples' too."""
    return F.when(text.isNotNull(), F.btrim(F.to_json(F.array(text)), F.lit("[]")))
