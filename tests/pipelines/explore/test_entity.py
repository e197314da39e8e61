import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.conf.errors import UsageError
from factmill.jobs import show as job
from factmill.pipelines.explore.entity import show
from factmill.pipelines.explore.quotes import mark


def test_facts_come_by_weight_with_their_sentences_and_documents(kb):
    (marta,) = show(None, kb, "Marta Velling")
    assert (marta["type"], marta["aliases"], marta["degree"]) == ("Person", ["Marta Velling", "Velling"], 3)
    assert [(fact["relation_label"], fact["weight"]) for fact in marta["facts"]] == [
        ("place of birth", 2),
        ("founded by", 1),
        ("spouse", 1),
    ]
    wire, life = marta["facts"][0]["evidence"]
    assert [document["id"] for document in wire["documents"]] == ["wire0", "wire1"]
    assert [tuple(part.values()) for part in life["parts"]] == [
        ("😀 Tartu, ", ""),
        ("she", "head"),
        (" says, is home. […] Her ", ""),
        ("Tartu", "tail"),
        (" birth was in 1961.", ""),
    ]


def test_a_denial_stands_beside_its_fact_and_a_doubt_on_its_own(kb):
    (marta,) = show(None, kb, "Marta Velling")
    stated, denied = marta["facts"][2]["evidence"]
    assert (stated["status"], denied["status"]) == ("asserted", "negated")
    assert denied["parts"][0] == {"text": "Ilmar Rebane", "role": "tail"}
    assert [(doubt["tail"], doubt["evidence"][0]["status"]) for doubt in marta["doubts"]] == [("Riga", "uncertain")]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("VELLING", "Marta Velling"),
        (" marta  velling ", "Marta Velling"),
        ("tromso", "Tromsø"),
        ("Norvane-Materials", "Norvane Materials"),
    ],
)
def test_any_spelling_finds_an_entity_and_so_does_its_id(kb, typed, name):
    (found,) = show(None, kb, typed)
    assert found["name"] == name
    assert show(None, kb, found["id"]) == [found]


def test_namesakes_are_all_shown(kb):
    assert {entity["type"] for entity in show(None, kb, "tartu")} == {"Place", "Work"}


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("Marta Veling", 'Did you mean "Marta Velling"'),
        ("norvane", '"Norvane Materials"'),
        ("zzqq", "Check"),
        ("", "Check"),
    ],
)
def test_an_unknown_name_gets_near_ones(kb, typed, advice):
    with pytest.raises(UsageError, match=advice):
        show(None, kb, typed)


def test_the_command_says_what_it_leaves_out_and_escapes_control_characters(kb, capsys):
    assert job.main(["skarvik", "--kb", str(kb), "--facts", "3"]) == 0
    assert job.main(["Quillon", "Labs", "--kb", str(kb)]) == 0
    assert job.main(["norvane materials", "--kb", str(kb)]) == 0
    printed = capsys.readouterr().out
    assert "38 more. Raise --facts" in printed
    assert "Nothing is asserted of it with confidence 0.8" in printed
    assert "(no sentence)" in printed
    assert "\\x1b[2J" in printed and "\x1b" not in printed


def test_the_command_imports_neither_spark_nor_pandas(kb):
    script = "import sys; from factmill.jobs.cli import main; main(); assert not {'pyspark', 'pandas'} & {*sys.modules}"
    printed = subprocess.check_output([sys.executable, "-c", script, "show", "velling", "--kb", kb, "--json"])
    assert json.loads(printed) == show(None, kb, "velling")[0]


def test_another_file_system_gives_the_same_through_spark(spark, kb, elsewhere):
    assert show(spark, elsewhere(kb), "velling") == show(None, kb, "velling")


spans = st.none() | st.lists(st.integers(0, 30), min_size=2, max_size=2).map(sorted)


@given(st.text(max_size=30), spans, spans, spans, st.none() | st.text(max_size=3))
@settings(derandomize=True, database=None, max_examples=200)
def test_marking_keeps_the_sentence_whatever_the_spans(sentence, whole, head, tail, mention):
    record = {"sentence": sentence, "sentence_spans": whole and [whole], "head_span": head, "tail_span": tail}
    parts = mark(record | {"head_mention": mention, "tail_mention": None}, {"head": [], "tail": ["0"]})
    assert "".join(part.text for part in parts) == sentence
    assert not mention or "".join(part.text for part in parts if part.role == "head") in ("", mention)
