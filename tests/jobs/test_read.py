import json

import pytest

from factmill.jobs.read import main
from factmill.pipelines.read import read


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('id,date,desk,text\n1,2020-04-03,sport,"Ann won.\nBo\x1b lost."\n2,,,\n')
    return str(path)


def test_documents_are_printed_for_people(table, capsys):
    assert main([table, "--keep-columns", "desk"]) == 0
    printed = capsys.readouterr()
    assert printed.out == "== 1\ndate: 2020-04-03\ndesk: sport\n\nAnn won.\nBo\\x1b lost.\n\n"
    assert printed.err.endswith("line 4: no text\n1 document, 1 skipped\n")


def test_json_is_what_the_function_returns(table, capsys):
    assert main([table, "--json", "--keep-columns", "desk,id"]) == 0
    records = [*map(json.loads, capsys.readouterr().out.splitlines())]
    assert records == [*read(table, keep_columns=["desk", "id"])]
    assert [record["outcome"] for record in records] == ["document", "skipped"]
    assert records[0]["columns"] == {"desk": "sport", "id": "1"}


def test_nothing_readable_is_a_failure(table, capsys):
    assert main([table, "--text-column", "prose"]) != 0
    assert "no column prose" in capsys.readouterr().err
