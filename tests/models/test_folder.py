import json
import shutil

import pytest

from factmill.conf.errors import UsageError
from factmill.models.folder import DEFAULT_MODEL, MANIFEST, find_model


def changed(tmp_path, **fields):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (folder / MANIFEST).write_text(json.dumps(find_model().manifest | fields))
    return folder


def test_a_bundle_is_the_same_model_and_needs_nothing_else():
    model = find_model()
    bundle = find_model(model.bundle())
    assert (bundle.id, bundle.schema, bundle.bundle()) == (model.id, model.schema, bundle.path)
    assert len(model.schema) == 96


def test_the_id_follows_the_content_and_not_the_place(tmp_path):
    assert find_model(changed(tmp_path / "a")).id == find_model().id
    assert find_model(changed(tmp_path / "b", calibration={"bias": 3.0})).id != find_model().id


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"format": 99}, "later factmill"), ({"files": ["../x"]}, "outside its folder"), ({"files": ["x"]}, "has no x")],
)
def test_a_folder_that_cannot_be_opened_says_why(tmp_path, fields, message):
    with pytest.raises(UsageError, match=message):
        find_model(changed(tmp_path, **fields))


def test_a_missing_or_empty_folder_says_so(tmp_path):
    with pytest.raises(UsageError, match="no model folder"):
        find_model(tmp_path / "absent")
    with pytest.raises(UsageError, match=f"has no {MANIFEST}"):
        find_model(tmp_path)
