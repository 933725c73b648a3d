PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PEER := .venv-peer

.PHONY: demo test lint accept validate bench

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
	$(BIN)/pytest -m accept -n 2 --dist loadfile --durations 20

# How often the verdicts are right: `make validate ARGS="--corpus LibriSpeech/test-clean"`, or ARGS=--help.
validate: .venv/.runtime
	$(BIN)/python -m tools.validate $(ARGS)

# Needs a quiet machine, and ARGS="--corpus ..." as above. A missed bar fails it, once every benchmark has run.
# The others in tools/benchmarks run by name: `make bench BENCHMARKS=scale`.
BENCHMARKS ?= whole_run recogniser one_pair long_table
bench: .venv/.dev $(PEER)/.ready $(if $(filter reference,$(BENCHMARKS)),$(PEER)/.reference)
	@failed=0; for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python -m tools.benchmarks.$$name $(ARGS) || failed=1; \
	done; exit $$failed

.venv/.runtime: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev: .venv/.runtime
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

$(PEER)/.ready: tools/benchmarks/peers/requirements.txt
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet --requirement $<
	touch $@

$(PEER)/.reference: tools/benchmarks/peers/requirements-reference.txt $(PEER)/.ready
	$(PEER)/bin/pip install --quiet --requirement $<
	touch $@
