"""Nothing leaves the machine: a run is traced in a network namespace that has only loopback."""

import importlib
import os
import re
import subprocess
import sys
from ipaddress import ip_address
from pathlib import Path

import pytest

import factmill.models
from factmill.models.folder import find_model

ROOT = Path(__file__).parents[2]
UNSHARE = ["unshare", "--map-root-user", "--net"]
#: It brings loopback up, and then becomes its arguments.
LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 1))
os.execvp(sys.argv[1], sys.argv[1:])
"""
COMMANDS = """
from factmill.jobs.cli import main
for line in ("predict a.txt", "extract a.txt --kb kb --export graph.ttl", "show Tartu --kb kb"):
    assert main(line.split()) == 0, line
"""
ADDRESS = re.compile(r'port=htons\((\d+)\)[^"}]*"([^"]+)"')


def test_a_run_with_its_downloads_cached_tries_no_connection(spark, tmp_path):
    """The session has fetched the jars. The trace sees the JVM, the workers and native code alike."""
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("It needs the right to make a namespace.")
    find_model().bundle()
    (tmp_path / "a.txt").write_text("Ilse Kraav was born in Tartu. She lives in Tartu, Estonia.")
    isolated = [*UNSHARE, sys.executable, "-c", LOOPBACK]
    traced = ["strace", "-f", "--seccomp-bpf", "-qq", "-o", "trace", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
    # A proxy on loopback would hide where a request is going.
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    command = [*isolated, *traced, sys.executable, "-c", COMMANDS]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    tried = {
        (ip_address(host.removeprefix("::ffff:")), port)
        for port, host in ADDRESS.findall((tmp_path / "trace").read_text())
    }
    assert tried, "Spark's own connections were not seen"
    assert not [(host, port) for host, port in tried if not host.is_loopback or port == "53"]


def test_telemetry_is_off_before_a_library_that_has_any_is_imported(monkeypatch):
    switches = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
    monkeypatch.setattr(os, "environ", {})  # The process's real variables stay as they are.
    importlib.reload(factmill.models)
    assert os.environ == dict.fromkeys(switches, "1")
    imports = re.compile(r"^\s*(import|from) (onnxruntime|huggingface_hub|transformers|stanza)\b", re.MULTILINE)
    outside = [path for name in ("api", "conf", "jobs", "pipelines", "udfs") for path in (ROOT / name).rglob("*.py")]
    assert not [path for path in outside if imports.search(path.read_text("utf-8"))]
