"""`import factmill`, and the examples that show it."""

import inspect
import json
import re
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest

import factmill
from factmill.jobs.cli import COMMANDS
from factmill.jobs.common.arguments import Parser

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


#: The arguments that are no keyword of the same name: what is printed, or what another name or function stands for.
OTHERWISE = {
    "predict": {"inputs"},
    "discover": {"name", "schema", "top"},
    "sources": {"drop", "settings"},
}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_argument_of_a_command_is_one_of_its_function(command, monkeypatch):
    parsers = []
    monkeypatch.setattr(Parser, "print_help", lambda parser: parsers.append(parser))
    with pytest.raises(SystemExit):
        import_module(f"factmill.jobs.{command}").main(["--help"])
    names = {action.dest.rpartition(".")[2] for action in parsers[0]._actions} - {"help", "json", "config"}
    keywords = set()
    for name, parameter in inspect.signature(getattr(factmill, command)).parameters.items():
        is_several = parameter.kind is parameter.VAR_KEYWORD
        keywords.update(get_args(parameter.annotation)[0].__annotations__ if is_several else [name])
    assert {"settings" if name == "set" else name for name in names} - keywords == OTHERWISE.get(command, set())


def test_a_build_exports_and_checks_where_to_first(spark, tmp_path):
    records = spark.createDataFrame([("d", "Ada Quill", "P19", "Leeds")], ["document", "head", "relation", "tail"])
    kb, to = tmp_path / "kb", tmp_path / "graph.nt"
    with pytest.raises(factmill.FactmillError, match=r"graph\.docx"):
        factmill.load(spark, records, kb, source="s", export=to.with_suffix(".docx"))
    assert not kb.exists()
    assert factmill.load(spark, records, kb, source="s", export=to).export.facts == 1
    assert "<urn:factmill:entity/" in to.read_text()
    factmill.export(spark, kb, to, base_iri="urn:other:")
    assert "<urn:other:entity/" in to.read_text()


def test_the_page(spark, run):
    names = run(re.findall("```python\n(.*?)```", PAGE, re.DOTALL))
    assert [tuple(row) for row in names["facts"].collect()] == [("Marta Velling", "place of birth", "Tartu", 1)]
    assert factmill.load_facts(spark, "loaded").select("relation").first() == ("P19",)


def test_the_notebook(run):
    cells = json.loads((ROOT / "examples" / "tour.ipynb").read_bytes())["cells"]
    names = run("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert [tuple(row) for row in names["deals"].collect()] == [("Brackwater Holdings", "Norvane Materials", 340e6)]
    assert {"Marta Velling", "place of birth"} <= {text.get_text() for text in names["figure"].axes[0].texts}
