"""`import factmill`, and the examples that show it."""

import json
import re
from pathlib import Path

import pytest

import factmill

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "python.md").read_text("utf-8")


@pytest.fixture
def run(spark, tmp_path, monkeypatch):
    """Return a function that runs blocks of code in a new folder, and gives the names that they made."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(factmill, "start_spark", lambda: spark)

    def run_blocks(blocks):
        names = {}
        exec("\n".join(blocks), names)
        return names

    return run_blocks


def test_every_public_name_is_there_and_on_the_page():
    assert sorted(factmill.__all__) == dir(factmill)
    for name in set(factmill.__all__) - {"Document"}:
        assert callable(getattr(factmill, name))
        assert re.search(rf"[`.=]{name}\b", PAGE), name


def test_the_page(spark, run):
    names = run(re.findall("```python\n(.*?)```", PAGE, re.DOTALL))
    assert [tuple(row) for row in names["facts"].collect()] == [("Marta Velling", "place of birth", "Tartu", 1)]
    assert factmill.load_facts(spark, "loaded").select("relation").first() == ("P19",)


def test_the_notebook(run):
    cells = json.loads((ROOT / "examples" / "tour.ipynb").read_bytes())["cells"]
    names = run("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert [tuple(row) for row in names["deals"].collect()] == [("Brackwater Holdings", "Norvane Materials", 340e6)]
    assert {"Marta Velling", "place of birth"} <= {text.get_text() for text in names["figure"].axes[0].texts}
