# Needs make, and any Python 3 with pip. Pass options on with ARGS: make reproduce ARGS="5 --quick"
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
INSTALLED := .venv/.installed
READY := .venv/.ready

# A worker takes a file at a time: nbval needs a notebook's cells together and in order.
# NumPy's own threads would only fight over the same cores.
# A claim of a notebook's text that fails is only a notice to a reader, but an error here.
PYTEST := OPENBLAS_NUM_THREADS=1 SECS_STRICT_CLAIMS=1 PYTHONPATH="$(CURDIR)/tests/startup" \
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

CALLER_PATH := $(PATH)
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: help install reproduce lab test quick lint bench refresh

help:  ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /make \1: /p' Makefile

install: $(READY)  ## Set up .venv and compile; the other targets do so when needed

reproduce: $(READY)  ## Run the notebooks, and write figures and tables to results/
	$(BIN)/secs reproduce $(ARGS)

lab: $(READY)  ## Open the notebooks in JupyterLab
	$(BIN)/secs lab notebooks $(ARGS)

test: lint $(READY)  ## Run ruff, mypy, pytest and nbval
	$(PYTEST) --nbval --nbval-current-env --nbval-kernel-startup-timeout 300 notebooks tests $(ARGS)

quick: $(READY)  ## Run only the quick tests
	$(PYTEST) -m "not slow" $(ARGS)

lint: $(INSTALLED)  ## Run only ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)  ## Measure speed
	$(UV) run --frozen --system-certs --group bench benchmarks/run.py $(ARGS)

refresh: $(READY)  ## Rerun the notebooks and save their outputs in place
	$(BIN)/python scripts/refresh_notebooks.py $(ARGS)

# An edited algorithm is compiled again here, and not in the middle of a notebook.
$(READY): $(INSTALLED) $(shell find secs_core/algorithms -name "*.py")
	$(BIN)/python scripts/fill_cache.py
	touch $@

# --inexact keeps whatever else the user has installed in .venv. uv compiles all but our own code.
$(INSTALLED): pyproject.toml uv.lock .python-version | $(UV)
	@$(UV) python find >/dev/null 2>&1 || $(UV) python install --no-bin --system-certs -qq || \
		{ echo "Python $$(cat .python-version) is required, and uv could not download it: install it on PATH." >&2; exit 1; }
	$(UV) sync --frozen --inexact --system-certs
	$(BIN)/python -m compileall -q secs_core
	touch $@

# --target needs neither the venv module nor the right to change the system's Python.
# A .venv that uv made has no pip, so prefer the caller's Python, and add pip if it is that one.
$(UV): export PATH := $(CALLER_PATH)
$(UV):
	$(PYTHON) -m pip --version >/dev/null 2>&1 || $(PYTHON) -m ensurepip
	$(PYTHON) -m pip install --quiet --upgrade --target .tools "uv==0.14.1"
