"""What a task does with its card, as far as that can be seen without one."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings
from factmill.models.extractors.joint.reading import Mentions
from factmill.models.extractors.joint.torch_runner import TorchRunner
from factmill.models.folder import DEFAULT_MODEL, ModelFolder
from factmill.models.nn.devices import card
from factmill.models.records import Document
from factmill.udfs.extraction import extract_documents, worker_model

CONF = Path(__file__).parents[2] / "conf"


class Network:
    """Notes when it is given work and when that is waited for. A window's scores are its first id."""

    embeddings = torch.zeros(1)

    def __init__(self, events, encodes=10**9, relates=10**9):
        self.events, self.encodes, self.relates = events, encodes, relates

    def encode(self, ids, shapes):
        if ids.numel() > self.encodes:
            raise torch.OutOfMemoryError
        self.events.append("e")
        return ids, ids

    def relator(self, hidden, ids, spans):
        if ids.numel() > self.relates:
            raise torch.OutOfMemoryError
        return (hidden[:, :1, None],) * 6


def read(events, count, batch_tokens, **limits):
    """Return the runner, and each window's number with its score, in the order that they came."""

    def windows():
        for number in range(count):
            events.append("t")
            ids = np.full(200 + number * 37 % 100, number)
            yield SimpleNamespace(ids=ids, shapes=ids, sentences=ids)

    def find(window, tags):
        events.append("w")
        return Mentions(*np.ones((4, 1), int))

    runner, found = TorchRunner(Network(events, **limits), batch_tokens), []
    for window, _, scores in runner.run(windows(), find):
        events.append("r")
        found.append((window.ids[0], scores.holds.item()))
    return runner, found


def test_windows_are_tokenised_and_read_while_the_card_encodes():
    events = []
    assert read(events, 100, 1200)[1] == [(number, number) for number in range(100)]
    meanwhile = [batch.partition("w")[0] for batch in "".join(events).split("e")[1:]]
    pool = "".join(events).index("e")
    assert pool < 20
    assert "".join(meanwhile).count("t") == 100 - pool
    assert "".join(meanwhile).count("r") >= 100 - 2 * pool
    assert all("t" in work or "r" in work for work in meanwhile)


@pytest.mark.parametrize("part", ["encodes", "relates"])
def test_a_batch_that_does_not_fit_is_halved_and_no_window_is_lost(part):
    runner, found = read([], 100, 4096, **{part: 1100})
    assert (runner.batch_tokens, found) == (1024, [(number, number) for number in range(100)])
    with pytest.raises(torch.OutOfMemoryError):
        read([], 100, 4096, **{part: 100})


@pytest.mark.parametrize(
    ("visible", "address", "index"), [(None, "1", 1), ("5,3", "3", 1), ("1,0", "1", 0), ("GPU-a,GPU-b", "GPU-b", 1)]
)
def test_an_address_names_the_card_that_the_process_moves_to(monkeypatch, visible, address, index):
    moves = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", moves.append)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible or "")
    assert (card(address), moves) == (torch.device("cuda", index), [index])
    with pytest.raises(UsageError, match="cannot see the GPU 7"):
        card("7")


def test_a_reused_worker_follows_its_tasks_from_card_to_card(monkeypatch):
    monkeypatch.setattr(
        ModelFolder, "load", lambda _, threads, gpu, tokens: SimpleNamespace(extract=lambda *_: [[gpu]])
    )
    settings = load_settings().model
    used = [extract_documents(DEFAULT_MODEL, [Document("", "")], settings, 1, gpu)[0][0] for gpu in "0110"]
    worker_model.cache_clear()
    assert used == list("0110")


@pytest.mark.parametrize(("visible", "cards"), [("2, GPU-b", ["2", "GPU-b"]), ("", [])])
def test_the_discovery_script_keeps_to_the_visible_cards(visible, cards):
    printed = subprocess.check_output([CONF / "find-gpus.sh"], env={"CUDA_VISIBLE_DEVICES": visible})
    assert json.loads(printed) == {"name": "gpu", "addresses": cards}


def test_the_settings_leave_no_core_idle_and_are_refused_without_a_cluster():
    lines = (CONF / "gpu.conf").read_text().splitlines()
    settings = dict(line.split() for line in lines if line and not line.startswith("#"))
    shares = int(settings["spark.executor.cores"]) * float(settings["spark.task.resource.gpu.amount"])
    assert shares == int(settings["spark.executor.resource.gpu.amount"])
    start = f"from factmill.pipelines.session import start_spark; start_spark(conf={settings}, small=True)"
    refused = subprocess.run([sys.executable, "-c", start], capture_output=True, text=True, timeout=120)
    assert "the master local[*] gives out no GPUs" in refused.stderr
