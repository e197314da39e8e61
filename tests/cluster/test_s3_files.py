"""What an object store does otherwise than a disk."""

import os
import subprocess
import sys

SCRIPT = """
from factmill.pipelines.runtime import files
from factmill.pipelines.runtime.hadoop import FILES, list_remote, read_blocks
from factmill.pipelines.session import start_spark

spark = start_spark(small=True)
for name in ("top.txt", "logs/10:30.txt", "logs/a/b/deep.txt", "logs/a/other.csv"):
    files.write_bytes(spark, f"s3a://corpus/{name}", b"text")
found = list_remote(spark, "s3a://corpus/**/*.txt", None)[1]
assert [file.name for file in found] == ["logs/10:30.txt", "logs/a/b/deep.txt", "top.txt"], found
files.delete(spark, found[2].path)
files.write_bytes(spark, found[2].path, b"edit")
stamps = [list_remote(spark, file.path, None)[1][0].stamp for file in found]
assert [stamp == file.stamp != "" for stamp, file in zip(stamps, found)] == [True, True, False], stamps
assert read_blocks(spark.createDataFrame([(0, b"", found[0].path, 1, 2)], FILES)).first().data == b"ex"
assert files.modified(spark, "s3a://corpus/logs/a/b") == files.modified(spark, found[1].path)
"""


def test_patterns_colons_and_a_folders_age(s3, tmp_path):
    (tmp_path / "spark-defaults.conf").write_text("".join(f"{name} {value}\n" for name, value in s3.items()))
    environment = os.environ | {"SPARK_CONF_DIR": str(tmp_path), "AWS_EC2_METADATA_DISABLED": "true"}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
