PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: env demo test lint vlfeat bench figures

env: .venv/.env

demo: .venv/.env
	$(BIN)/snakemake --cores all

test: .venv/.test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

vlfeat: .venv/.vlfeat

bench: .venv/.bench .venv/.vlfeat
	$(BIN)/python -m benchmarks.peers $(DATASET)

figures: .venv/.bench .venv/.vlfeat .venv/.neural .venv/.dlib
	$(BIN)/python -m benchmarks $(PARTS)

.venv/.env: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

# cyvlfeat has no wheel. It builds against VLFeat's headers: see docs/install.md.
.venv/.vlfeat: .venv/.env
	$(INSTALL) cython setuptools wheel
	$(INSTALL) --no-build-isolation cyvlfeat
	touch $@

# The extra of that name in pyproject.toml.
.venv/.%: .venv/.env
	$(INSTALL) --editable '.[$*]'
	touch $@
