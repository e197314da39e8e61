import json
import subprocess
import sys

import pandas as pd
import pytest

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings
from factmill.jobs.predict import main
from factmill.models.folder import find_model
from factmill.models.records import Document
from factmill.udfs.extraction import extract_documents
from factmill.udfs.prediction import predict

TEXT = "Łucja Wrona was born in Gdańsk."
RECORD = {
    "qualifiers": {},
    "document": "d1",
    "sentence": TEXT,
    "sentence_spans": [[0, 31]],
    "relation": "P19",
    "head": "Łucja Wrona",
    "head_type": "Person",
    "head_mention": "Łucja Wrona",
    "head_span": [0, 11],
    "tail": "Gdańsk",
    "tail_type": "Place",
    "tail_mention": "Gdańsk",
    "tail_span": [24, 30],
    "confidence": pytest.approx(0.9, abs=0.1),
    "status": "asserted",
}


def test_it_reads_standard_input_without_spark_or_pytorch():
    script = "from factmill.jobs.cli import main; main(['predict', '-'])\n"
    script += "import sys; assert not {'torch', 'pyspark'} & {*sys.modules}"
    line = json.dumps({"id": "d1", "text": TEXT}).encode()
    done = subprocess.run([sys.executable, "-c", script], input=line, capture_output=True, check=True)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [RECORD]


def test_the_python_call_gives_the_same_records_in_order():
    assert predict([Document("d1", TEXT)]) == [RECORD]
    assert [record["document"] for record in predict([TEXT + " " * 3000] * 9)] == list("012345678")


def test_a_long_input_gives_the_same_records_from_several_processes():
    records = predict([TEXT + " " * 50_000] * 12)
    assert records == [RECORD | {"document": str(number)} for number in range(12)]


def test_a_broken_line_is_reported_and_the_rest_are_read(tmp_path, capfd):
    path = tmp_path / "dump.jsonl"
    path.write_text(
        json.dumps({"id": "d0", "text": "It rained."}) + "\n{oops\n" + json.dumps({"id": "d1", "text": TEXT})
    )
    assert main([str(path)]) == 0
    out, err = capfd.readouterr()
    assert (json.loads(out), err.count("\n"), "line 2" in err) == (RECORD, 1, True)


@pytest.mark.parametrize("arguments", [["absent.txt"], [__file__, "--model", "./absent"], ["-", "--set", "graph.x=1"]])
def test_a_mistake_gets_one_line(arguments, capfd):
    assert main(arguments) == 2
    assert capfd.readouterr().err.count("\n") == 1


def test_a_document_that_fails_the_model_costs_no_other():
    documents = [Document("a", "lone \ud800 surrogate"), Document("b", TEXT)]
    failed, fine = extract_documents(find_model().bundle(), documents, load_settings().model, 1, None)
    assert failed.startswith("the model failed: ")
    assert "P19" in {evidence.relation for evidence in fine}


def test_a_pandas_frame_and_records_are_read_by_their_columns():
    frame = pd.DataFrame({"id": ["d1", "d2"], "body": [TEXT, None], "views": [1.0, None]})
    assert predict(frame) == predict([{"id": "d1", "text": TEXT}]) == [RECORD]
    assert predict(pd.DataFrame({"note": [TEXT]}, index=["d1"]), text_column="note") == [RECORD]
    assert predict(pd.Series([TEXT, None], index=["d1", "d2"])) == [RECORD]


@pytest.mark.parametrize(
    ("given", "message"),
    [(7, "type int"), (b"text", "type bytes"), ([TEXT, 7], "Document 1"), ([{"note": TEXT}], "no text column")],
)
def test_a_wrong_type_is_a_clear_error(given, message):
    with pytest.raises(UsageError, match=message):
        predict(given)
