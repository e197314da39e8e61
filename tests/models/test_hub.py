"""Downloads, from a hub of our own on loopback."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file

from factmill.conf.errors import UsageError
from factmill.models.folder import FORMAT, find_model
from factmill.models.hub import fetch

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Every file of every model is a manifest that names its commit."""
    state = SimpleNamespace(branches={"main": OLD, "v1": OLD}, agents=[], is_up=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.agents.append(self.headers["User-Agent"])
            revision = self.path.split("/")[-2]
            commit = state.branches.get(revision, revision)
            body = json.dumps({"format": FORMAT, "architecture": "joint", "files": ["a"], "commit": commit}).encode()
            headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha1(body).hexdigest(), "Content-Length": len(body)}
            is_known = commit in (OLD, NEW)
            self.send_response(503 if not state.is_up else 200 if is_known else 404)
            for name, value in (headers | ({} if is_known else {"X-Error-Code": "RevisionNotFound"})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield state
        server.shutdown()


def commit(name):
    return find_model(name).manifest["commit"]


def test_a_model_named_again_is_the_newest_unless_a_revision_is_named(hub):
    assert commit("ada/model") == OLD
    hub.branches["main"] = NEW
    assert [commit(f"ada/model{suffix}") for suffix in ("", "@v1", f"@{OLD}")] == [NEW, OLD, OLD]
    with pytest.raises(UsageError, match="no revision v2"):
        find_model("ada/model@v2")
    hub.is_up = False
    assert commit("ada/model") == NEW


def test_the_hub_hears_only_of_what_is_not_cached_and_nothing_of_this_machine(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    fetch("ada/model", ["a"])
    requests = len(hub.agents)
    fetch("ada/model", ["a"])
    assert len(hub.agents) == requests
    assert {part.split("/")[0] for agent in hub.agents for part in agent.split("; ")} == {"unknown", "hf_hub", "python"}


def test_a_base_in_bfloat16(tmp_path):
    weights = np.array([[0.5, -2]], ml_dtypes.bfloat16)
    save_file({"embeddings.word_embeddings.weight": weights}, tmp_path / "model.safetensors")
    script = "import sys, pathlib, factmill.models.nn.base as b\n"
    script += "print(b.Base(pathlib.Path(sys.argv[1]), None).embeddings().tolist())"
    # In another process, since this one has taught NumPy the type.
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[[0.5, -2.0]]\n"
