"""A graph as Turtle, N-Triples or N-Quads. Each function returns sections of text, as DataFrames of one column."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.models.resolution.qualifiers import DATES

from ..graph.columns import TEXT_MAP, concat, given_iri, is_iri_column, local_name, lookup, relation_label
from ..graph.fields import EVIDENCE, FROM_DOCUMENT
from ..graph.iris import VOCABULARY, XSD, is_iri, known_iris, namespace
from ..graph.rows import Graph
from ..tables import FACT_KEY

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
_OWN = ("entity", "type", "relation", "fact", "evidence", "document", "qualifier", "column")
#: The qualifiers that have a property in factmill's vocabulary. Any other's is under `qualifier:`.
_QUALIFIERS = {key: key for key in ("role", "start", "date", "end", "former", "amount", "currency")}
_QUALIFIERS |= {f"{key}_text": f"{key}Text" for key in ("start", "date", "end", "amount")} | {"ended_by": "endedBy"}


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

    def literal(self, text: Column, datatype: Column) -> Column:
        """Spell a value that needs no escapes, with its XSD type."""
        return concat('"', text, '"^^', self.name("xsd", datatype))

    def date(self, iso: Column) -> Column:
        """Spell a day, a month or a year."""
        size = F.length(F.btrim(iso, F.lit("-")))
        return self.literal(iso, F.when(size == 4, "gYear").when(size == 7, "gYearMonth").otherwise("date"))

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


class Parts(NamedTuple):
    """The graph from which each kind of subject is described."""

    relations: Graph
    entities: Graph
    facts: Graph
    documents: Graph


def rdf_sections(graph: Graph | Parts, syntax: Syntax) -> list[DataFrame]:
    relations, entities, facts, documents = graph if isinstance(graph, Parts) else [graph] * 4
    sections = [_predicates(relations, syntax), _entities(entities, syntax)]
    sections += [_facts(facts, syntax), _qualifiers(facts, syntax)]
    if facts.evidence is not None and documents.evidence is not None:
        sections += [_evidence(facts, facts.evidence, syntax), _documents(documents, documents.evidence, syntax)]
    return sections


def _predicates(graph: Graph, syntax: Syntax) -> DataFrame:
    relations = graph.arrange(graph.facts.select("relation").distinct(), "relation")
    label = syntax.has("rdfs:label", _string(relation_label(graph.schema)))
    nearest = {id: syntax.iri(iri) for id, each in graph.schema.items() if (iri := each.nearest) and is_iri(iri)}
    match = syntax.has("skos:closeMatch", lookup(nearest, F.col("relation")))
    return relations.select(syntax.block(syntax.describe(_predicate(graph, syntax), label, match)))


def _entities(graph: Graph, syntax: Syntax) -> DataFrame:
    """Describe every entity but the dates and numbers that are only ever written as literals."""
    description = syntax.describe(
        F.col("subject"),
        syntax.has("rdf:type", syntax.name("type", local_name("type"))),
        syntax.has("rdfs:label", _string(F.col("name"))),
        F.transform(F.expr("array_remove(aliases, name)"), lambda alias: syntax.has("skos:altLabel", _string(alias))),
        syntax.has("rdf:value", _value(syntax, "")),
        syntax.has("fm:currency", _string(F.col("currency"))),
    )
    is_thing = "value is null or currency is not null or is_head"
    things = graph.nodes().where(is_thing).withColumn("subject", _entity(syntax, ""))
    return things.select(syntax.block(description))


def _facts(graph: Graph, syntax: Syntax) -> DataFrame:
    """Describe each fact as an `rdf:Statement` that bears its weight, and state an asserted one as a plain triple."""
    literal = F.when(F.col("tail_currency").isNull(), _value(syntax, "tail_"))
    terms = {
        "subject": _entity(syntax, "head_"),
        "predicate": _predicate(graph, syntax),
        "object": F.coalesce(literal, _entity(syntax, "tail_")),
        "statement": _statement(graph, syntax),
    }
    doubt = graph.doubt()
    symmetric = [id for id, relation in graph.schema.items() if relation.symmetric]
    has_mirror = F.col("relation").isin(symmetric) & literal.isNull() & (F.col("head_id") != F.col("tail_id"))
    triple = syntax.describe(F.col("subject"), F.expr("concat(predicate, ' ', object)"))
    mirror = syntax.describe(F.col("object"), F.expr("concat(predicate, ' ', subject)"))
    triples = F.when(doubt.isNull(), triple), F.when(doubt.isNull() & has_mirror, mirror)
    statement = syntax.describe(
        F.col("statement"),
        syntax.is_a("rdf:Statement"),
        *(syntax.has(f"rdf:{role}", F.col(role)) for role in ("subject", "predicate", "object")),
        *(syntax.has(f"fm:{count}", syntax.bare(F.col(count), "integer")) for count in ("weight", "documents")),
        _confidence(syntax),
        syntax.has("fm:new", syntax.bare(F.col("new"), "boolean")),
        syntax.has("fm:status", _string(doubt)),
        syntax.has("fm:firstSeen", syntax.date(F.col("first_seen"))),
        syntax.has("fm:lastSeen", syntax.date(F.col("last_seen"))),
    )
    return graph.edges().withColumns(terms).select(syntax.block(*triples, statement))


def _qualifiers(graph: Graph, syntax: Syntax) -> DataFrame:
    """Put a fact's one period or deed on its statement, and each of several on a node of its own."""
    qualified = graph.arrange(graph.facts.where("qualifiers is not null"), *graph.key)
    listed = qualified.withColumn("entries", F.from_json("qualifiers", "array<string>"))
    entries = listed.select("*", F.explode("entries").alias("entry"), _statement(graph, syntax).alias("statement"))
    statement, is_alone = F.col("statement"), F.size("entries") == 1
    own_node = syntax.name("fact", _digest(*FACT_KEY, "entry", graph.doubt()))
    named = entries.withColumn("subject", F.when(is_alone, statement).otherwise(own_node))

    def quality(key: Column, value: Column) -> Column:
        known = syntax.name("fm", lookup(_QUALIFIERS, key))
        spelt = F.when(key.isin(*DATES), syntax.date(value)).otherwise(_json_value(syntax, "entry", key, value))
        return concat(F.coalesce(known, syntax.name("qualifier", local_name(key))), " ", spelt)

    link = syntax.describe(statement, syntax.has("fm:period", F.col("subject")))
    description = syntax.describe(F.col("subject"), _each_key("entry", quality))
    return named.select(syntax.block(F.when(~is_alone, link), description))


def _each_key(column: str, spell: Callable[[Column, Column], Column]) -> Column:
    """Return a property for each key of a JSON object."""
    return F.transform(F.map_entries(F.from_json(column, TEXT_MAP)), lambda pair: spell(pair["key"], pair["value"]))


def _json_value(syntax: Syntax, column: str, key: Column, value: Column) -> Column:
    """Spell a value of the JSON object in `column`. Spark gives it as text, so the JSON says if it was quoted."""
    is_text = F.col(column).contains(concat(_string(key), ':"'))
    return (
        F.when(is_text, _string(value))
        .when(value.isin("true", "false"), syntax.bare(value, "boolean"))
        .when(value.rlike("[eE]"), _string(value))  # Stores respell a double, so each sync would send it again.
        .when(value.contains("."), syntax.bare(value, "decimal"))
        .otherwise(syntax.bare(value, "integer"))
    )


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
    link = syntax.describe(_statement(graph, syntax), syntax.has("prov:wasDerivedFrom", subject))
    named = evidence.withColumn("subject", syntax.name("evidence", _digest(*FACT_KEY, *EVIDENCE, graph.doubt())))
    return graph.arrange(named, *FACT_KEY, "subject").select(syntax.block(link, description))


def _documents(graph: Graph, evidence: DataFrame, syntax: Syntax) -> DataFrame:
    def column(key: Column, value: Column) -> Column:
        return concat(syntax.name("column", local_name(key)), " ", _string(value))

    described = evidence.select("source", "document", "document_date", *FROM_DOCUMENT).distinct()
    documents = graph.arrange(described, "source", "document")
    description = syntax.describe(
        F.col("subject"),
        syntax.is_a("prov:Entity"),
        syntax.has("dcterms:identifier", _string(F.col("document"))),
        syntax.has("dcterms:title", _string(F.col("title"))),
        syntax.has("fm:source", _string(F.col("source"))),
        syntax.has("dcterms:date", syntax.date(F.col("document_date"))),
        syntax.has("fm:url", F.coalesce(given_iri("url"), _string(F.col("url")))),
        _each_key("columns", column),
    )
    return documents.withColumn("subject", _document(syntax)).select(syntax.block(description))


def _entity(syntax: Syntax, prefix: str) -> Column:
    return F.coalesce(given_iri(f"{prefix}seed_iri"), syntax.name("entity", F.col(f"{prefix}id")))


def _value(syntax: Syntax, prefix: str) -> Column:
    """Return the typed literal of a date or a number, and null for any other entity."""
    return syntax.literal(F.col(f"{prefix}value"), F.col(f"{prefix}datatype"))


def _predicate(graph: Graph, syntax: Syntax) -> Column:
    known = {id: syntax.iri(iri) for id, iri in known_iris(graph.schema).items()}
    relation = F.col("relation")
    as_given = F.when(is_iri_column(relation), concat("<", relation, ">"))
    return F.coalesce(lookup(known, relation), as_given, syntax.name("relation", local_name("relation")))


def _statement(graph: Graph, syntax: Syntax) -> Column:
    return syntax.name("fact", _digest(*FACT_KEY, graph.doubt()))


def _document(syntax: Syntax) -> Column:
    return syntax.name("document", _digest("source", "document"))


def _confidence(syntax: Syntax) -> Column:
    decimal = F.expr("regexp_replace(cast(confidence as decimal(7, 6)), '0{1,5}$', '')")
    return syntax.has("fm:confidence", syntax.bare(decimal, "decimal"))


def _digest(*columns: str | Column) -> Column:
    """Return a name for the values of these columns, to which a null adds nothing."""
    return F.substring(F.sha2(F.to_json(F.struct(*columns), {"ignoreNullFields": "true"}), 256), 1, 32)


def _string(text: Column) -> Column:
    """Quote text as JSON does, since every escape of JSON's writer is one of Turtle's and N-Triples' too."""
    return F.when(text.isNotNull(), F.btrim(F.to_json(F.array(text)), F.lit("[]")))
