"""What a user is told when a cluster or a store is not set up."""

from pathlib import Path

import pytest

from factmill.conf.errors import UsageError
from factmill.pipelines.runs import list_runs
from factmill.pipelines.runtime.files import check_no_password, without_secrets
from factmill.udfs.executors import check_executor, code_digests, read_shared
from factmill.udfs.readers import InputFile


def test_a_missing_connector_is_named_as_in_the_guide(spark):
    if spark._jsc.hadoopConfiguration().getResource("org/apache/hadoop/fs/s3a/S3AFileSystem.class"):
        pytest.skip("This Spark has the connector.")
    with pytest.raises(UsageError, match="no connector for S3") as refusal:
        list_runs(spark, "s3a://corpus/kb")
    package = str(refusal.value).split()[-1].rstrip(".")
    assert f"--packages {package} " in (Path(__file__).parents[2] / "docs" / "cluster.md").read_text()


def test_an_executor_with_other_code_is_refused():
    check_executor(code_digests(), None, [])
    with pytest.raises(UsageError, match="another factmill than the driver"):
        check_executor(code_digests() | {b"a module that has changed"}, None, [])


def test_another_file_at_an_inputs_path_is_not_read(tmp_path):
    (tmp_path / "dump.txt").write_text("Last year's.")
    with pytest.raises(UsageError, match="does not see"):
        read_shared(print, InputFile("", str(tmp_path / "dump.txt"), "dump.txt", size=999), None)


@pytest.mark.parametrize("secret", ["s3cret", "s3/cret", "s3@cret", "3/cret+x"])
def test_a_password_is_found_whatever_it_holds(secret):
    assert without_secrets(f"s3a://KEY:{secret}@corpus/news") == "s3a://corpus/news"


@pytest.mark.parametrize("url", ["hdfs://node:8020/mail/a@b.txt", "abfss://box@account/kb", "s3a://corpus/day?/*"])
def test_other_urls_stay_as_they_are(url):
    check_no_password(url)
    assert without_secrets(url) == url
