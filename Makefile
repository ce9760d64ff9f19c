PYTHON ?= python3
BIN := .venv/bin
# ONNX Runtime, which the embeddings need, has no build for Python 3.15.
EXTRAS ?= $(shell $(PYTHON) -c 'import sys; print("dev" if sys.version_info >= (3, 15) else "dev,embeddings")')
# Each test process has a Solr of its own, and runs whole files.
PYTEST_OPTIONS ?= --numprocesses=logical --maxprocesses=3 --dist=loadfile --no-loadscope-reorder

.PHONY: demo install test lint

demo: install
	$(BIN)/facetry demo

install: .venv/installed

test: install
	$(BIN)/python -m pytest $(PYTEST_OPTIONS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Facetry needs Python 3.14 or later: make PYTHON=python3.14")'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[$(EXTRAS)]'
	@touch $@
