import pytest


@pytest.fixture(scope="session")
def spark():
    """One small, quick session for every test."""
    from factmill.pipelines.session import start_spark

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = start_spark("tests", {"spark.master": "local[2]", "spark.sql.shuffle.partitions": "2"})
        yield session
        session.stop()
