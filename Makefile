# make run     install, run config.yaml, print the report's path
# make test    install, lint, check types and imports, test
#
# ARGS goes to `emodm pipeline`:          make run ARGS='--preset ranking --seeds 10'
# TORCH is installed before the rest:     make run TORCH='torch --index-url INDEX'

PYTHON ?= python3
TORCH ?= torch==2.13.0
ARGS ?=
BIN := .venv/bin

.PHONY: run test lint format reference

run: .venv/.run
	$(BIN)/emodm pipeline --cores all $(ARGS)

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Rewrite the config reference in docs/config.md.
reference: .venv/.dev
	EMODM_REFRESH=1 $(BIN)/pytest tests/pipeline/test_manual.py -k config_reference

# A torch that is in .venv already stays, whatever its build.
.venv/.run: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip show --quiet torch 2>/dev/null || $(BIN)/pip install $(TORCH)
	$(BIN)/pip install --editable .
	touch $@

.venv/.dev: .venv/.run
	$(BIN)/pip install --editable '.[dev]'
	touch $@
