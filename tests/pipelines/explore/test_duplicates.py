import csv
import io

import pytest

from factmill.conf.errors import UsageError
from factmill.jobs.cli import main
from factmill.pipelines.explore.duplicates import duplicates
from factmill.pipelines.load import load

TYPES = {"P108": ("Person", "Organization"), "P569": ("Person", "Date"), "P40": ("Person", "Person")}
FACTS = [
    ("Bill Tesselaar", "P108", "Keel Works"),
    ("Bill Tesselaar", "P108", "Norvane"),
    ("William Tesselaar", "P108", "Keel Works"),
    ("William Tesselaar", "P108", "=Sky Lark Shipping"),
    ("Ann Rask", "P108", "=Skylark Shipping"),
    # Alike in name, but a parent and a child, people of other years, and numbered things.
    ("Tom Brandis", "P40", "Thomas Brandis"),
    ("Bob Kraavik", "P569", "1820"),
    ("Robert Kraavik", "P569", "1950"),
    ("Ann Rask", "P108", "Harbour Holding 1"),
    ("Ann Rask", "P108", "Harbour Holding 2"),
]


@pytest.fixture(scope="module")
def alike(spark, write_jsonl, tmp_path_factory):
    folder = tmp_path_factory.mktemp("duplicates")
    records = [
        {"document": f"d{at}", "head": head, "relation": relation, "tail": tail}
        | dict(zip(("head_type", "tail_type"), TYPES[relation], strict=True))
        for at, (head, relation, tail) in enumerate(FACTS)
    ]
    load(spark, write_jsonl(folder / "evidence.jsonl", records), folder / "kb")
    return folder / "kb"


def test_the_most_valuable_pair_comes_first_with_its_reason(alike):
    first, second = duplicates(None, alike, version=1)
    assert (first["name"], first["other"]) == ("Bill Tesselaar", "William Tesselaar")
    assert first["reason"] == "a short form of the given name; both have … employer Keel Works"
    assert {second["name"], second["other"]} == {"=Sky Lark Shipping", "=Skylark Shipping"}
    assert duplicates(None, alike, top=1, version=1) == [first]
    with pytest.raises(UsageError, match="give 1 or more"):
        duplicates(None, alike, top=0)


def test_its_rows_are_overrides_and_no_formulas(spark, alike, tmp_path, capsys):
    assert not main(["duplicates", "--kb", str(alike)])
    printed = capsys.readouterr().out
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(printed)) for cell in row)

    (tmp_path / "overrides.csv").write_text(printed)
    summary = load(spark, alike.parent / "evidence.jsonl", alike, overrides=tmp_path / "overrides.csv")
    assert (summary.overrides_applied, summary.override_problems, summary.facts) == (2, [], len(FACTS) - 1)
    assert duplicates(None, alike) == []
