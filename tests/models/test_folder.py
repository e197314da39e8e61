import json
import shutil

import pytest

from factmill.conf.errors import UsageError
from factmill.models import folder as folders
from factmill.models.extractors.joint import runtime
from factmill.models.folder import DEFAULT_MODEL, MANIFEST, WEIGHTS, find_model


def changed(tmp_path, **fields):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (folder / MANIFEST).write_text(json.dumps(find_model().manifest | fields))
    return folder


def test_a_bundle_is_the_same_model_and_needs_nothing_else():
    model = find_model()
    bundle = find_model(model.bundle())
    assert (bundle.id, bundle.schema, bundle.bundle()) == (model.id, model.schema, bundle.path)
    assert len(model.schema) == 82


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


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """An empty cache, and a quick compiler that lists its calls."""
    calls = []

    def compile_into(bundle):
        calls.append(bundle)
        for name in runtime.COMPILED:
            (bundle.path / name).write_text("compiled")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(runtime, "compile_into", compile_into)
    return calls


def test_a_damaged_cache_or_copy_is_compiled_again(compilations, tmp_path):
    copy = shutil.copytree(find_model().bundle(), tmp_path / "copy")
    assert (find_model(copy).bundle(), len(compilations)) == (copy, 1)
    for damaged in (find_model().bundle(), copy):
        (damaged / runtime.COMPILED[-1]).write_text("compiler")
    assert (find_model(copy).bundle() / runtime.COMPILED[-1]).read_text() == "compiled"
    assert (find_model().bundle() / runtime.COMPILED[-1]).read_text() == "compiled"
    assert len(compilations) == 2
    (copy / WEIGHTS).write_text("cut")
    with pytest.raises(UsageError, match="is damaged"):
        find_model(copy).bundle()


def test_another_compiler_compiles_again(compilations, monkeypatch):
    old = find_model().bundle()
    monkeypatch.setattr(folders, "COMPILE_VERSION", 1000, raising=False)
    assert find_model(old).bundle() == find_model().bundle() != old
