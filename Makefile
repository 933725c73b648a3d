PYTHON ?= python3
BIN := .venv/bin
PEER := .venv-peer

.PHONY: demo test lint accept bench

demo: .venv/.runtime
	$(BIN)/sebench demo

test: lint
	$(BIN)/pytest -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Slow checks, and those that need the system packages that .ci/run installs.
accept: .venv/.dev
	$(BIN)/pytest -m accept --durations 10

# Needs a quiet machine, and takes about an hour. `make bench BENCHMARKS=listener` runs one.
BENCHMARKS ?= listener whole_run scale reference judgments reports page
bench: .venv/.dev $(PEER)/.ready
	set -e; for name in $(BENCHMARKS); do $(BIN)/python -m tools.benchmarks.$$name; done

.venv/.runtime: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev: .venv/.runtime
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

$(PEER)/.ready: tools/benchmarks/requirements.txt
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet --requirement $<
	touch $@
