import gzip

import pytest

from factmill.conf.errors import UsageError
from factmill.pipelines.inputs.seed import check_seed, read_seed
from factmill.udfs.readers import InputFile
from factmill.udfs.readers.seeds import read_triples

TRIPLE = '<http://example.org/a> <http://www.w3.org/2000/01/rdf-schema#label> "Zoë" .\n'


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.nt", TRIPLE.encode()),
        ("a.ttl", TRIPLE.encode("utf-8-sig")),
        ("a.nt.gz", gzip.compress(TRIPLE.encode())),
        ("a.csv", "uri;name\r\nhttp://example.org/a;Zoë\r\n".encode("cp1252")),
        ("a.tsv", "subject\tpredicate\tobject\n<http://example.org/a>\trdfs:label\tZoë\n".encode("utf-16")),
    ],
)
def test_labels_however_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    triples = read_triples(InputFile("", str(tmp_path / name), name), None)
    labels = [(subject, text) for subject, predicate, text, language, _ in triples if language is not None]
    assert labels == [("<http://example.org/a>", "Zoë")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ttl", TRIPLE + "ex:a ex:b ex:c .", "line 2"),
        ("a.csv", "from,to\nTartu,Estonia\n", "the columns are from, to"),
        ("a.csv", "iri,label\nhttp://example.org/a|b,A\n", "not a valid IRI"),
    ],
)
def test_malformed(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=message):
        check_seed(str(tmp_path / name))


@pytest.mark.parametrize(("text", "message"), [(TRIPLE * 2000 + "<cut", "line 2001"), ("# Nothing.\n", "holds no")])
def test_whole_file_is_checked(spark, tmp_path, text, message):
    (tmp_path / "a.nt").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_seed(spark, str(tmp_path / "a.nt"))
