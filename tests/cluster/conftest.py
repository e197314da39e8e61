"""A standalone Spark cluster and an S3 server, on loopback.

Each worker has a mount namespace in which the checkout and the driver's folders are empty, as on another machine.
"""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
import venv
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pyspark
import pytest
from huggingface_hub.constants import HF_HOME

from factmill.conf.disk import cache_folder

ROOT = Path(__file__).parents[2]
SPARK = Path(pyspark.__file__).parent
GUIDE = (ROOT / "docs" / "cluster.md").read_text()
UNSHARE = ["unshare", "--map-root-user", "--mount"]
QUICK_JVM = {"SPARK_LOCAL_IP": "127.0.0.1", "JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseParallelGC"}
#: Maven Central alone, whatever else this machine's builds have left in ~/.m2.
IVY = """<ivysettings><settings defaultResolver="central"/>
<resolvers><ibiblio name="central" m2compatible="true"/></resolvers></ivysettings>"""


@dataclass
class Cluster:
    master: str
    workers: list[subprocess.Popen]
    #: A folder that everyone sees, one that only the driver sees, and all that the workers do not.
    shared: Path
    private: Path
    hidden: list[Path]
    #: The folder in which the environment was packed.
    clone: Path
    #: The guide's options for shipping it.
    shipping = re.search(r"--archives .*(?= \\)", GUIDE)[0].split()

    def submit(self, script, arguments, settings, *options):
        """Start a driver in the clone."""
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.sql.shuffle.partitions": 2,
            "spark.shuffle.readHostLocalDisk": "false",  # Spark takes one address to mean one disk.
            "spark.scheduler.minRegisteredResourcesRatio": 1,
        } | settings
        command = [SPARK / "bin" / "spark-submit", "--master", self.master, *options]
        command += [f"--conf={key}={value}" for key, value in settings.items()]
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYSPARK_", "AWS_"))}
        environment |= QUICK_JVM | {"SPARK_HOME": SPARK, "PYSPARK_DRIVER_PYTHON": sys.executable}
        environment |= {"AWS_EC2_METADATA_DISABLED": "true", "SPARK_LOCAL_DIRS": self.clone / "scratch"}
        return running(
            [*command, script, *arguments], self.private / f"{Path(script).stem}.log", environment, self.clone
        )

    def model_executor(self, run):
        """Wait for an executor whose Python worker has loaded the model for `run`, a future, and return it."""

        def find():
            assert not run.done(), run.result()
            for executor in (child for worker in self.workers for child in psutil.Process(worker.pid).children()):
                with suppress(psutil.Error):
                    for python in executor.children(recursive=True):
                        if "onnxruntime" in Path(f"/proc/{python.pid}/maps").read_text():
                            return executor
            return None

        return wait_for(find, pause=0.3)


@contextmanager
def running(command, log, environment=None, cwd=None):
    """Run a server with its output in `log`, and afterwards end it and all that it started."""
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "env": environment, "cwd": cwd or log.parent}
        process = subprocess.Popen(command, process_group=0, **options)
    process.log = log
    try:
        yield process
    finally:
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):  # Python workers leave the group.
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(answer, pause=0.1):
    for _ in range(int(300 / pause)):
        with suppress(OSError):
            if found := answer():
                return found
        time.sleep(pause)
    raise TimeoutError(answer)


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def pack(clone):
    """Run the guide's commands for packing the environment, in a copy of the checkout."""
    commands = re.findall(r"^\$ (.*)", GUIDE.split("```")[1], re.MULTILINE)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(" && ".join(commands), shell=True, cwd=clone, env=environment, check=True)


def start_worker(home, master, clone, hidden, cards):
    """`cards` is what the machine's made-up `nvidia-smi` lists."""
    venv.create(home, symlinks=True)
    (home / "spark").mkdir()
    (home / "work").mkdir()
    (home / "bin" / "nvidia-smi").write_text(f"#!/bin/sh\nprintf '%s\\n' {' '.join(cards)}\n")
    (home / "bin" / "nvidia-smi").chmod(0o755)
    script = shutil.copy(clone / "dist/packages/factmill/conf/find-gpus.sh", home)
    gpus = f"spark.worker.resource.gpu.amount {len(cards)}\nspark.worker.resource.gpu.discoveryScript {script}\n"
    (home / "worker.conf").write_text(gpus)
    steps = [
        ["mount", "--bind", SPARK, home / "spark"],
    ]
    steps += [["mount", "-t", "tmpfs", "none", path] for path in (*hidden, home / "work")]
    worker = [home / "spark/bin/spark-class", "org.apache.spark.deploy.worker.Worker", master, "--host", "127.0.0.1"]
    worker += ["--webui-port", 0, "--cores", 5, "--memory", "8g", "--work-dir", home / "work"]
    steps.append(["exec", *worker, "--properties-file", home / "worker.conf"])
    java = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("java")).resolve().parents[1])
    environment = QUICK_JVM | {"HOME": home, "PATH": f"{home}/bin:/usr/bin:/bin", "JAVA_HOME": java}
    environment |= {"SPARK_HOME": home / "spark", "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_DIRS": home / "work"}
    environment |= {"HF_HUB_OFFLINE": "1", "AWS_EC2_METADATA_DISABLED": "true"}
    line = " && ".join(shlex.join(map(str, step)) for step in steps)
    return running([*UNSHARE, "sh", "-c", line], home / "worker.log", environment)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, copy_checkout):
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("Workers with disks of their own need Linux, and the right to make a mount namespace.")
    shared, private = tmp_path_factory.mktemp("shared"), tmp_path_factory.mktemp("private")
    pack(copy_checkout(private / "clone"))
    cache_folder().mkdir(parents=True, exist_ok=True)
    hidden = [path for path in (cache_folder(), Path(HF_HOME), ROOT, private) if path.exists()]
    [port] = free_ports(1)
    master = f"spark://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, private / "clone")
        command = [SPARK / "bin" / "spark-class", "org.apache.spark.deploy.master.Master", "--host", "127.0.0.1"]
        environment = os.environ | QUICK_JVM | {"SPARK_HOME": SPARK}
        environment |= {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
        log = private / "master.log"
        stack.enter_context(running([*command, "--port", str(port), "--webui-port", "0"], log, environment))
        wait_for(lambda: "ALIVE" in log.read_text())
        workers = []
        for cards in (["0", "1"], ["2", "3"]):
            home = tmp_path_factory.mktemp("worker")
            workers.append(stack.enter_context(start_worker(home, master, private / "clone", hidden, cards)))
        yield Cluster(master, workers, shared, private, hidden, private / "clone")


def fetch_connector(folder):
    """Return a folder with the jars of the guide's `--packages`. Sending 640 MB to each executor would be slow."""
    ivy = cache_folder().with_name("factmill-tests")
    (folder / "ivy.xml").write_text(IVY)
    (folder / "nothing.py").touch()
    command = [SPARK / "bin" / "spark-submit", *re.search(r"--packages \S+", GUIDE)[0].split()]
    command += [f"--conf=spark.jars.ivy={ivy}", "--conf=spark.jars.ivySettings=ivy.xml", "nothing.py"]
    environment = os.environ | QUICK_JVM | {"SPARK_HOME": SPARK, "PYSPARK_DRIVER_PYTHON": sys.executable}
    subprocess.run(command, cwd=folder, env=environment, check=True)
    return ivy / "jars"


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """Spark's settings for a SeaweedFS server with the bucket `corpus`. For `locked` they hold a wrong key."""
    if not shutil.which("weed"):
        pytest.skip("S3 is tested on SeaweedFS, and there is no `weed` on PATH. .ci/run installs it.")
    folder = tmp_path_factory.mktemp("s3")
    jars = fetch_connector(folder)
    keys = {"accessKey": "factmill-access", "secretKey": "s3cret/right"}
    identity = {"name": "factmill", "credentials": [keys], "actions": ["Admin", "Read", "List", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = ["weed", "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", f"-dir={folder}"]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-volume.max=50", "-master.volumeSizeLimitMB=200"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", "-volume.minFreeSpace=100MiB"]
    with running([*command, *(f"-{name}={port}" for name, port in ports.items())], folder / "weed.log"):
        bucket = Request(f"http://127.0.0.1:{ports['filer.port']}/buckets/corpus/", method="POST")
        wait_for(lambda: build_opener(ProxyHandler({})).open(bucket)).close()
        wait_for(lambda: socket.create_connection(("127.0.0.1", ports["s3.port"]))).close()
        settings = {
            "endpoint": f"http://127.0.0.1:{ports['s3.port']}",
            "endpoint.region": "us-east-1",
            "path.style.access": "true",
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "access.key": keys["accessKey"],
            "secret.key": keys["secretKey"],
            "bucket.locked.secret.key": "s3cret/wrong",
        }
        connector = {f"spark.{side}.extraClassPath": jars / "*" for side in ("driver", "executor")}
        yield connector | {f"spark.hadoop.fs.s3a.{name}": value for name, value in settings.items()}
