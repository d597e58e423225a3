PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PUBLISHED := dollar-auction arena bandits malicious-duel grid grid-malicious
CORE := tests/agents/test_contract.py tests/cli/test_run.py tests/scenarios/compiled \
	$(addprefix tests/tournament/test_,match.py mesa.py own_agents.py scheduler.py submissions.py)

.PHONY: run test test-core test-lowest lint benchmark leaderboards

run: $(VENV)/.installed
	$(BIN)/outbid run

test: $(VENV)/.installed-test
	$(BIN)/pytest -n auto $(ARGS)

# The engine and Mesa, without the heavy extras: for trying other versions of Python.
test-core: $(VENV)/.installed-core
	$(BIN)/pytest -n auto $(CORE) $(ARGS)

# The same, with each dependency at the lowest version that pyproject.toml declares.
test-lowest:
	$(MAKE) test-core VENV=.venv-lowest

.venv-lowest/.installed-core: PIP_OPTIONS = --constraint build/lowest.txt
.venv-lowest/.installed-core: build/lowest.txt

build/lowest.txt: pyproject.toml
	mkdir -p build
	sed -n '/^dependencies/,/^]/s/^ *"\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' $< > $@

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.installed-benchmark
	$(BIN)/python -m benchmarks $(ARGS)

leaderboards: $(VENV)/.installed
	set -e; for preset in $(PUBLISHED); do \
		$(BIN)/outbid run $$preset --out build/leaderboards/$$preset; \
		{ cat build/leaderboards/$$preset/leaderboard.md; \
		  printf '\nThis is the result of `outbid run %s`. `make leaderboards` rebuilds it.\n' $$preset; \
		} > leaderboards/published/$$preset.md; \
	done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) --editable ".[$*]"
	touch $@
