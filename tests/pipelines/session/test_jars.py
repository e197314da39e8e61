import pytest

from factmill.conf.errors import UsageError
from factmill.pipelines.runtime import files
from factmill.pipelines.session import jars

ID = "io.delta:delta-storage:4.4.1"


def test_a_cut_jar_is_fetched_again(spark, tmp_path, monkeypatch):
    whole = jars.fetch_jar(spark._jvm, ID)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cut = tmp_path / "factmill" / "jars" / whole.name
    cut.parent.mkdir(parents=True)
    cut.write_bytes(whole.read_bytes()[:1000])
    assert jars.fetch_jar(spark._jvm, ID).read_bytes() == whole.read_bytes()


@pytest.mark.parametrize(
    ("version", "scala", "delta"),
    [
        ("3.5.1-amzn-0", "2.12", "delta-spark_2.12:3.3"),
        ("4.0.0", "2.13", "delta-spark_2.13:4.0"),
        ("4.1.4", "2.13", "delta-spark_4.1_2.13"),
    ],
)
def test_the_jars_fit_the_spark_and_leave_a_platforms_own_alone(version, scala, delta):
    assert delta in jars.lacking_jars(version, scala, lambda _: False)[0]
    beside_delta = jars.lacking_jars(version, scala, lambda probe: "delta" in probe)
    assert {id.split(":")[0] for id in beside_delta} == {"io.graphframes"}


@pytest.mark.parametrize("version", ["3.4.4", "4.2.0", "4.10.0"])
def test_another_spark_is_told_what_works(version):
    with pytest.raises(UsageError, match=r"runs on 3\.5, 4\.0 and 4\.1"):
        jars.lacking_jars(version, "2.13", lambda _: True)


def test_spark_connect_is_told_what_works():
    connect = type("SparkSession", (), {"__module__": "pyspark.sql.connect.session"})()
    with pytest.raises(UsageError, match=r"factmill\.evidence\(frame\)"):
        files.qualify(connect, "kb")
