"""Namesakes, corrections and the choice among a seed's subjects, in one run on Spark."""

import json

import pytest

from factmill.conf.schema import stated_schema
from factmill.pipelines import tables
from factmill.pipelines.inputs.seed import read_seed
from factmill.pipelines.resolution import resolve

TYPES = {
    "P131": ("Place", "Place"),
    "P569": ("Person", "Date"),
    "P108": ("Person", "Organization"),
    "P26": ("Person", "Person"),
    "P19": ("Person", "Place"),
}
RECORDS = [
    ("idaho", "Norvale", "P131", "Idaho"),
    ("missouri", "Norvale", "P131", "Mo."),
    ("lost", "Ann Rask", "P19", "Norvale"),
    ("placed", "Bo Rask", "P19", "Norvale"),
    ("old", "John Marsh", "P569", "1820"),
    ("young", "John Marsh", "P569", "4 May 1950"),
    ("young", "John Marsh", "P108", "Keel Works"),
    ("later", "John Marsh", "P108", "Keel Works"),
    ("rumour", "Ilse Kraav", "P108", "Keel Works"),
    ("report", "Ilse Kraav", "P108", "Keel Works"),
    ("kin", "Ilse Kraav", "P26", "Tom Oll"),
    ("kin", "Eva Oll", "P26", "Ilse Kraav"),
    ("texas", "Orrin", "P131", "Texas"),
]
OVERRIDES = [
    ["same", "Norvale (in placed)", "", "Norvale (Idaho)"],
    ["drop", "Ilse Kraav", "employer", "Keel Works", "rumour"],
    ["replace", "Ilse Kraav", "spouse", "Tom Oll", "", "child"],
    ["replace", "Ilse Kraav", "spouse", "Eva Oll", "", "child"],
    ["add", "Ilse Kraav", "place of birth", "Norvale (Missouri)"],
    ["add", "Ilse Kraav", "date of birth", "2 June 1931"],
    ["drop", "Ilse Krav", "employer", "Keel Works"],
]
SEED = """
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
:idaho rdfs:label "Idaho" . :missouri rdfs:label "Missouri" . :ohio rdfs:label "Ohio" .
:county rdfs:label "Lark County" ; wdt:P131 :missouri .
:norvale1 rdfs:label "Norvale" ; wdt:P131 :idaho . :norvale2 rdfs:label "Norvale" ; wdt:P131 :county .
:marsh1 rdfs:label "John Marsh" ; wdt:P569 "1820-01-09" . :marsh2 rdfs:label "John Marsh" ; wdt:P108 :keel .
:keel rdfs:label "Keel Works" .
:orrin rdfs:label "Orrin" ; wdt:P131 :ohio .
"""


def statements(spark, records):
    rows = [
        {"document": document, "head": head, "relation": relation, "tail": tail, "head_mention": head}
        | dict(zip(("head_type", "tail_type"), TYPES[relation], strict=True))
        | {"source": "a", "confidence": 1.0, "status": "asserted", "tail_mention": tail}
        for document, head, relation, tail in records
    ]
    frame = spark.createDataFrame([(json.dumps(row),) for row in rows], "json string")
    return frame.selectExpr(f"inline(array(from_json(json, '{tables.STATEMENTS}')))")


@pytest.fixture(scope="module")
def graph(spark, tmp_path_factory):
    seed = tmp_path_factory.mktemp("seed") / "seed.ttl"
    seed.write_text(SEED)
    with resolve(statements(spark, RECORDS), stated_schema(), read_seed(spark, str(seed)), OVERRIDES) as resolved:
        return resolved.entities.collect(), resolved.support.collect(), resolved.report


def facts(graph):
    labels = {row.id: row.label or row.name for row in graph[0]}
    assert len(labels) == len(graph[0])
    return {(row.document, labels[row.head_id], row.relation, labels[row.tail_id]) for row in graph[1]}


def test_namesakes_and_corrections(graph):
    assert facts(graph) == {
        ("idaho", "Norvale (Idaho)", "P131", "Idaho"),
        ("missouri", "Norvale (Missouri)", "P131", "Missouri"),
        ("lost", "Ann Rask", "P19", "Norvale (in lost)"),
        ("placed", "Bo Rask", "P19", "Norvale (Idaho)"),
        ("old", "John Marsh (born 1820)", "P569", "1820"),
        ("young", "John Marsh (born 1950)", "P569", "4 May 1950"),
        ("young", "John Marsh (born 1950)", "P108", "Keel Works"),
        ("later", "John Marsh (born 1950)", "P108", "Keel Works"),
        ("report", "Ilse Kraav", "P108", "Keel Works"),
        *(
            (document, "Ilse Kraav", "P40", child)
            for document in ("kin", "overrides")
            for child in ("Tom Oll", "Eva Oll")
        ),
        ("overrides", "Ilse Kraav", "P19", "Norvale (Missouri)"),
        ("overrides", "Ilse Kraav", "P569", "2 June 1931"),
        ("texas", "Orrin", "P131", "Texas"),
    }
    assert {row.head_mention for row in graph[1] if (row.relation, row.document) == ("P40", "kin")} == {"Ilse Kraav"}


def test_context_chooses_among_subjects(graph):
    links = {row.label or row.name: row.seed_iri.rpartition("/")[2] for row in graph[0] if row.seed_iri}
    assert links == {
        "Norvale (Idaho)": "norvale1",
        "Norvale (Missouri)": "norvale2",
        "John Marsh (born 1820)": "marsh1",
        "John Marsh (born 1950)": "marsh2",
        "Keel Works": "keel",
        "Idaho": "idaho",
        "Missouri": "missouri",
    }


def test_the_report(graph):
    report = graph[2]
    assert (report.overrides_applied, report.linked, report.seed_problem) == (6, 7, None)
    assert report.override_problems == ["row 7: no entity is called 'Ilse Krav'; the nearest names are 'Ilse Kraav'"]
