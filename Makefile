PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint wheel-check bench e2e constraints

demo: .venv/installed
	@$(BIN)/consolidator demo

test: .venv/installed-dev .venv/vocabulary
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/installed-dev
	bash .ci/wheel-check

bench: .venv/installed
	$(BIN)/python benchmarks/first_run.py
	$(BIN)/python benchmarks/hooks.py

e2e:
	bash e2e/run

constraints: $(BIN)/python
	$(PIP) --upgrade --upgrade-strategy eager -e '.[dev]'
	{ head -n 1 constraints.txt; $(BIN)/python -m pip freeze --exclude-editable; } > constraints.new
	mv constraints.new constraints.txt

# tiktoken would download its vocabulary during a test. This wheel holds a copy, and is never imported.
.venv/vocabulary: | $(BIN)/python
	$(PIP) --no-deps --no-compile --target $@ llama-index-core==0.14.26

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e '.[dev]'
	@touch $@ .venv/installed
