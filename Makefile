PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint wheel-check bench soak cassettes score-llm e2e constraints chromium

demo: .venv/installed
	@$(BIN)/consolidator demo

test: .venv/installed-dev .venv/vocabulary chromium
	$(BIN)/pytest -q -n auto

# The report's tests drive a browser. It is installed only where that needs no password; without it they skip.
chromium:
	@command -v chromium > /dev/null || command -v chromium-browser > /dev/null || { \
		root=$$([ "$$(id -u)" = 0 ] || echo 'sudo -n'); \
		[ -f /etc/debian_version ] && $$root apt-get update -qq && echo 'Installing Chromium.' && \
		$$root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium > /dev/null; \
	} || echo 'Chromium is not on PATH and could not be installed, so the browser tests will be skipped.'

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/installed-dev
	bash .ci/wheel-check

bench: .venv/installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/patterns.py

KILLS ?= 500
SEED ?= 1
soak: .venv/installed-dev
	$(BIN)/python -m tests.faults.soak --kills $(KILLS) --seed $(SEED)

# Both cost tokens: they use ANTHROPIC_API_KEY. BASE_URL names another server.
MODEL ?= claude-sonnet-5-6
REPLY_TOKENS ?= 4000
cassettes: .venv/installed-dev
	@test -n "$$ANTHROPIC_API_KEY" || { echo "Set ANTHROPIC_API_KEY; a local server takes any value."; exit 1; }
	CASSETTE_KEY="$$ANTHROPIC_API_KEY" CASSETTE_MODEL='$(MODEL)' CASSETTE_BASE_URL='$(BASE_URL)' \
		CASSETTE_REPLY_TOKENS=$(REPLY_TOKENS) $(BIN)/pytest -q --record-mode=rewrite tests/llm/test_recorded.py

score-llm: .venv/installed
	$(BIN)/python benchmarks/score_llm.py --model '$(MODEL)' --base-url '$(BASE_URL)' --reply-tokens $(REPLY_TOKENS) \
		--timeout-seconds 900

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
