# Each target makes .venv if it is missing, and installs what it needs there. Python 3.14 or newer is required.
# The search is repeated outside the checkout, because pyenv runs nothing here if it lacks the version in .python-version.
PYTHON ?= $(shell for folder in . /; do for name in python3.14 python3 python3.15 python; do \
  (cd $$folder && $$name -c 'import sys; assert sys.version_info >= (3, 14); print(sys.executable)' 2> /dev/null) && exit; \
  done; done; echo python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
METADATA := settings.ini setup.py pyproject.toml
INSTALL := $(BIN)/python -m pip install --quiet --editable
TUTORIALS := $(sort $(wildcard nbs/tutorials/*.ipynb))
BENCHMARKS ?= $(filter-out __init__ common cohorts peers make_% fuzz% published_alignment,$(sort $(basename $(notdir $(wildcard benchmarks/*.py)))))
ANNDATA = $(shell $(BIN)/python -c 'import anndata' 2> /dev/null && echo anndata \
  || echo "Skipping the cells on h5ad: anndata is not installed, as it has no wheels for Python 3.15." >&2)

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.PHONY: help demo test lint export lab tutorials docs bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-10s %s\n", $$1, $$2}' Makefile

demo: .venv/.base ## Find subtypes in bundled TCGA data, and write reports to demo-results/
	$(BIN)/clusteralign demo -o demo-results --overwrite

# nbdev-test exits 0 when it finds no notebook, but prints "Success." only when it ran some.
# It runs a notebook on each core, so each gets one thread.
test: .venv/.dev ## Run the notebooks' tests, then pytest
	OMP_NUM_THREADS=1 $(BIN)/nbdev-test --timing --flags "$(ANNDATA)" | awk '{print} /^Success/ {ran = 1} END {exit !ran}'
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev ## Check style, format and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

export: .venv/.dev ## Format and clean the notebooks, and export them to clusteralign/
	$(BIN)/ruff format .
	$(BIN)/nbdev-clean
	$(BIN)/nbdev-export

lab: .venv/.lab ## Open JupyterLab on nbs/
	$(BIN)/jupyter lab nbs

tutorials: .venv/.dev ## Run every tutorial whole, or some with TUTORIALS=..., each in a fresh process; downloads data
	for tutorial in $(TUTORIALS); do TQDM_DISABLE=1 $(BIN)/nbdev-test "$$tutorial" --flags "slow $(ANNDATA)" --timing; done

docs: .venv/.dev ## Build the site in _docs/ and check its links; needs Quarto
	@command -v quarto > /dev/null || { \
	  echo "make docs needs Quarto. Install it from https://quarto.org/docs/get-started/, or from conda-forge:"; \
	  echo "    micromamba create -n quarto -c conda-forge quarto && micromamba run -n quarto make docs"; exit 1; } >&2
	$(BIN)/nbdev-docs
	$(BIN)/python .ci/check_links.py _docs

bench: .venv/.dev ## Run the benchmarks, or some with BENCHMARKS="markers speed"; downloads data
	for name in $(BENCHMARKS); do $(BIN)/python -m "benchmarks.$$name"; done

.venv/pyvenv.cfg:
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 14))' || { \
	  echo "clusteralign needs Python 3.14 or newer. Name one, as in: make $(MAKECMDGOALS) PYTHON=python3.14"; exit 1; } >&2
	"$(PYTHON)" -m venv .venv

.venv/.base: $(METADATA) | .venv/pyvenv.cfg
	@echo "Installing clusteralign into .venv. The first time takes a few minutes."
	$(INSTALL) .
	@touch $@

.venv/.dev .venv/.lab: .venv/.%: $(METADATA) | .venv/pyvenv.cfg
	@echo "Installing clusteralign[$*] into .venv. The first time takes a few minutes."
	$(INSTALL) ".[$*]"
	@touch $@ .venv/.base
