# Installs uv into .tools if it is not on PATH. uv then finds or downloads the Python in .python-version.
VERSION := $(shell cat .python-version)
PYTHON ?= $(VERSION)
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
BIN := .venv/bin
# Named for its Python, so that a .venv made for another one is rebuilt.
VENV := .venv/.python-$(VERSION)

.PHONY: run test lint reference constraints
.SILENT: run .venv/.installed .venv/.installed-dev $(VENV) .tools/uv/bin/uv

run: .venv/.installed
	$(BIN)/voice-rag up $(DOCS)

test: .venv/.installed-dev
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.installed-dev
	$(BIN)/python -m tests.reference

constraints: | $(UV)
	$(UV) pip compile --quiet --universal --python-version $(VERSION) --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt $(UPGRADE)

.venv/.installed: pyproject.toml constraints.txt $(VENV)
	$(UV) pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(UV) pip install --quiet --python $(BIN)/python --constraint constraints.txt --group dev
	touch $@

$(VENV): | $(UV)
	echo "Installing voice-rag into .venv, on Python $(VERSION) (first run only)"
	$(UV) venv --quiet --clear --python $(PYTHON) .venv
	touch $@

.tools/uv/bin/uv:
	echo "Installing uv into .tools (first run only)"
	# From another folder, since pyenv would insist on the Python in .python-version.
	cd / && python3 -m venv "$(CURDIR)/.tools/uv"
	.tools/uv/bin/python -m pip install --quiet uv
