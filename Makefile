ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-all test-powershell score real-data programs lint wheel-check bench soak cassettes score-llm e2e e2e-claude-cli e2e-local-model plugins constraints

demo: .venv/installed
	@$(BIN)/consolidator demo

# The quick tests. They need only Python packages, and no network.
test: .venv/installed-test
	$(BIN)/pytest -q -n auto

# Those, and then the slow ones: real models, Chromium, node, Kingfisher, every kill point and a short soak.
test-all: test .venv/installed-dev .venv/vocabulary programs
	$(BIN)/pytest -q -n auto -m 'slow and not real_data and not powershell'

# The hook commands for Windows, in a real PowerShell.
test-powershell: .venv/installed-test
	@bash .ci/install-powershell
	PATH="$$PATH:$(CURDIR)/.venv/powershell/bin" $(BIN)/pytest -q -m powershell tests/install

# The tests on real sessions, which are not in this repository.
score: real-data .venv/installed-dev programs
	$(BIN)/pytest -q -n auto -m real_data

real-data:
	@test -d ../shared/data/real || { echo 'The real sessions are not in ../shared/data/real.'; exit 1; }

programs:
	@bash .ci/install-programs

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/installed-dev
	bash .ci/wheel-check

bench: .venv/installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/patterns.py

KILLS ?= 500
SEED ?= 1
soak: .venv/installed-test
	$(BIN)/python -m tests.faults.soak --kills $(KILLS) --seed $(SEED)

# Both cost tokens: they use ANTHROPIC_API_KEY. BASE_URL names another server.
MODEL ?= claude-sonnet-5-6
REPLY_TOKENS ?= 4000
cassettes: .venv/installed-test
	@test -n "$$ANTHROPIC_API_KEY" || { echo "Set ANTHROPIC_API_KEY; a local server takes any value."; exit 1; }
	CASSETTE_KEY="$$ANTHROPIC_API_KEY" CASSETTE_MODEL='$(MODEL)' CASSETTE_BASE_URL='$(BASE_URL)' \
		CASSETTE_REPLY_TOKENS=$(REPLY_TOKENS) $(BIN)/pytest -q --record-mode=rewrite tests/llm/test_recorded.py

score-llm: .venv/installed
	$(BIN)/python benchmarks/score_llm.py --model '$(MODEL)' --base-url '$(BASE_URL)' --reply-tokens $(REPLY_TOKENS) \
		--timeout-seconds 900

e2e:
	bash e2e/run

# The part of `e2e` in which the real `claude` program is the model.
e2e-claude-cli:
	bash e2e/run as_model

LLAMA_SERVER ?= llama-server
e2e-local-model: .venv/installed-test
	@test -f '$(GGUF)' || { echo "Name a chat model's file with GGUF=."; exit 1; }
	GGUF='$(GGUF)' LLAMA_SERVER='$(LLAMA_SERVER)' $(BIN)/pytest -q e2e/test_local_model.py

# Writes the plugins' files again, after a change to the version, a client's hooks or a skill.
plugins: .venv/installed
	$(BIN)/python plugins/generate.py

# No release of numpy has wheels for both Python 3.11 and 3.15, so its pin holds only for the older ones.
constraints: .venv/pyvenv.cfg
	$(PIP) --upgrade --upgrade-strategy eager -e '.[dev]'
	{ head -n 1 constraints.txt; $(BIN)/python -m pip freeze --exclude-editable; } > constraints.new
	sed 's/^numpy==.*/&; python_version < "3.15"/' constraints.new > constraints.txt
	rm constraints.new

# tiktoken would download its vocabulary during a test. This wheel holds a copy, and is never imported.
.venv/vocabulary: | .venv/pyvenv.cfg
	$(PIP) --no-deps --no-compile --target $@ llama-index-core==0.14.26

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) -c constraints.txt -e .
	@touch $@

.venv/installed-test: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) -c constraints.txt -e '.[test]'
	@touch $@ .venv/installed

.venv/installed-dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) -c constraints.txt -e '.[dev]'
	@touch $@ .venv/installed .venv/installed-test
