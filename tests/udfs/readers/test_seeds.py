import pytest

from factmill.conf.errors import UsageError
from factmill.udfs.readers import InputFile, read_table, seeds
from factmill.udfs.readers.formats import tables

LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
ZOE = ("<http://example.org/a>", LABEL, "Zoë", "", None)
TRIPLE = f'<http://example.org/a> <{LABEL}> "Zoë" .\n'
XML = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
  <rdf:Description rdf:about="http://example.org/a"><rdfs:label>Zoë</rdfs:label></rdf:Description>
</rdf:RDF>"""


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return list(seeds.read_triples(InputFile("", str(tmp_path / name), name), None))


@pytest.mark.parametrize("name", ["a.rdf", "a.xml"])
def test_rdf_xml(tmp_path, name):
    assert read(tmp_path, name, XML) == [ZOE]


@pytest.mark.parametrize(
    "iri", ["", "#me", "people/b", "http://example.org/b#c#d", "http://example.org/50%", "urn:[b]"]
)
def test_an_iri_that_no_export_may_hold_is_a_blank_node(tmp_path, iri):
    text = f'<{iri}> <{LABEL}> "B" .\n<http://example.org/a> <#knows> <{iri}> .\n{TRIPLE}'
    labelled, known, zoe = read(tmp_path, "a b.ttl", text)
    assert labelled[0].startswith("_:") and str(tmp_path) not in labelled[0]
    assert (known[1:3], zoe) == (("knows", labelled[0]), ZOE)


def test_an_odd_language_tag(tmp_path):
    odd, zoe = read(tmp_path, "a.nt", f'<http://example.org/a> <{LABEL}> "Z"@zh-classical .\n{TRIPLE}')
    assert (odd[2:], zoe) == (("Z", "zh-classical", None), ZOE)


def test_an_odd_iri_in_a_table_of_facts(tmp_path):
    triples = read(tmp_path, "a.csv", "subject,predicate,object\nhttp://example.org/a,sees,http://example.org/b#c#d\n")
    assert triples == [("<http://example.org/a>", "sees", "_:<http://example.org/b#c#d>", None, None)]


def test_the_limit_on_a_row_names_no_setting(tmp_path, monkeypatch):
    monkeypatch.setattr(seeds, "MB", 1)
    *_, problem = read(tmp_path, "a.jsonl", f'{{"iri": "urn:a", "label": "{"x" * 1000}"}}\n')[-1]
    assert "larger than the limit" in problem and "max_record_mb" not in problem
    monkeypatch.setattr(tables, "MB", 1)
    with pytest.raises(UsageError, match=r"larger than the limit of \d+ MB; split it\.$"):
        list(read_table(tmp_path / "a.jsonl"))
