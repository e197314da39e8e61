"""The first release's default model: a folder in format 1, taken from the project's history."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest

from factmill import predict
from factmill.models.extractors.joint.model import JointModel
from factmill.models.folder import find_model
from factmill.models.records import Document

TEXT = "Odile Brancourt is a French sculptor. She was born in Nantes in 1954."
#: What that release's `predict` gave. Processors round int8 differently.
RELEASED = pytest.approx(
    {
        ("Odile Brancourt", "P27", "French"): 0.9903,
        ("Odile Brancourt", "P19", "Nantes"): 0.9767,
        ("Odile Brancourt", "P569", "1954"): 0.9715,
    },
    abs=0.03,
)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    command = ["git", "archive", "b4fbf7a:models/default"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("It needs the project's history.")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return find_model(folder)


def test_it_keeps_its_relations_threshold_and_confidences(released):
    assert (len(released.schema), released.threshold) == (96, 0.8)
    found = {
        (each["head"], each["relation"], each["tail"]): each["confidence"] for each in predict(TEXT, released.path)
    }
    assert found == RELEASED


def test_it_opens_for_training(released):
    [evidence] = JointModel.load(released).extractor().extract([Document("", TEXT)], 0.8)
    assert ("Odile Brancourt", "P19", "Nantes") in {(each.head, each.relation, each.tail) for each in evidence}
