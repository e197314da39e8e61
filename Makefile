PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint pins versions java

## Build a graph from examples/ and print its top facts.
demo: .venv/ready
	$(BIN)/factmill extract examples/documents --kb kb --export graph.ttl
	@$(BIN)/python examples/top_facts.py kb

test: .venv/ready
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

# mypy and import-linter cannot follow pyproject.toml's package-dir, so they are given links with the installed names.
lint: .venv/ready
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	@mkdir -p build/typing/factmill
	@for name in conf jobs models pipelines udfs; do ln -sfn ../../../$$name build/typing/factmill/$$name; done
	@ln -sf ../../../api/__init__.py build/typing/factmill/__init__.py
	$(BIN)/mypy
	PYTHONPATH=build/typing $(BIN)/lint-imports --cache-dir build/imports

## Run the main job on the oldest and newest libraries, and on each Spark.
versions: .venv/ready
	.ci/versions

## Pin what `make test` installs. Versions that are already pinned stay.
pins: .venv/ready
	$(BIN)/uv pip compile pyproject.toml --extra train --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

.venv/ready: pyproject.toml constraints.txt | java
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("factmill needs Python 3.11 or later. Try make PYTHON=python3.11.")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[train,dev]'
	@touch $@

java:
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -version >/dev/null 2>&1 || \
		{ echo "Spark needs Java, and there is none. Install Java 17 or later, and put it on PATH or set JAVA_HOME." >&2; exit 1; }
