"""The rules for names, end to end on Spark. One run holds every case, so each case has names of its own."""

import json
from collections import Counter
from itertools import combinations

import pytest
from pyspark.sql import functions as F

from factmill.conf.schema import stated_schema, wikidata_schema
from factmill.pipelines import tables
from factmill.pipelines.graph.facts import count_facts
from factmill.pipelines.inputs.seed import read_seed
from factmill.pipelines.resolution import count_changed_ids, resolve

P, O, L = "Person", "Organization", "Place"  # noqa: E741


def said(document, name, type=None, relation="mentions", end="head", **fields):
    """A record with `name` at one end, and at the other a name that nothing else shares."""
    other = "tail" if end == "head" else "head"
    record = {"document": document, "relation": relation, end: name, f"{end}_type": type, "end": end}
    return record | {other: f"filler {document} {name} {type} {relation} 0"} | fields


ONE = {
    "surname and initial": [said(1, "Alan Shepard", P), said(1, "Shepard", P), said(1, "Alan S", P)],
    "surname without types": [said(1, "Edna Pruitt"), said(1, "Pruitt"), said(1, "Edna P.")],
    "surname by relation": [said(1, "Xiadani Velling", None, "P19"), said(1, "Velling", None, "born_in")],
    "cyrillic surname": [said(1, "Юрий Гагарин", P), said(1, "Гагарин", P), said(2, "ЮРИЙ ГАГАРИН", P)],
    "unspaced surname": [said(1, "山田太郎", P), said(1, "山田", P), said(2, "山田太郎", P)],
    "surname first": [said(1, "Zhou Enlai", P), said(1, "Zhou", P)],
    "titles": [
        said(1, "Dr. Ines Carvalho", P),
        said(1, "Ms Carvalho", P),
        said(2, "Carvalho, Ines", P),
        said(3, "Ines Carvalho"),
    ],
    "middle name": [said(1, "Otto Karl Brandis", P), said(1, "Otto Brandis", P), said(2, "Otto Brandis", P)],
    "country": [said(n, name, L) for n, name in enumerate(["the United States", "United States", "U.S.", "US"])],
    "country without types": [said(1, "U.K."), said(2, "the United Kingdom"), said(3, "UK", O)],
    "company": [said(1, "Acme Corp.", O), said(2, "Acme Corporation", O), said(3, "ACME corp"), said(4, "Acme", O)],
    "ampersand": [said(1, "Holt & Sons, Ltd.", O), said(2, "Holt and Sons Limited", O)],
    "nationality": [
        said(1, "India", L),
        said(2, "Indian", L, "P27", "tail"),
        said(3, "Indian", None, "P17", "tail"),
        said(4, "Indian", None, "nationality", "tail"),
    ],
    "accents": [said(1, "Zoë Kowalczyk", P), said(2, "Zoe Kowalczyk", P), said(3, "Zoe\u0308\u00a0Kowalczyk")],
    "letters with strokes": [said(1, "Łódź", L), said(2, "Lodz", L)],
    "greek": [said(1, "Θεσσαλονίκη", L), said(2, "ΘΕΣΣΑΛΟΝΙΚΗ", L)],
    "acronym in a sentence": [
        said(1, "Benthic Survey Office", O, sentence="The Benthic Survey Office (BESO) opened in May."),
        said(2, "BESO", O),
    ],
    "acronym as a mention": [said(1, "Tern Island Trust", O, head_mention="TIT"), said(2, "T.I.T.", O)],
    "acronym by initials": [said(1, "European Space Agency"), said(1, "ESA"), said(2, "ESA")],
    "mistyped": [*(said(n, "Tartu", L) for n in range(3)), said(4, "Tartu", P), said(5, "Tartu", O), said(6, "Tartu")],
    "mistyped person": [said(1, "Marta Oll", P), said(2, "Marta Oll", P), said(3, "Marta Oll", O)],
    "mistyped in one document": [*(said(1, "Narva", L, f"r{n}") for n in range(3)), said(1, "Narva", P)],
    "types that relations only imply": [said(1, "Kestrel 9", None, "P108"), said(2, "Kestrel 9", None, "P19", "tail")],
    "akin types": [said(1, "Keel University", O), said(2, "Keel University", "Building")],
    "another tool's types": [said(1, "Pärnu", "GPE"), said(2, "Parnu", L)],
    "single name": [said(1, "Aristotle", P), said(2, "Aristotle", P), said(3, "Aristotle")],
    "unlisted single name": [said(1, "Anaximenes", P), said(2, "Anaximenes", P)],
    "copies of a story": [said(n, "Jones", P, tail="Leeds", sentence="Jones is from Leeds.") for n in (1, 2)],
    "dates": [
        said(n, date, type, "P569", "tail")
        for n, date in enumerate(["18 November 1923", "November 18, 1923", "1923-11-18", "Nov. 18th 1923"])
        for type in ("Date", None)
    ],
    "a badly cut rival": [
        *(said(1, name, P) for name in ("Gus Grissom", "Grissom")),
        said(2, "Gus Grissom", P),
    ],
    "outvoted by doubtful records": [
        said(0, "Vaasa Marine", O),
        *(said(n, "VAASA MARINE", "Building", confidence=0.1) for n in range(1, 5)),
    ],
    "a doubtful surname": [said(1, "Anaxarchus", P), said(2, "Anaxarchus", P)],
    "a doubtful legal form": [said(1, "Orsk Ltd", O), said(2, "Orsk", O)],
    "title": [
        said(1, "Chief Executive", "Title"),
        said(2, "the chief executive", "Title"),
        said(3, "chief-executive", "Title"),
    ],
    "title that is a surname": [said(1, "Baker", "Title"), said(2, "baker", "Title"), said(3, "BAKER", "Title")],
    "kind that is a common noun": [said(1, "university", "Kind"), said(2, "a University", "Kind")],
    "stray marks": [
        said(n, name, O)
        for n, name in enumerate(["Lume &amp; Tor™", "Lume & Tor -", "🚀 Lume &amp;amp; Tor ❤️", "Lume & Tor®[2]"])
    ],
    "a relative date in one document": [said(1, "Saturday", "Date"), said(1, "saturday", "Date", "other")],
    "a relative date and its day": [
        said(1, "Saturday", "Date", "P570", "tail", document_date="2016-04-04", sentence="He died on Saturday."),
        said(2, "yesterday", None, "died_on", "tail", document_date="2016-04-03"),
        said(3, "2 April", "Date", "P570", "tail", document_date="2016-04-10", sentence="He died on 2 April."),
        said(4, "2 April 2016", "Date"),
    ],
    "a place that sounds like a time": [said(n, "Spring Valley", None, "born_in", "tail") for n in (1, 2)],
    "money": [said(1, "£340m", "Money"), said(2, "340 million pounds", "Money")],
    "a decade": [said(1, "the 1990s", "Date"), said(2, "1990s", "Date")],
    "numbers": [said(n, text, "Number") for n, text in enumerate(["1,400,000", "1400000", "1.4 million"])],
}
APART = {
    "family": [said(1, "Daniel Whitlock", P), said(1, "Susan Whitlock", P), said(1, "Whitlock", P)],
    "family without types": [said(1, "Peter Lomax"), said(1, "Helen Lomax"), said(1, "Lomax")],
    "husband and wife": [said(1, "Robert Quayle", P), said(1, "Mrs Quayle", P), said(2, "Mrs Robert Quayle", P)],
    "father": [said(1, "Orme", P, "P40", tail="Clara Orme", tail_type=P), said(1, "Clara Orme", P)],
    "places": [said(1, name, L) for name in ("York", "New York", "Virginia", "West Virginia", "Austria", "Australia")],
    "places without types": [said(1, name) for name in ("Nevada", "Sierra Nevada", "London", "Jack London")],
    "campus": [said(1, "University of Texas", O), said(1, "University of Texas at Austin", O)],
    "numbered": [said(1, "Apollo 11", "Event"), said(1, "Apollo 12", "Event"), said(1, "Apollo", "Event")],
    "numerals": [said(1, "Henry V", P), said(1, "Henry VI", P), said(1, "Henry Vaughan", P)],
    "generations": [said(1, "John Marsh Jr.", P), said(1, "John Marsh Sr.", P), said(1, "John Marsh", P)],
    "middle initials": [said(1, "Hugo W. Lind", P), said(1, "Hugo H. W. Lind", P)],
    "person and country": [said(1, "Jordan", P), said(2, "Jordan", L)],
    "person and film": [said(1, "Ada Winslow", P), said(2, "Ada Winslow", "Work")],
    "surname": [said(1, "Smith", P), said(2, "Smith", P), said(3, "Smith"), said(4, "Smith")],
    "cyrillic surname": [said(1, "Соколов", P), said(2, "Соколов", P)],
    "surname known from the corpus": [said(1, "Vantongel", P), said(2, "Vantongel", P), said(3, "Ria Vantongel", P)],
    "one document id in two sources": [said(1, "Patel", P), said(1, "Patel", P, "other", source="b")],
    "a common noun in two sources": [said(1, "The University", O), said(1, "The University", O, "other", source="b")],
    "titles and kinds": [
        said(1, "Ann Cook", P),
        *(said(1, "Cook", type) for type in ("Title", "Kind", "Work")),
        said(1, "Chief Financial Officer", "Title"),
        said(1, "CFO", O),
        said(1, "China", "Kind"),
        said(1, "China", L),
    ],
    "relative dates": [
        said(n, text, type, "P570", "tail")
        for n, type in enumerate(["Date", "Date", None])
        for text in ("Saturday", "last year")
    ],
    "language": [said(1, "French", "Other", "P1412", "tail"), said(1, "France", L)],
    "language and nationality": [said(1, "Thai", "Other"), said(2, "Thai", L)],
    "given name": [said(1, "Socrates", P), said(1, "Socrates Dudley", P)],
    "acronym inside a name": [said(1, "ULFA Cup", O, head_mention="ULFA"), said(2, "ULFA", O)],
    "word and name": [said(1, "buffalo", "Other"), said(2, "Buffalo", L)],
    "short word and acronym": [said(1, "Ag", O), said(2, "AG", O), said(3, "Us", "Work"), said(4, "US", L)],
    "common noun": [said(1, "the University", O), said(2, "University", O)],
    "letters": [said(1, "G", "Work"), said(2, "G.", "Work"), said(3, "g", "Work")],
    "band": [said(1, "The Who", O), said(2, "WHO", O)],
    "acronym of two names": [
        said(1, "Quay Transit Board", O, head_mention="QTB"),
        said(2, "Quill Trade Bureau", O, head_mention="QTB"),
        said(3, "QTB", O),
    ],
    "legal forms": [said(1, "Borl AG", O), said(2, "Borl Inc.", O), said(3, "Borl", O)],
    "symbols": [
        said(1, name) for name in ("C", "C++", "C#", "=1+1", "🙂", "🙃", "...", "---", "a<b", "a\\b", "a\x01b")
    ],
    "marks that make letters": [said(1, name, L) for name in ("カス", "ガス", "कमल", "कमाल")],
    "values": [
        said(1, "1984", "Date"),
        said(1, "1984", "Work"),
        said(1, "1984", "Number"),
        said(1, "May 1984", "Date"),
    ],
}
OTHERS = [
    *(said(f"j{n}", "Jordan", L) for n in range(5)),
    *(said(f"b{n}", "Buffalo", L) for n in range(3)),
    *(said("one a badly cut rival 1", name, P, confidence=0.1) for name in ("Astronaut Gus Grissom", "Flew Grissom")),
    said("w", "Philosopher Anaxarchus", P, confidence=0.1),
    said("w", "Orsk Inc", O, confidence=0.1),
    said("o", "Aristotle Onassis", P),
    said("m", "Ilse Kraav", P, head_mention="She"),
    said("m", "Ilse Kraav", P, head_mention="Kraav"),
    said("m", "Norvik Mills", O, head_mention="The company"),
    said("m", "Norvik Mills", O, head_mention="the Company"),
    said("k", "Kenyan", L, "P27", "tail"),
    {
        "document": "l",
        "head": "Soviet",
        "relation": "P17",
        "tail": "Soviet Union",
        "tail_type": L,
        "head_type": "Other",
    },
    {"document": "l", "head": "Gorse Ltd", "relation": "loop", "tail": "Gorse Limited"},
    {"document": "l", "head": "Ouroboros", "relation": "loop", "tail": "Ouroboros"},
]


def statements(spark, records):
    """Number the records by their `head_span`, which the support keeps."""
    defaults = {"source": "a", "confidence": 1.0, "status": "asserted"}
    rows = [
        (json.dumps(defaults | record | {"document": str(record["document"]), "head_span": [number]}),)
        for number, record in enumerate(records)
    ]
    return spark.createDataFrame(rows, "json string").selectExpr(
        f"inline(array(from_json(json, '{tables.STATEMENTS}')))"
    )


def resolved(spark, records, schema=None, **options):
    """Return the entities by id, and the support by the record's number."""
    with resolve(statements(spark, records), schema or wikidata_schema(), **options) as (entities, support, _):
        assert entities.schema.simpleString() == spark.createDataFrame([], tables.ENTITIES).schema.simpleString()
        assert support.schema.simpleString() == spark.createDataFrame([], tables.SUPPORT).schema.simpleString()
        return {row.id: row for row in entities.collect()}, {row.head_span[0]: row for row in support.collect()}


CASES = [
    record | {"document": f"{table} {case} {record['document']}", "case": (table, case)}
    for table, cases in (("one", ONE), ("apart", APART))
    for case, records in cases.items()
    for record in records
] + OTHERS


@pytest.fixture(scope="module")
def graph(spark):
    return resolved(spark, CASES)


def ids(graph, table, case):
    found = [(number, record) for number, record in enumerate(CASES) if record.get("case") == (table, case)]
    return [graph[1][number][f"{record['end']}_id"] for number, record in found]


def entity(graph, case):
    return graph[0][ids(graph, "one", case)[0]]


@pytest.mark.parametrize("case", ONE)
def test_one_entity(graph, case):
    assert len(set(ids(graph, "one", case))) == 1


@pytest.mark.parametrize("case", APART)
def test_different_entities(graph, case):
    named = zip(ids(graph, "apart", case), APART[case], strict=True)
    assert not [(one, other) for (id, one), (other_id, other) in combinations(named, 2) if id == other_id]


@pytest.mark.parametrize(
    ("case", "name", "type"),
    [
        ("surname and initial", "Alan Shepard", P),
        ("titles", "Ines Carvalho", P),
        ("country", "United States", L),
        ("company", "Acme Corporation", O),
        ("nationality", "India", L),
        ("accents", "Zoë Kowalczyk", P),
        ("acronym by initials", "European Space Agency", "Other"),
        ("mistyped", "Tartu", L),
        ("a badly cut rival", "Gus Grissom", P),
        ("outvoted by doubtful records", "Vaasa Marine", O),
        ("title", "chief-executive", "Title"),
        ("title that is a surname", "baker", "Title"),
        ("kind that is a common noun", "university", "Kind"),
        ("stray marks", "Lume & Tor", O),
    ],
)
def test_name_and_type(graph, case, name, type):
    assert (entity(graph, case).name, entity(graph, case).type) == (name, type)


def test_aliases_are_names_only(graph):
    aliases = {row.name: row.aliases for row in graph[0].values()}
    assert aliases["United States"] == ["U.S.", "US", "United States", "the United States"]
    assert aliases["Ilse Kraav"] == ["Ilse Kraav", "Kraav"]
    assert aliases["Norvik Mills"] == ["Norvik Mills"]
    assert aliases["Kenya"] == ["Kenya", "Kenyan"]


def test_values_are_typed(graph):
    assert entity(graph, "dates")[5:7] == ("1923-11-18", "date")
    assert entity(graph, "numbers")[5:7] == ("1400000", "integer")
    assert entity(graph, "money")[5:7] == ("340000000", "GBP")
    assert entity(graph, "a relative date and its day").aliases == ["2 April 2016", "2016-04-02"]
    assert entity(graph, "company")[5:7] == (None, None)


def test_only_loops_made_by_merging_go(graph):
    assert [graph[0][row.head_id].name for row in graph[1].values() if row.relation == "loop"] == ["Ouroboros"]
    assert len(graph[1]) == len(CASES) - 1
    assert {id for row in graph[1].values() for id in (row.head_id, row.tail_id)} <= set(graph[0])


def test_order_and_partitions_change_nothing(spark, graph):
    shuffled = statements(spark, CASES).orderBy("tail").repartition(3)
    settings = {"spark.sql.shuffle.partitions": "5", "spark.sql.adaptive.enabled": "false"}
    settings["spark.sql.execution.arrow.maxRecordsPerBatch"] = "2"
    before = {key: spark.conf.get(key) for key in settings}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        with resolve(shuffled, wikidata_schema()) as (entities, support, _):
            assert {row.id: row for row in entities.collect()} == graph[0]
            assert {row.head_span[0]: row for row in support.collect()} == graph[1]
    finally:
        for key, value in before.items():
            spark.conf.set(key, value)


def test_ids_change_only_by_merging(spark, graph):
    """The same entities from fewer mentions, other spellings and another source; and an acronym not yet defined."""
    few = {
        "surname and initial": said(9, "ALAN SHEPARD", P),
        "country": said(9, "USA"),
        "company": said(9, "acme corp", O),
        "single name": said(9, "Aristotle", P),
        "dates": said(9, "18.11.1923", "Date"),
    }
    entities, support = resolved(spark, [record | {"source": "z"} for record in [*few.values(), said(8, "BESO", O)]])
    assert [support[number].head_id for number in range(len(few))] == [entity(graph, case).id for case in few]
    old, new = (spark.createDataFrame(list(rows.values()), tables.ENTITIES) for rows in (entities, graph[0]))
    assert count_changed_ids(old, new) == 1


def test_an_id_stays_with_its_kind_of_thing(spark, graph):
    """The film Ada Winslow alone has the id that it has beside the person."""
    entities, _ = resolved(spark, [said(1, "Ada Winslow", "Work")])
    (film,) = (id for id, row in entities.items() if row.name == "Ada Winslow")
    assert graph[0][film].type == "Work"


def test_one_fact_however_it_is_stated(spark):
    names = ["P19", "place of birth", "placeOfBirth", "wdt:P19", "<http://www.wikidata.org/prop/direct/P19>"]
    others = ["http://example.org/placeOfBirth", "hails from"]
    births = [said(1, "Ilse Kraav", P, name, tail="Tartu") for name in names + others]
    marriages = [
        said(1, head, P, "P26", tail=tail, head_mention=head, tail_mention=tail)
        for head, tail in (("Ilse Kraav", "Tom Oll"), ("Tom Oll", "Ilse Kraav"))
    ]
    records = statements(spark, births + marriages).withColumn("tail_span", F.array(F.lit(99)))
    with resolve(records, stated_schema()) as (entities, support, _):
        called, rows = {row.id: row.name for row in entities.collect()}, support.collect()
    assert Counter(row.relation for row in rows) == {"P19": len(names), "P26": 2} | dict.fromkeys(others, 1)
    married = [row for row in rows if row.relation == "P26"]
    assert len({(row.head_id, row.tail_id) for row in married}) == 1
    assert all((called[row.head_id], called[row.tail_id]) == (row.head_mention, row.tail_mention) for row in married)
    assert sorted(row.head_span == [99] for row in married) == [False, True]


def test_no_statements(spark):
    with resolve(spark.createDataFrame([], tables.STATEMENTS), {}) as (entities, support, _):
        assert entities.collect() == count_facts(support, 0.5).collect() == []


def test_overrides_win(spark):
    overrides = [
        ["same", "Bombay", "", "Mumbai"],
        ["same", "Smith", "", "Smith"],
        ["same", "Big Blue", "", "IBM"],
        ["different", "Shepard", "", "Alan Shepard"],
        ["different", "Acme Corp.", "", "Acme Corporation"],
        ["different", "Indian", "", "India"],
        ["different", "WHO", "", "Welsh Horse Owners"],
        ["different", "Keel Hall", "", "Keel Hall"],
        ["drop", "kraav", "spouse", "Tom Oll"],
        ["drop", "Ilse Kraav", "P569", "1950-05-04"],
    ]
    same = [
        (said(1, "Bombay", L), said(2, "Mumbai", O)),
        (said(1, "Smith", P), said(2, "Smith", P)),
        (said(1, "Big Blue", O), said(2, "International Business Machines", O, head_mention="IBM")),
    ]
    different = [
        (said(3, "Shepard", P), said(3, "Alan Shepard", P)),
        (said(3, "Acme Corp.", O), said(3, "Acme Corporation", O)),
        (said(3, "Indian", L, "P6"), said(3, "India", L)),
        (said(3, "WHO", O), said(3, "Welsh Horse Owners", O)),
        (said(3, "Keel Hall", O), said(4, "Keel Hall", L)),
    ]
    facts = [
        said(5, "Ilse Kraav", P, "P26", tail="Tom Oll", head_mention="Kraav"),
        said(6, "Tom Oll", P, "P26", tail="Ilse Kraav"),
        said(6, "Ilse Kraav", P, "P569", tail="4 May 1950"),
        said(6, "Ilse Kraav", P, "P1038", tail="Tom Oll"),
    ]
    pairs = [record for pair in same + different for record in pair]
    entities, support = resolved(spark, pairs + facts, overrides=overrides)
    merged = [support[number].head_id == support[number + 1].head_id for number in range(0, len(pairs), 2)]
    assert merged == [True] * len(same) + [False] * len(different)
    assert entities[support[0].head_id][1:4:2] == ("Mumbai", ["Bombay", "Mumbai"])
    assert [row.relation for number, row in support.items() if number >= len(pairs)] == ["P1038"]


SEED = """
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
:ilse rdfs:label "Ilse Kraav"@en ; skos:altLabel "Kraav" ; wdt:P19 :tartu ; wdt:P22 :tom ;
    wdt:P569 "1950-05-04T00:00:00Z" ; :worksFor :acme .
:tom rdfs:label "Tom Oll" ; wdt:P569 "-0043-03-15T00:00:00Z", "1952-03-11Z", "0800", "+1931-00-00T00:00:00Z" ;
    wdt:P108 "Keel Works" .
:tartu rdfs:label "Dorpat"@de ; skos:altLabel "TARTU"@et .
:acme rdfs:label "Acme Corporation" .
:smith a :Person ; rdfs:label "Smith" .
:jordan a :Country ; rdfs:label "Jordan" .
:film a :Film ; rdfs:label "Ada Winslow" .
:aristotle a :Person ; rdfs:label "Aristotle" .
:springfield1 rdfs:label "Springfield" . :springfield2 rdfs:label "Springfield" .
:mumbai rdfs:label "Mumbai" ; skos:altLabel "Bombay" .
"""


def test_seed_base(spark, tmp_path):
    (tmp_path / "seed.ttl").write_text(SEED)
    (tmp_path / "facts.csv").write_text("head,relation,tail\nNarva Mill,country,U.S.\nNarva Mill,inception,1857\n")
    (tmp_path / "labels.tsv").write_text("IRI\tLabel\tAliases\nhttp://example.org/keel\tKeel Hall\tThe Keel|Old Keel\n")
    known = [
        said(1, "Ilse Kraav", P, "P19", tail="Tartu"),
        said(1, "Ilse Kraav", P, "P569", tail="4 May 1950"),
        said(1, "Ilse Kraav", P, "P569", tail="1950"),
        said(1, "Ilse Kraav", P, "works_for", tail="Acme Corp."),
        said(1, "Tom Oll", P, "P40", tail="Ilse Kraav"),
        *(said(1, "Tom Oll", P, "P569", tail=date) for date in ("15 March 44 BC", "11 March 1952", "AD 800", "1931")),
        said(1, "Tom Oll", P, "P108", tail="Keel Works", tail_type=O),
        said(1, "Narva Mill", O, "P17", tail="American"),
        said(1, "Narva Mill", O, "P571", tail="1857"),
    ]
    new = [
        said(1, "Ilse Kraav", P, "P20", tail="Tartu"),
        said(1, "Ilse Kraav", P, "P569", tail="1951"),
        *(said(2, name, P) for name in ("Kraav", "Smith", "Jordan", "Ada Winslow", "Aristotle")),
        *(said(3, name, L) for name in ("Jordan", "Springfield", "Mumbai", "Bombay", "Old Keel")),
    ]
    entities, support = resolved(spark, known + new, seed=read_seed(spark, str(tmp_path)))
    assert [support[number].new for number in sorted(support)] == [False] * len(known) + [True] * len(new)
    links = {(row.name, row.type, row.seed_iri.rpartition("/")[2]) for row in entities.values() if row.seed_iri}
    assert links == {
        ("Ilse Kraav", P, "ilse"),
        ("Tom Oll", P, "tom"),
        ("Tartu", L, "tartu"),
        ("Acme Corp.", "Other", "acme"),
        ("Aristotle", P, "aristotle"),
        ("Jordan", L, "jordan"),
        ("Old Keel", L, "keel"),
    }
