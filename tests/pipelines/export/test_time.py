"""Periods, sums, doubts and the documents' details in each format."""

import csv
import json
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import networkx as nx
import pyarrow.parquet as pq
import pyoxigraph as ox
import pytest
import rdflib
from rdflib import RDF, Literal, Namespace, URIRef
from rdflib.namespace import DCTERMS, SKOS

from factmill.conf.errors import UsageError
from factmill.conf.schema import stated_schema
from factmill.pipelines import tables
from factmill.pipelines.export import records
from factmill.pipelines.export.files import write_file
from factmill.pipelines.graph.choice import Choice, read_day, read_statuses
from factmill.pipelines.graph.columns import relation_label as label_column
from factmill.pipelines.graph.facts import count_facts
from factmill.pipelines.graph.iris import relation_iri
from factmill.pipelines.graph.labels import relation_label
from factmill.pipelines.graph.rows import chosen_facts, graph_of

FM, KB = Namespace("urn:factmill:vocabulary/"), Namespace("urn:factmill:")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
OWN = {"stake": 0.4, "lot": 7, "code": "7", "cash": True, 'the "desk" }': "M&A\n}"}
DEAL = {"date": "2021-05-03", "amount": 340000000, "currency": "GBP", **OWN}
TERMS = [{"start": "2001", "end": "2005-03"}, {"start": "2009"}]


def said(head, relation, tail, qualifiers=None, **more):
    record = {"head_id": head, "relation": relation, "tail_id": tail, "sentence": "It was on Monday."}
    record |= {"source": "s", "document": "d", "document_date": "2021-05-04", "confidence": 1.0, "status": "asserted"}
    return record | {"qualifiers": qualifiers and json.dumps(qualifiers)} | more


@pytest.fixture(scope="module")
def version(spark):
    def frame(rows, schema):
        return spark.createDataFrame(
            [[*map(row.get, tables.columns(schema))] for row in rows], schema
        ).localCheckpoint()

    entities = [{"id": id, "name": id, "type": "Other", "aliases": [id]} for id in ("bank", "ferry", "mill", "vik")]
    entities += [{"id": "sum", "name": "£1.2bn", "type": "Money", "value": "1200000000", "datatype": "GBP"}]
    support = [
        said("bank", "acquired", "ferry", {"date": "Monday", "amount": "£340m", **OWN}),
        said("bank", "acquired", "ferry", {"date": "last year"}, document="later", document_date="2022"),
        said("bank", "acquired", "ferry", {"amount": "£9"}, status="uncertain"),
        said("bank", "acquired", "mill", {"amount": "£5m"}, status="uncertain"),
        said("bank", "acquired", "mill", status="negated"),
        *(said("bank", "P169", "vik", term) for term in ({"start": "2001", "end": "March 2005"}, {"start": "2009"})),
        said("bank", "P169", "vik", {"start": "1990"}, confidence=0.1),
        said("bank", "P2139", "sum"),
        said("bank", "P2652", "mill"),
    ]
    documents = [{"source": "s", "id": "d", "url": "https://example.org/a b", "columns": '{"desk": "City"}'}]
    support = frame(support, tables.SUPPORT)
    return SimpleNamespace(
        entities=frame(entities, tables.ENTITIES),
        support=support,
        facts=count_facts(support, 0.5).localCheckpoint(),
        documents=frame(documents, tables.DOCUMENTS),
        schema=stated_schema(),
        base_iri=str(KB),
        min_confidence=0.5,
    )


@pytest.fixture(scope="module")
def write(version, tmp_path_factory):
    choice = Choice(0.5, statuses=("asserted", "negated", "uncertain"))
    graph = graph_of(version, choice, chosen_facts(version, choice).localCheckpoint(), provenance=True)
    graph = replace(graph, size=6, evidence=graph.evidence.localCheckpoint())

    def write(name):
        path = tmp_path_factory.mktemp("time") / name
        write_file(graph, f"file:{path}", "", f"file:{path}")
        return path

    return write


def test_json_lines(write):
    lines = map(json.loads, write("facts.jsonl").read_text().splitlines())
    facts = {(fact["relation"], fact["tail_id"], fact["status"]): fact for fact in lines}
    assert len(facts) == 6
    deal = facts["acquired", "ferry", "asserted"]
    assert (deal["qualifiers"], deal["first_seen"], deal["last_seen"]) == ([DEAL], "2021-05-04", "2022")
    piece, _ = deal["evidence"]
    assert (piece["document_date"], piece["url"]) == ("2021-05-04", "https://example.org/a b")
    assert (piece["columns"], piece["qualifiers"]["date"]) == ({"desk": "City"}, "Monday")
    assert facts["P169", "vik", "asserted"]["qualifiers"] == TERMS
    assert [facts["P2139", "sum", "asserted"][name] for name in ("tail_value", "tail_currency")] == [
        "1200000000",
        "GBP",
    ]
    plan = facts["acquired", "mill", "uncertain"]
    assert (plan["weight"], plan["qualifiers"], len(plan["evidence"])) == (0, [{"amount": 5e6, "currency": "GBP"}], 1)


def test_parquet(write):
    (deal,) = (fact for fact in pq.read_table(write("facts.parquet")).to_pylist() if fact["tail"] == "ferry")
    (entry,) = deal["qualifiers"]
    assert (entry["date"], entry["amount"], dict(entry["other"])["stake"]) == ("2021-05-03", 340e6, "0.4")
    assert deal["evidence"][0]["columns"] == [("desk", "City")]


def test_rdf(write):
    path = write("graph.ttl")
    assert set(ox.parse(path=path)) == set(ox.parse(path=write("graph.nt")))
    found = rdflib.Graph().parse(path)
    bank, ferry, mill, vik, money = (KB[f"entity/{id}"] for id in ("bank", "ferry", "mill", "vik", "sum"))

    deal = found.value(None, RDF.object, ferry)
    values = {predicate: value.toPython() for predicate, value in found.predicate_objects(deal)}
    assert [values[FM[name]] for name in ("date", "amount", "currency")] == [date(2021, 5, 3), 340000000, "GBP"]
    own = [values[KB[f"qualifier/{key}"]] for key in ("lot", "code", "cash", "the%20%22desk%22%20%7D")]
    assert own == [7, "7", True, "M&A\n}"] and float(values[KB["qualifier/stake"]]) == 0.4
    assert found.value(deal, FM.lastSeen).datatype == rdflib.XSD.gYear

    periods = found.objects(found.value(None, RDF.object, vik), FM.period)
    ends = {(str(found.value(period, FM.start)), found.value(period, FM.end)) for period in periods}
    assert ends == {("2001", Literal("2005-03", datatype=rdflib.XSD.gYearMonth)), ("2009", None)}

    assert set(found.objects(bank, FM.acquired)) == {ferry}
    assert sorted(map(str, found.objects(None, FM.status))) == ["negated", "uncertain"]
    partner = URIRef(stated_schema()["P2652"].iri)
    assert set(found.subject_objects(partner)) == {(bank, mill), (mill, bank)}
    assert len([*found.subjects(RDF.predicate, partner)]) == 1
    assert found.value(partner, SKOS.closeMatch) == WDT.P2652
    assert (found.value(money, RDF.value).toPython(), str(found.value(money, FM.currency))) == (1200000000, "GBP")
    document = found.value(None, FM.url, URIRef("https://example.org/a%20b"))
    assert [str(found.value(document, each)) for each in (DCTERMS.date, KB["column/desk"])] == ["2021-05-04", "City"]


def test_neo4j_has_no_field_past_its_limit(write, monkeypatch):
    monkeypatch.setattr(records, "_FIELD_BYTES", 400)
    with write("graph.csv").open(newline="") as file:
        rows = {row[":TYPE"]: row for row in csv.DictReader(file)}
    assert {"ACQUIRED", "UNCERTAIN_ACQUIRED", "NEGATED_ACQUIRED"} < rows.keys()
    deal = rows["ACQUIRED"]
    assert (deal["date"], float(deal["amount:double"]), json.loads(deal["qualifiers"])) == ("2021-05-03", 340e6, [DEAL])
    assert (len(json.loads(deal["evidence"])), deal["left_out:long"]) == (1, "1")
    assert rows["REVENUE"]["left_out:long"] == ""


def test_graphml(write):
    found = nx.read_graphml(write("graph.graphml"), force_multigraph=True)
    assert found["bank"]["ferry"][0]["amount"] == 340e6
    assert json.loads(found["bank"]["vik"][0]["qualifiers"]) == TERMS
    assert {edge.get("status") for edge in found["bank"]["mill"].values()} == {None, "negated", "uncertain"}
    assert (found.nodes["sum"]["currency"], found.nodes["mill"]["degree"]) == ("GBP", 1)


@pytest.mark.parametrize(
    ("day", "held"), [("2003-01-01", [TERMS[:1]]), ("2007-01-01", []), ("2022-01-01", [TERMS[1:], [DEAL]])]
)
def test_as_of(version, day, held):
    facts = chosen_facts(version, Choice(0.5, as_of=read_day(day))).sort("relation").collect()
    assert [json.loads(fact.qualifiers) for fact in facts if fact.qualifiers] == held
    assert len(facts) == len(held) + 2


def test_a_bad_day_or_status_is_refused():
    with pytest.raises(UsageError, match="such as 2021-05-03"):
        read_day("2019")
    with pytest.raises(UsageError, match="asserted,negated,uncertain"):
        read_statuses("planned")


def test_labels_and_iris_are_the_same_without_spark(spark, awkward, names, tmp_path):
    relations = [*names, "P19", str(WDT.P19), "https://schema.org/a#b/", "urn:x:knows", "per:title"]
    frame = spark.createDataFrame([[relation] for relation in relations], "relation string")
    labels = [row[0] for row in frame.select(label_column(awkward.schema)).collect()]
    assert labels == [relation_label(awkward.schema, relation) for relation in relations]
    write_file(replace(awkward, evidence=None), f"file:{tmp_path}/g.nt", "", f"file:{tmp_path}/g.nt")
    predicates = {triple.predicate.value for triple in ox.parse(path=tmp_path / "g.nt")}
    assert {relation_iri(awkward.base_iri, awkward.schema, name) for name in names} <= predicates
