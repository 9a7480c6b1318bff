# Needs Python 3.11 or later. Installs uv into .tools if it is not on PATH.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
BIN := .venv/bin

.PHONY: run test lint reference constraints
.SILENT: run .venv/.installed .venv/.installed-dev $(BIN)/python .tools/uv/bin/uv

run: .venv/.installed
	$(BIN)/voice-rag up $(DOCS)

test: .venv/.installed-dev
	$(BIN)/pytest -n 3 --dist loadscope

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.installed-dev
	$(BIN)/python -m tests.reference

constraints: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt $(UPGRADE)

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(UV) pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(UV) pip install --quiet --python $(BIN)/python --constraint constraints.txt --group dev
	touch $@

$(BIN)/python: | $(UV)
	echo "Installing voice-rag into .venv (first run only)"
	$(UV) venv --quiet --python $(PYTHON) .venv

.tools/uv/bin/uv:
	echo "Installing uv into .tools (first run only)"
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python -m pip install --quiet uv
