import json
import subprocess
import sys

import pytest

from factmill.conf.errors import UsageError
from factmill.pipelines.evidence import evidence
from factmill.udfs.prediction import predict

TEXT = "Odile Brancourt was born in Nantes."
CONNECT = f"""
import json
from pyspark.sql import SparkSession
from factmill import evidence

spark = SparkSession.builder.remote("local[1]").getOrCreate()
frame = spark.createDataFrame([("d1", {TEXT!r})], "id string, text string")
print(json.dumps([type(frame).__module__, evidence(frame).select("head", "relation", "tail").collect()]))
"""


def test_a_frame_gives_the_records_of_predict_with_its_other_columns(spark):
    rows = [(1, TEXT, ["arts"]), (2, None, []), (3, "It rained.", [])]
    found = evidence(spark.createDataFrame(rows, "id int, body string, `desk.name` array<string>"))
    [row], [expected] = found.collect(), predict([{"id": 1, "text": TEXT}])
    assert row.asDict() == expected | {"id": 1, "desk.name": ["arts"], "qualifiers": None}


def test_what_is_no_frame_of_documents_is_refused(spark):
    with pytest.raises(UsageError, match="not a list"):
        evidence([TEXT])
    faults = {
        "note string": "no text column",
        "text int": "holds int",
        "text string, status int": "status",
    }
    for schema, message in faults.items():
        with pytest.raises(UsageError, match=message):
            evidence(spark.createDataFrame([], schema))


def test_it_runs_under_spark_connect(monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
    done = subprocess.run([sys.executable, "-c", CONNECT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    module, facts = json.loads(done.stdout.splitlines()[-1])
    assert (module, facts) == ("pyspark.sql.connect.dataframe", [["Odile Brancourt", "P19", "Nantes"]])
