from factmill.pipelines.session import jars

ID = "io.delta:delta-storage:4.4.1"


def test_a_cut_jar_is_fetched_again(spark, tmp_path, monkeypatch):
    whole = jars.fetch_jar(spark._jvm, ID)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cut = tmp_path / "factmill" / "jars" / whole.name
    cut.parent.mkdir(parents=True)
    cut.write_bytes(whole.read_bytes()[:1000])
    assert jars.fetch_jar(spark._jvm, ID).read_bytes() == whole.read_bytes()
