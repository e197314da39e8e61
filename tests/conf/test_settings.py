from dataclasses import replace

import pytest

from factmill.conf.errors import UsageError, describe
from factmill.conf.settings import load_settings


def test_assignments_win_over_a_file_which_wins_over_the_defaults(tmp_path):
    (tmp_path / "mine.toml").write_text("[graph]\nmin_confidence = 0.5\n[store]\nslice_mb = 4\n", "utf-8-sig")
    settings = load_settings(["graph.min_confidence=1", "read.text_column=12"], tmp_path / "mine.toml")
    assert (settings.graph.min_confidence, settings.store.slice_mb, settings.read.text_column) == (1.0, 4.0, "12")
    assert settings.given == {"graph.min_confidence", "store.slice_mb", "read.text_column"}
    assert settings.sync == load_settings().sync


def test_a_setting_that_differs_from_its_default_is_given_however_it_was_set():
    defaults = load_settings()
    assert defaults.given == set()
    assert replace(defaults, graph=replace(defaults.graph, min_confidence=0.5)).given == {"graph.min_confidence"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("graph.min_confidense=0.5", "Did you mean graph.min_confidence?"),
        ("graph.min_confidence=80", "give a number from 0 to 1"),
        ("store.lease_seconds=0", "give a whole number above 0"),
        ("read.english_only=no", "give true or false"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_fix(assignment, message):
    with pytest.raises(UsageError) as refusal:
        load_settings([assignment])
    assert message in str(refusal.value)


def test_a_failure_in_spark_is_told_by_its_root_cause(spark, tmp_path):
    def fail(batches):
        raise MemoryError("no room\nat all")

    with pytest.raises(Exception, match="no room") as in_worker:
        spark.range(1).mapInArrow(fail, "id long").write.parquet(str(tmp_path / "out"))
    assert describe(in_worker.value) == "MemoryError: no room"

    (tmp_path / "file").touch()
    with pytest.raises(Exception, match="file") as in_jvm:
        spark.range(1).write.parquet(str(tmp_path / "file" / "out"))
    assert describe(in_jvm.value).startswith(("java.io.", "org.apache.hadoop.fs."))
    assert str(tmp_path / "file") in describe(in_jvm.value)


def test_a_number_may_begin_with_its_point():
    assert load_settings(["graph.min_confidence=.3"]).graph.min_confidence == 0.3
